"""Texts to features or labels, for scikit-learn. This module needs the `sklearn` extra."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordvec._base.errors import InputTypeError, SettingError, import_extra, show
from wordvec._base.types import Floats, KeyLike, StrPath
from wordvec._corpus.corpus import Corpus
from wordvec._formats.loading import load
from wordvec._model.vectors import Vectors
from wordvec._train.fitting import Trainer
from wordvec._train.trainers import Supervised

__all__ = ["Embedder", "TextClassifier"]

_Texts: TypeAlias = Iterable[str | Iterable[KeyLike] | None]
_NESTED = "vectors__"

_base = import_extra("sklearn.base", "sklearn")
_multiclass = import_extra("sklearn.utils.multiclass", "sklearn")
_validation = import_extra("sklearn.utils.validation", "sklearn")


class Embedder(_base.TransformerMixin, _base.BaseEstimator):  # type: ignore[misc, name-defined]
    """A transformer that gives each text, or list of tokens, the vector of `Vectors.embed`.

    Args:
        vectors: `Vectors`, a file that `fit` loads, or a trainer that `fit` runs on the texts.
            A trainer's settings are parameters too, such as `vectors__dim`.
        pooling: "mean", or "sif" to give common words less weight.
        tokenizer: A function from a string to its tokens, in place of the model's tokeniser.
        threads: By default, all cores. With one, training repeats exactly.

    Attributes:
        vectors_: The vectors in use, after `fit`.
    """

    def __init__(
        self,
        vectors: Vectors | Trainer | StrPath,
        *,
        pooling: Literal["mean", "sif"] = "mean",
        tokenizer: Callable[[str], Iterable[str]] | None = None,
        threads: int | None = None,
    ) -> None:
        self.vectors = vectors
        self.pooling = pooling
        self.tokenizer = tokenizer
        self.threads = threads

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, and if `deep` the settings of a trainer.

        Args:
            deep: Whether to list a trainer's settings too.

        Returns:
            The parameters by name.
        """
        params: dict[str, Any] = super().get_params(deep)
        if deep and isinstance(self.vectors, Trainer):
            params |= {_NESTED + name: value for name, value in self.vectors.settings.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A trainer never changes, so its settings give a new one.

        Args:
            **params: New values by name.

        Returns:
            This estimator.
        """
        nested = [name for name in params if name.startswith(_NESTED)]
        settings = {name.removeprefix(_NESTED): params.pop(name) for name in nested}
        super().set_params(**params)
        if settings:
            if not isinstance(self.vectors, Trainer):
                raise SettingError(f"{nested[0]} needs a trainer such as SkipGram() as vectors")
            self.vectors = type(self.vectors)(**self.vectors.settings | settings)
        return self

    # scikit-learn takes any argument that is not called X or y for metadata.
    def fit(self, X: _Texts, y: object = None) -> Self:  # noqa: N803
        """Take, load or train the vectors. `y` is not used.

        Args:
            X: The texts.
            y: Not used.

        Returns:
            This estimator.
        """
        if isinstance(self.vectors, Vectors):
            self.vectors_ = self.vectors
        elif isinstance(self.vectors, Trainer):
            corpus = _corpus(_column(X), self.tokenizer)
            self.vectors_ = self.vectors.fit(corpus, threads=self.threads, progress=False)
        elif isinstance(self.vectors, str | os.PathLike):
            self.vectors_ = load(self.vectors)
        else:
            raise InputTypeError(
                "vectors must be Vectors, a path or a trainer such as SkipGram(), "
                f"not {show(self.vectors)}"
            )
        return self

    def transform(self, X: _Texts) -> Floats:  # noqa: N803
        """One row for each text.

        Args:
            X: The texts.

        Returns:
            A float32 row for each.
        """
        _validation.check_is_fitted(self)
        return self.vectors_.embed(
            _column(X), pooling=self.pooling, tokenizer=self.tokenizer, threads=self.threads
        )

    def fit_transform(self, X: _Texts, y: object = None) -> Floats:  # noqa: N803
        """`fit`, then `transform`. The texts may come from a generator.

        Args:
            X: The texts.
            y: Not used.

        Returns:
            A float32 row for each.
        """
        texts = list(X) if hasattr(X, "__next__") else X
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The columns' names: embedder0, embedder1 and so on.

        Args:
            input_features: Not used.

        Returns:
            The names.
        """
        _validation.check_is_fitted(self)
        return np.array([f"embedder{column}" for column in range(self.vectors_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags


class TextClassifier(_base.ClassifierMixin, _base.BaseEstimator):  # type: ignore[misc, name-defined]
    """`Supervised` as an estimator, for texts that have one label each.

    Args:
        trainer: Its settings; by default `Supervised()`. A grid search can try a list of them.
        threads: By default, all cores. With one, training repeats exactly.

    Attributes:
        classes_: The labels, sorted, after `fit`.
        classifier_: The `Classifier`, whose labels are places in `classes_`.
    """

    def __init__(self, trainer: Supervised | None = None, *, threads: int | None = None) -> None:
        self.trainer = trainer
        self.threads = threads

    def fit(self, X: Iterable[str], y: Any) -> Self:  # noqa: N803
        """Train on texts and their labels.

        Args:
            X: The texts.
            y: A label for each.

        Returns:
            This estimator.
        """
        y = _validation.column_or_1d(y)
        _multiclass.check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        texts: Any = _column(X)
        trainer = Supervised() if self.trainer is None else self.trainer
        corpus = Corpus.from_texts(texts, labels=places)
        self.classifier_ = trainer.fit(corpus, threads=self.threads, progress=False)
        return self

    def predict_proba(self, X: Iterable[str]) -> NDArray[np.float64]:  # noqa: N803
        """Each text's probabilities in the order of `classes_`, scaled to add up to 1.

        Args:
            X: The texts.

        Returns:
            A row for each.
        """
        _validation.check_is_fitted(self)
        found = self.classifier_.predict(_column(X), k=-1, threads=self.threads)
        # The floor gives an empty text even chances.
        shares = np.full((len(found.found), len(self.classes_)), 1e-12)
        (texts,) = found.found.nonzero()
        shares[texts[:, None], found.labels[texts].astype(int)] += found.probabilities[texts]
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def predict(self, X: Iterable[str]) -> NDArray[Any]:  # noqa: N803
        """Each text's likeliest label, or under `class_weight` its best.

        Args:
            X: The texts.

        Returns:
            A label for each.
        """
        _validation.check_is_fitted(self)
        found = self.classifier_.predict(_column(X), k=1, threads=self.threads)
        # An empty text has no label, and gets the first, as its even chances would give it.
        best = np.where(found.found > 0, found.labels[:, 0], 0).astype(int)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _corpus(texts: Any, tokenizer: Callable[[str], Iterable[str]] | None) -> Corpus:
    """Texts or token lists, as the first row shows that is not missing."""
    rows = list(texts) if isinstance(texts, Iterator) else texts
    if isinstance(rows, Iterable):
        first = next((row for row in rows if isinstance(row, Iterable)), "")
        if not isinstance(first, str):
            return Corpus(iter(rows))
    return Corpus.from_texts(rows, tokenizer=tokenizer)


def _column(texts: _Texts) -> _Texts:
    """A table would be iterated by its columns' names, which pass for texts."""
    if len(getattr(texts, "shape", ())) > 1:
        raise InputTypeError(
            "Embedder takes one column of texts, not a table: "
            'in a ColumnTransformer, select it as "text", not ["text"]'
        )
    return texts
