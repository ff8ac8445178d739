"""`wordvec demo`: train and query, with nothing to download."""

import time
from pathlib import Path
from typing import Any

import click

import wordvec as wv
from wordvec._cli import stdlib_text
from wordvec._cli.common import PATH, json_option, scored, show, show_json, threads_option

# The first of these that the text has are shown. Only the questions are fixed.
WORDS = ["socket", "integer", "directory", "thread", "king", "river", "music", "three"]
ANALOGIES = [("man", "king", "woman"), ("read", "reading", "write"), ("he", "his", "she")]
WORDS_SHOWN = 4


def choose_words(vectors: wv.Vectors) -> list[Any]:
    """Words to show: familiar ones, then frequent ones that are past the function words."""
    start = min(100, len(vectors) // 10)
    frequent = vectors.words[start : start + WORDS_SHOWN]
    familiar = [word for word in WORDS if word in vectors]
    return list(dict.fromkeys([*familiar, *frequent]))[:WORDS_SHOWN]


def choose_analogy(vectors: wv.Vectors, words: list[Any]) -> tuple[Any, Any, Any]:
    """A familiar question if the text has its words, or else one made of `words`."""
    known = (question for question in ANALOGIES if all(word in vectors for word in question))
    return next(known, (words[0], words[1], words[-1]))


def listing(neighbors: list[wv.Neighbor]) -> str:
    """Words and their cosines on one line."""
    return ", ".join(f"{word} {score:.2f}" for word, score in neighbors)


@click.command()
@click.argument("file", type=PATH, required=False)
@threads_option
@json_option
def demo(file: Path | None, threads: int | None, as_json: bool) -> None:
    """Train skip-gram, then show speed, neighbours and an analogy.

    The text is FILE, or else the docstrings and comments of Python's standard library.
    """
    name = file or "the docstrings and comments of Python's standard library"
    click.echo(f"Training skip-gram on {name}", err=True)
    source = file or list(stdlib_text.sentences())
    start = time.perf_counter()
    vectors = wv.SkipGram().fit(source, threads=threads)
    seconds = time.perf_counter() - start
    tokens, epochs = vectors.history[0].tokens, len(vectors.history)
    rate = tokens * epochs / seconds

    words = choose_words(vectors)
    neighbors = {word: vectors.similar(word, k=5) for word in words}
    a, b, c = choose_analogy(vectors, words)
    answers = vectors.analogy(a, b, c, k=3)

    if as_json:
        run = {"tokens": tokens, "epochs": epochs, "words": len(vectors), "seconds": seconds}
        speed = {"tokens_per_second": rate, "simd": wv.simd_level()}
        similar = {word: scored(found) for word, found in neighbors.items()}
        analogy = {"question": [a, b, c], "answers": scored(answers)}
        show_json({**run, **speed, "similar": similar, "analogy": analogy})
        return
    show(f"{tokens:,} tokens, {len(vectors):,} words, dim {vectors.dim}")
    show(f"{epochs} epochs in {seconds:.1f} s: {rate:,.0f} tokens a second ({wv.simd_level()})")
    show("\nNearest words")
    for word, found in neighbors.items():
        show(f"  {word:<10} {listing(found)}")
    show(f"\n{a} is to {b} as {c} is to\n  {listing(answers)}")
