"""Frozen vectors under small fixed models, beside one-hot words and random vectors."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec._base.errors import DataError, import_extra, require
from wordvec._base.types import StrPath
from wordvec._model.vectors import Vectors, core

from . import _conllu
from ._tasks import Score, TaskReport

Encoder: TypeAlias = Callable[[list[str]], ArrayLike]
Models: TypeAlias = Vectors | Mapping[str, Vectors]
Ids: TypeAlias = NDArray[np.intp]

_FOLDS = 5
_HIDDEN = 64
_FARTHEST = 8  # Heads further away than this share one feature for each side.
_WRONG_HEADS = 3
_BATCH = 1 << 15


def _sklearn(module: str) -> Any:
    return import_extra(f"sklearn.{module}", "sklearn")


def _sparse() -> Any:
    return import_extra("scipy.sparse", "sklearn")


def _named(models: Any) -> dict[str, Any]:
    named = dict(models) if isinstance(models, Mapping) else {"vectors": models}
    if not named or named.keys() & {"one-hot", "random"}:
        raise DataError("give at least one model, and none named 'one-hot' or 'random'")
    return named


def _lookup(
    vectors: Vectors, words: Sequence[str]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Unit vectors of the words as written, else in lower case, else by subwords, else zeros."""
    rows = np.zeros((len(words), core(vectors).dim), np.float32)
    for row, word in zip(rows, words, strict=True):
        try:
            row[:] = vectors[word if word in vectors else word.lower()]
        except KeyError:
            continue
    return _sklearn("preprocessing").normalize(rows), np.asarray(rows.any(axis=1))


def _tables(
    models: Models, words: Sequence[str], uses: Ids
) -> Iterator[tuple[str, Any, float | None]]:
    """Each model's and baseline's name, its row for each word, and its share of the `uses`."""
    lower, ids = np.unique([word.lower() for word in words], return_inverse=True)

    def random(dim: int) -> Any:
        return np.random.default_rng(1).standard_normal((len(lower), dim), np.float32)[ids] / 2

    dim = 0
    for name, vectors in _named(models).items():
        rows, known = _lookup(vectors, words)
        dim = max(dim, vectors.dim)
        # An unknown word, such as a comma, keeps its identity, as it does in both baselines.
        rows = np.where(
            known[:, None], rows * np.float32(vectors.dim**0.5 / 2), random(vectors.dim)
        )
        yield name, rows, float(known[uses].mean())
    yield "random", random(dim), None
    yield "one-hot", 5 * _sparse().eye(len(lower), dtype=np.float32, format="csr")[ids], None


def _join(parts: list[Any]) -> Any:
    is_sparse = _sparse().issparse(parts[0])
    return _sparse().hstack(parts, format="csr") if is_sparse else np.hstack(parts)


def _fit_network(features: Any, labels: Any, epochs: int) -> Any:
    network = _sklearn("neural_network").MLPClassifier(
        (_HIDDEN,),
        max_iter=epochs,
        batch_size=min(256, len(labels)),
        learning_rate_init=0.003,
        random_state=1,
    )
    with warnings.catch_warnings():
        # The number of epochs is fixed on purpose; and scikit-learn turns Ctrl-C into a warning.
        warnings.simplefilter("ignore", _sklearn("exceptions").ConvergenceWarning)
        warnings.filterwarnings("error", "Training interrupted")
        try:
            return network.fit(features, labels)
        except UserWarning as warning:
            raise warning.__context__ or warning from None


def _is_missing(value: object) -> bool:
    """Whether a cell is empty. The word "None" is a label like any other."""
    return not value.strip() if isinstance(value, str) else str(value) in ("None", "nan", "<NA>")


def classification(
    models: Vectors | Encoder | Mapping[str, Vectors | Encoder],
    texts: Iterable[str],
    labels: Iterable[object],
) -> TaskReport:
    """The accuracy of logistic regression on each text's mean vector, in 5 shuffled folds.

    Args:
        models: Vectors, or any function from a list of texts to a matrix, or several by name.
        texts: Such as a column of a data frame. Rows without a text or a label are skipped.
        labels: One for each text.

    Returns:
        The accuracy of each model and baseline.

    Raises:
        MissingExtraError: scikit-learn is not installed.
    """
    texts, labels = list(texts), list(labels)
    if len(texts) != len(labels):
        raise DataError(f"{len(texts)} texts but {len(labels)} labels: give one for each")
    rows = []
    for text, label in zip(texts, labels, strict=True):
        if not (_is_missing(text) or _is_missing(label)):
            require(text, str, "each text as a string")
            rows.append((text, str(label)))
    kept, answers = [text for text, _ in rows], np.array([label for _, label in rows])
    sizes = np.unique(answers, return_counts=True)[1]
    if len(sizes) < 2 or sizes.min() < _FOLDS:
        raise DataError(f"classification needs at least 2 labels, each with {_FOLDS} texts or more")

    def score(features: Any, coverage: float | None, *steps: Any) -> Score:
        model = _sklearn("pipeline").make_pipeline(
            *steps, _sklearn("linear_model").LogisticRegression(max_iter=1000)
        )
        folds = _sklearn("model_selection").StratifiedKFold(_FOLDS, shuffle=True, random_state=1)
        guesses = _sklearn("model_selection").cross_val_predict(model, features, answers, cv=folds)
        return Score._of(guesses == answers, coverage)

    named, scores, scaler = _named(models), {}, _sklearn("preprocessing").StandardScaler()
    for name, model in named.items():
        if not callable(model):
            core(model)
        features = model.embed(kept) if isinstance(model, Vectors) else np.asarray(model(kept))
        if features.ndim != 2 or len(features) != len(kept) or not np.isfinite(features).all():
            raise DataError(f"{name} must give one finite vector for each of {len(kept)} texts")
        scores[name] = score(features, float(features.any(axis=1).mean()), scaler)
    counter = _sklearn("feature_extraction.text").CountVectorizer(token_pattern=r"\w+", binary=True)
    bags = counter.fit_transform(kept)
    noise = np.random.default_rng(1).standard_normal((bags.shape[1], features.shape[1]))
    scores["random"] = score(_sklearn("preprocessing").normalize(bags, "l1") @ noise, None, scaler)
    scores["one-hot"] = score(bags, None)
    return TaskReport("Classification, accuracy", len(kept), len(texts) - len(kept), scores)


class _Treebank:
    """Training and test sentences end to end, each after an empty word that is root and padding."""

    def __init__(self, train: StrPath, test: StrPath) -> None:
        first, second = _conllu.read(train), _conllu.read(test)
        root, sentences = _conllu.Token("", "_", None), first + second
        self.tokens = [token for sentence in sentences for token in (root, *sentence)] + [root]
        words, self.ids = np.unique(
            np.array([token.form for token in self.tokens], object), return_inverse=True
        )
        self.words: list[str] = words.tolist()
        sizes = np.array([len(sentence) + 1 for sentence in sentences])
        self.sizes, self.roots = np.repeat(sizes, sizes), np.repeat(sizes.cumsum() - sizes, sizes)
        self._boundary, self.test_words = int(sizes[: len(first)].sum()), sum(map(len, second))

    def split(self, is_labelled: Callable[[int], bool]) -> tuple[Ids, Ids]:
        """The places of the labelled training words, and of the labelled test words."""
        places = np.array(list(filter(is_labelled, range(len(self.sizes)))), np.intp)
        train, test = places[places < self._boundary], places[places >= self._boundary]
        if not (len(train) and len(test)):
            raise DataError("no score, because a treebank lacks the column for this task")
        return train, test


def tagging(models: Models, train: StrPath, test: StrPath) -> TaskReport:
    """The accuracy of universal part-of-speech tags, from each word and its two neighbours.

    Args:
        models: Vectors, or several by name.
        train: A CoNLL-U file, which trains a network with one hidden layer of 64 units.
        test: Another, which is scored.

    Returns:
        The accuracy of each model and baseline.

    Raises:
        MissingExtraError: scikit-learn is not installed.
    """
    bank = _Treebank(train, test)
    tags = np.array([token.tag for token in bank.tokens])
    taught, asked = bank.split(lambda place: tags[place] != "_")
    scores = {}
    for name, table, coverage in _tables(models, bank.words, bank.ids[asked]):
        known, unseen = (
            _join([table[bank.ids[at + step]] for step in (-1, 0, 1)]) for at in (taught, asked)
        )
        scores[name] = Score._of(
            _fit_network(known, tags[taught], 6).predict(unseen) == tags[asked], coverage
        )
    return TaskReport("Tagging, accuracy", len(asked), bank.test_words - len(asked), scores)


def parsing(models: Models, train: StrPath, test: StrPath) -> TaskReport:
    """The share of words whose head a small probe finds, from the two words and their distance.

    The arguments are those of `tagging`. Each word chooses its head alone, so this is no parser.

    Args:
        models: Vectors, or a dict of several by name.
        train: A CoNLL-U file to fit the probe on.
        test: Another, to score it on.

    Returns:
        The accuracy of each model and baseline.

    Raises:
        MissingExtraError: scikit-learn is not installed.
    """
    bank = _Treebank(train, test)
    offsets = np.array([-1 if token.head is None else token.head for token in bank.tokens[:-1]])
    if (offsets >= bank.sizes).any():
        raise DataError("a word's head lies beyond the end of its sentence")
    heads, (taught, asked) = bank.roots + offsets, bank.split(lambda place: offsets[place] >= 0)
    distances = 3 * np.eye(2 * _FARTHEST + 2, dtype=np.float32)

    def features(table: Any, words: Ids, chosen: Ids) -> Any:
        apart = np.clip(chosen - words, -_FARTHEST, _FARTHEST) + _FARTHEST
        apart[chosen == bank.roots[words]] = -1
        return _join([table[bank.ids[words]], table[bank.ids[chosen]], distances[apart]])

    rivals = np.repeat(taught, _WRONG_HEADS)
    wrong = bank.roots[rivals] + np.random.default_rng(1).integers(bank.sizes[rivals])
    examples, choices = np.concatenate([taught, rivals]), np.concatenate([heads[taught], wrong])
    sizes = bank.sizes[asked]
    starts, askers = sizes.cumsum() - sizes, np.repeat(asked, sizes)
    options = bank.roots[askers] + np.arange(len(askers)) - np.repeat(starts, sizes)
    scores = {}
    for name, table, coverage in _tables(models, bank.words, bank.ids[asked]):
        network = _fit_network(features(table, examples, choices), choices == heads[examples], 3)
        batches = (slice(start, start + _BATCH) for start in range(0, len(askers), _BATCH))
        odds = np.concatenate(
            [
                network.predict_proba(features(table, askers[at], options[at]))[:, -1]
                for at in batches
            ]
        )
        odds[options == askers] = -1
        best = [part.argmax() for part in np.split(odds, starts[1:])]
        scores[name] = Score._of(np.equal(best, offsets[asked]), coverage)
    return TaskReport("Parsing, heads found", len(asked), bank.test_words - len(asked), scores)
