"""The remedies. Each returns new float32 vectors, and adds what it did to their `operations`."""

from collections.abc import Iterable

from wordvec._model.vectors import Vectors

from ._measures import Words, on
from ._results import Along, basis_of


def hard_debias(
    vectors: Vectors, along: Along, keep: Words = (), equalize: Iterable[Words] = ()
) -> Vectors:
    """Unit vectors with a direction, or a subspace of several groups, taken out.

    Args:
        vectors: The model. With subwords, unseen words are neutralised too.
        along: What to remove.
        keep: Words that rightly belong to a group, and keep their direction.
        equalize: Sets such as ("aunt", "uncle"), whose words end equally far from every
            neutralised word.

    Returns:
        New vectors.
    """
    return Vectors._wrap(on(vectors).hard(basis_of(along), keep, equalize))


def soft_debias(
    vectors: Vectors, along: Along, keep: Words = (), strength: float | None = None
) -> Vectors:
    """Unit vectors under the linear map that trades the subspace against all inner products.

    Args:
        vectors: The model.
        along: The direction: the result of `direction` or `subspace`, or a vector.
        keep: Words that rightly belong to a group.
        strength: The paper's lambda: how much the other words' leans weigh. By default so much
            that about a tenth of them is left.

    Returns:
        New vectors.
    """
    return Vectors._wrap(on(vectors).soft(basis_of(along), keep, strength))


def inlp(vectors: Vectors, groups: Iterable[Words], rounds: int | None = None) -> Vectors:
    """Remove, in `rounds`, the directions by which a linear classifier tells `groups` apart.

    Each group is a list of words, best some hundreds. By default an eighth of the dimensions go,
    in at most 35 rounds.

    Args:
        vectors: The model.
        groups: Lists of words that a classifier should no longer tell apart.
        rounds: How many classifiers to remove.

    Returns:
        New vectors.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    return Vectors._wrap(on(vectors).inlp(groups, rounds))
