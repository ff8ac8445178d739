"""The measures. The core computes them; this gives them their types."""

from collections.abc import Iterable
from typing import TypeAlias

from wordvec import _native
from wordvec._base.types import Key, KeyLike
from wordvec._model.vectors import Vectors, core

from ._results import Along, Measure, Residual, Subspace, Weat, basis_of

Words: TypeAlias = Iterable[KeyLike]

LIMIT = 30_000


def on(vectors: Vectors) -> _native.Bias:
    """The core's measures and remedies for these vectors."""
    return _native.Bias(core(vectors))


def direction(vectors: Vectors, pairs: Iterable[Words]) -> Subspace:
    """The one direction that best tells pairs such as ("she", "he") apart, towards the first.

    Args:
        vectors: The model.
        pairs: Pairs that differ only in the group.

    Returns:
        The direction, and the share of the pairs' variance that it explains.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return subspace(vectors, pairs, 1)


def subspace(vectors: Vectors, sets: Iterable[Words], k: int | None = None) -> Subspace:
    """The `k` directions that best tell several groups apart; by default one less than the groups.

    Each set has one word for every group, such as ("church", "mosque", "synagogue").

    Args:
        vectors: The model.
        sets: Sets of words that differ only in the group.
        k: How many directions.

    Returns:
        The directions, and the share of the variance that each explains.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Subspace._of(on(vectors).subspace(sets, k))


def rank(vectors: Vectors, words: Words, along: Along) -> Measure:
    """Order words by their cosine with a direction: see the result's `words`.

    Args:
        vectors: The model.
        words: The words to order.
        along: The direction: the result of `direction` or `subspace`, or a vector.

    Returns:
        Each word's cosine.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Measure._of(on(vectors).rank(words, basis_of(along)), name="Lean")


def direct_bias(vectors: Vectors, words: Words, along: Along, power: float = 1) -> Measure:
    """The mean absolute cosine, to a `power`, of words that should be neutral with a subspace.

    Args:
        vectors: The model.
        words: Words such as occupations.
        along: The direction: the result of `direction` or `subspace`, or a vector.
        power: At 1 this is the plain mean.

    Returns:
        The score, which is 0 for no bias.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Measure._of(on(vectors).direct(words, basis_of(along), power), name="Direct bias")


def indirect_bias(vectors: Vectors, a: KeyLike, b: KeyLike, along: Along) -> Measure:
    """The share of two words' cosine that is due to a subspace.

    Args:
        vectors: The model.
        a: One word.
        b: Another.
        along: The direction: the result of `direction` or `subspace`, or a vector.

    Returns:
        The share.

    Raises:
        UnknownWordError: A word has no vector.
    """
    return Measure._of(on(vectors).indirect(a, b, basis_of(along)), name="Indirect bias")


def analogies(
    vectors: Vectors, along: Along, k: int = 20, *, limit: int = LIMIT
) -> list[tuple[Key, Key, float]]:
    """Up to `k` pairs (x, y, score) of near words whose difference best follows a direction.

    Both are among the first `limit` words, and have a cosine of at least 0.5. The score is the
    cosine of x - y with the direction. A word cannot be its own partner, so even vectors without
    bias give pairs.

    Args:
        vectors: The model.
        along: The direction: the result of `direction` or `subspace`, or a vector.
        k: How many.
        limit: Only so many first words are paired.

    Returns:
        The pairs, best first.
    """
    return on(vectors).analogies(basis_of(along), k, limit)


def weat(
    vectors: Vectors, x: Words, y: Words, a: Words, b: Words, *, permutations: int | None = None
) -> Weat:
    """Test whether the targets `x` are nearer to the attributes `a`, and `y` to `b`.

    Unless `permutations` says how many splits to draw, the p-value is exact up to a million
    splits, and from 10,000 seeded ones beyond.

    Args:
        vectors: The model.
        x: One group of targets, such as careers.
        y: The other, such as family life.
        a: One group of attributes, such as male terms.
        b: The other, such as female terms.
        permutations: How many random splits to draw.

    Returns:
        The statistic, effect size and one-sided p-value.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Weat._of(on(vectors).weat((x, y, a, b), permutations))


def rnd(vectors: Vectors, x: Words, y: Words, words: Words) -> Measure:
    """Relative norm distance: negative if `words` are nearer to the group `x` than to `y`.

    Args:
        vectors: The model.
        x: The words of one group.
        y: Those of the other.
        words: Words that should be neutral.

    Returns:
        The score.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Measure._of(on(vectors).rnd(x, y, words), name="RND")


def ect(vectors: Vectors, x: Words, y: Words, words: Words) -> Measure:
    """Embedding coherence test: 1 if the groups `x` and `y` put `words` in the same order.

    Args:
        vectors: The model.
        x: The words of one group.
        y: Those of the other.
        words: Words that should be neutral.

    Returns:
        The score.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Measure._of(on(vectors).ect(x, y, words), name="ECT")


def mac(vectors: Vectors, words: Words, attributes: Iterable[Words]) -> Measure:
    """Mean average cosine distance of the groups' `words` from sets of `attributes`; 1 is none.

    Args:
        vectors: The model.
        words: Words that name the groups.
        attributes: Sets of words, such as stereotypes.

    Returns:
        The score.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Measure._of(on(vectors).mac(words, attributes), name="MAC")


def ripa(vectors: Vectors, pairs: Iterable[Words], words: Words) -> Measure:
    """Relational inner product association: positive if `words` lean to the pairs' first words.

    Within its chance level, which `audit` gives, the score's sign is noise.

    Args:
        vectors: The model.
        pairs: Pairs that differ only in the group.
        words: Words that should be neutral.

    Returns:
        The score.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Measure._of(on(vectors).ripa(pairs, words), name="RIPA")


def residual(
    original: Vectors,
    debiased: Vectors,
    along: Along,
    *,
    keep: Words = (),
    words: Words = (),
    limit: int = LIMIT,
) -> Residual:
    """Gonen and Goldberg's tests of what a remedy leaves behind.

    They choose the words that they then tell apart, so noise scores high too. `audit` gives their
    chance levels.

    Args:
        original: The vectors whose sides along the direction label the words.
        debiased: The same words after the remedy.
        along: The direction.
        keep: Words that rightly belong to a group, and are left out.
        words: Words, such as occupations, that get a neighbour test of their own.
        limit: Only this many first words are tested. The sample sizes scale with their number.

    Returns:
        The score of each test.

    Raises:
        DataError: There are too few words to test.
    """
    return Residual._of(on(original).residual(core(debiased), basis_of(along), keep, words, limit))
