"""Time tokenising and phrases against gensim, and check that the phrases are the same.

    python -m benches.corpus.text --prose prose.txt --tokenised corpus.txt --tokens 3000000

Both sides start from a file, one text a line. The best of `--repeats` runs counts.
"""

import argparse
import math
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from gensim.models import Word2Vec
from gensim.models.phrases import Phrases
from gensim.utils import simple_preprocess

import wordvec as wv

T = TypeVar("T")


def best(work: Callable[[], T], repeats: int) -> tuple[float, T]:
    """The least time that `work` takes, and its result."""
    seconds = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds = min(seconds, time.perf_counter() - start)
    return seconds, result


def read(path: Path, **options: Any) -> wv.Corpus:
    corpus = wv.Corpus(path, **options)
    _ = corpus.tokens  # Files are read on first use.
    return corpus


def report(task: str, tokens: int, ours: float, theirs: float) -> None:
    times = f"wordvec {ours:.3f} s, gensim {theirs:.2f} s"
    print(f"{task}, {tokens:,} tokens: {times}, {theirs / ours:.1f}x")


def time_prose(path: Path, repeats: int) -> None:
    def gensim() -> None:
        with path.open(encoding="utf-8") as lines:
            # The smallest vectors, since build_vocab also allocates them.
            Word2Vec(vector_size=1).build_vocab([simple_preprocess(line) for line in lines])

    ours, corpus = best(lambda: read(path, tokenizer="words"), repeats)
    report("prose", corpus.tokens, ours, best(gensim, repeats)[0])


def time_phrases(path: Path, repeats: int) -> None:
    def gensim() -> tuple[Any, list[list[str]]]:
        with path.open(encoding="utf-8") as lines:
            sentences = [line.split() for line in lines]
        frozen = Phrases(sentences).freeze()
        return frozen, [frozen[sentence] for sentence in sentences]

    ours, corpus = best(lambda: read(path, phrases=True), repeats)
    theirs, (frozen, joined) = best(gensim, repeats)
    report("phrases", read(path).tokens, ours, theirs)
    found, expected = set(corpus.phrases), set(frozen.phrasegrams)
    print(f"  {len(found):,} phrases, gensim {len(expected):,}; equal sets: {found == expected}")
    print(f"  equal counts after joining: {dict(corpus.counts) == Counter(chain(*joined))}")


def copy_head(source: Path, target: Path, tokens: float) -> None:
    with source.open("rb") as lines, target.open("wb") as out:
        for line in lines:
            out.write(line)
            if (tokens := tokens - len(line.split())) <= 0:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prose", type=Path, help="raw UTF-8 text")
    parser.add_argument("--tokenised", type=Path, help="text with tokens between spaces")
    parser.add_argument("--tokens", type=int, default=math.inf, help="how much of it to use")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"wordvec on {os.cpu_count()} cores; gensim's text tools use one")
    if options.prose:
        time_prose(options.prose, options.repeats)
    if options.tokenised:
        with tempfile.TemporaryDirectory() as folder:
            head = Path(folder, "head.txt")
            copy_head(options.tokenised, head, options.tokens)
            time_phrases(head, options.repeats)


if __name__ == "__main__":
    main()
