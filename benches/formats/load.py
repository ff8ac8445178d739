"""Time loading against gensim, and measure what processes share. Linux only.

Run as `python -m benches.formats.load FOLDER`; the folder gets about 2.3 GB of random vectors.
Each load runs in a new process, with the file in the page cache, and imports are not timed.
"""

import argparse
import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import wordvec as wv

SPAWN = multiprocessing.get_context("spawn")
WORKERS = 8


def write_files(folder: Path, rows: int, dim: int) -> dict[str, Path]:
    formats = ("native", "word2vec", "word2vec-binary")
    files = {name: folder / f"{rows}x{dim}.{name}" for name in formats}
    if not all(file.exists() for file in files.values()):
        folder.mkdir(parents=True, exist_ok=True)
        matrix = np.random.default_rng(0).standard_normal((rows, dim), np.float32)
        vectors = wv.Vectors([f"word{row}" for row in range(rows)], matrix)
        for name, file in files.items():
            vectors.save(file, format=name)
    return files


def ours(file: Path) -> float:
    start = time.perf_counter()
    vectors = wv.load(file)
    vectors["word7"]
    return time.perf_counter() - start


def gensims(file: Path, binary: bool, limit: int | None) -> float:
    from gensim.models import KeyedVectors

    start = time.perf_counter()
    vectors = KeyedVectors.load_word2vec_format(str(file), binary=binary, limit=limit)
    vectors["word7"]
    return time.perf_counter() - start


def median(repeats: int, timed, *arguments) -> tuple[float, str]:
    """The median seconds, and the same with their range as text."""
    with ProcessPoolExecutor(1, SPAWN, max_tasks_per_child=1) as pool:
        times = [pool.submit(timed, *arguments).result() for _ in range(repeats)]
    middle = statistics.median(times)
    return middle, f"{middle:.3g} s ({min(times):.3g} to {max(times):.3g}, {repeats} runs)"


def work(vectors: wv.Vectors | None, barrier) -> None:
    if vectors is not None:
        for row in range(0, len(vectors), len(vectors) // 3):
            vectors.similar(f"word{row}")
        assert all(f"word{row}" in vectors for row in range(0, len(vectors), 50))
    barrier.wait()
    barrier.wait()


def summed_pss(vectors: wv.Vectors | None) -> int:
    """The bytes that workers hold between them after querying `vectors`, or after nothing."""
    barrier = SPAWN.Barrier(WORKERS + 1, timeout=300)
    workers = [SPAWN.Process(target=work, args=(vectors, barrier)) for _ in range(WORKERS)]
    for worker in workers:
        worker.start()
    barrier.wait()
    reports = [Path(f"/proc/{worker.pid}/smaps_rollup").read_text() for worker in workers]
    barrier.wait()
    for worker in workers:
        worker.join()
    return sum(1024 * int(report.split("\nPss:")[1].split()[0]) for report in reports)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--dim", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--gensim-text-rows",
        type=int,
        metavar="N",
        help="time gensim on the first N rows of the text file only, and scale that up",
    )
    options = parser.parse_args()
    rows, repeats = options.rows, options.repeats
    files = write_files(options.folder, rows, options.dim)
    print(f"{rows:,} x {options.dim}")

    text, timed = files["word2vec"], min(rows, options.gensim_text_rows or rows)
    seconds, shown = median(repeats, ours, text)
    theirs = median(1, gensims, text, False, timed)[0] * rows / timed
    scaled = f"scaled up from its first {timed:,} rows, " if timed < rows else ""
    print(f"text: {shown}; gensim {theirs:.3g} s ({scaled}1 run); {theirs / seconds:.1f}x")

    seconds, shown = median(repeats, ours, files["word2vec-binary"])
    theirs, their_shown = median(repeats, gensims, files["word2vec-binary"], True, None)
    print(f"binary: {shown}; gensim {their_shown}; {theirs / seconds:.1f}x")

    print(f"native, open and one lookup: {median(repeats, ours, files['native'])[1]}")
    held, size = (
        summed_pss(wv.load(files["native"])) - summed_pss(None),
        files["native"].stat().st_size,
    )
    print(
        f"{WORKERS} workers beyond idle ones: {held / 1e6:.0f} MB of PSS, "
        f"{held / size:.2f}x the file's {size / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    main()
