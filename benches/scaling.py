"""How skip-gram scales with the kind of source and with the length of the corpus."""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import measure

FROM_FILE = "path"
FROM_GENERATOR = "(line.split() for line in open(path, encoding='utf-8'))"


def fit(path, source=FROM_FILE, min_count=5):
    trainer = f"wv.SkipGram(dim=300, sample=1e-4, epochs=1, min_count={min_count})"
    code = f"import sys, wordvec as wv; path = sys.argv[1]; {trainer}.fit({source}, threads=2)"
    return measure([sys.executable, "-c", code, path])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus

    plain, generated = fit(corpus), fit(corpus, FROM_GENERATOR)
    print(
        f"one epoch: {plain.seconds:.1f} s from a file, {generated.seconds:.1f} s from a generator"
    )

    with tempfile.NamedTemporaryFile() as repeated:
        repeated.writelines([corpus.read_bytes()] * 10)
        repeated.flush()
        long = fit(repeated.name, min_count=50)
    print(
        f"ten times the text: {long.seconds / plain.seconds / 10:.2f}x the time per token, "
        f"{long.peak_anonymous_mb:.0f} MB anonymous against {plain.peak_anonymous_mb:.0f} MB"
    )


if __name__ == "__main__":
    main()
