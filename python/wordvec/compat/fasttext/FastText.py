"""fastText's model class and training functions. Other libraries import them from this module."""

import os
import re
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

import wordvec as wv
from wordvec._base.errors import WrongKindError
from wordvec._base.types import Floats, StrPath
from wordvec._corpus.reading import reading
from wordvec.compat import AS_WRITTEN

EOS, BOW, EOW = "</s>", "<", ">"
_PREFIX = "__label__"
_LOSSES = {"ns": "negative", "hs": "hierarchical", "softmax": "softmax", "ova": "one-vs-all"}
_RENAMED = {
    "epoch": "epochs",
    "minCount": "min_count",
    "neg": "negatives",
    "bucket": "buckets",
    "wordNgrams": "word_ngrams",
    "ws": "window",
    "t": "sample",
}
# fastText's defaults, in the order of its positional arguments.
_DEFAULTS: dict[str, Any] = {
    "lr": 0.05, "dim": 100, "ws": 5, "epoch": 5, "minCount": 5, "minCountLabel": 0, "minn": 3,
    "maxn": 6, "neg": 5, "wordNgrams": 1, "loss": "ns", "bucket": 2_000_000, "thread": None,
    "lrUpdateRate": 100, "t": 1e-4, "label": _PREFIX, "verbose": 2, "pretrainedVectors": "",
}  # fmt: skip
_AUTOTUNE = {
    "autotuneValidationFile": "", "autotuneMetric": "f1", "autotunePredictions": 1,
    "autotuneDuration": 300, "autotuneModelSize": "",
}  # fmt: skip
_SUPERVISED = {"lr": 0.1, "minCount": 1, "minn": 0, "maxn": 0, "loss": "softmax"}
_AS_IN_FASTTEXT: dict[str, Any] = {"weighting": "mean", "min_count": 1, "calibrate": False}
_SNAKE_CASE = {
    "min_count": "minCount",
    "word_ngrams": "wordNgrams",
    "lr_update_rate": "lrUpdateRate",
    "label_prefix": "label",
    "pretrained_vectors": "pretrainedVectors",
}
_UNSUPPORTED = {
    **dict.fromkeys(["get_input_matrix", "get_input_vector", "get_output_matrix"], "model.wordvec"),
    **dict.fromkeys(["get_subword_id", "get_subwords"], "Vectors.ngrams"),
    **dict.fromkeys(["get_line", "get_meter"], "Classifier.test"),
    "set_matrices": "Supervised().fit(source, init=vectors)",
    "f": "the model's own methods",
}


def _refuse(what: str, instead: str) -> NoReturn:
    raise wv.SettingError(f"wordvec's fastText adapter has no {what}: use {instead}")


def _one_line(text: str) -> str:
    if "\n" in text:
        raise ValueError("predict processes one line at a time (remove '\\n')")
    # As in fastText, an empty line still gets the commonest labels.
    return f"{text} {EOS}"


class _FastText:
    """A classifier or word vectors, with fastText's methods. `wordvec` is the model itself."""

    def __init__(
        self, model_path: StrPath | None = None, model: wv.Classifier | wv.Vectors | None = None
    ) -> None:
        self.wordvec = _load(model_path or "") if model is None else model

    @property
    def _classifier(self) -> wv.Classifier:
        if not isinstance(self.wordvec, wv.Classifier):
            raise ValueError("Model needs to be supervised for prediction!")
        return self.wordvec

    @property
    def _vectors(self) -> wv.Vectors:
        return self.wordvec.vectors if isinstance(self.wordvec, wv.Classifier) else self.wordvec

    @cached_property
    def labels(self) -> list[str]:
        """The labels with their prefix; for word vectors, the words."""
        if isinstance(self.wordvec, wv.Vectors):
            return self.words
        prefix = self.wordvec.settings.get("label_prefix", _PREFIX)
        return [f"{prefix}{label}" for label in self.wordvec.labels]

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary."""
        return list(map(str, self._vectors.words))

    @cached_property
    def _floor(self) -> float:
        """The least probability that fastText's search of a tree reports."""
        return 1e-5 if self.wordvec.settings["loss"] == "hierarchical" else 0.0

    def predict(
        self,
        text: str | list[str],
        k: int = 1,
        threshold: float = 0.0,
        on_unicode_error: str = "strict",
    ) -> Any:
        """The labels and probabilities of one line, or a list of each for a list of lines."""
        lines = list(map(_one_line, text if isinstance(text, list) else [text]))
        classifier = self._classifier
        threshold = max(threshold, self._floor)
        rows, shares, found = classifier._core.predict(lines, classifier._count(k), threshold)
        names = [self.labels[row] for row in rows.tolist()]
        if not isinstance(text, list):
            return tuple(names), shares.astype(np.float64)
        ends = found.cumsum().tolist()
        spans = list(map(slice, [0, *ends], ends))
        return [names[span] for span in spans], [shares[span] for span in spans]

    def _labelled(self, path: StrPath) -> wv.Corpus:
        """As in fastText, unknown labels are left out, and so are lines that have no other."""
        known = dict(zip(self.labels, self._classifier.labels, strict=True))
        texts, labels = [], []

        def add(records: list[tuple[Any, Any, bytes]]) -> None:
            for tokens in (tokenize(line) for line, _, _ in records):
                if own := [known[token] for token in tokens if token in known]:
                    words = (one for one in tokens if not (one in known or one.startswith(_PREFIX)))
                    texts.append(" ".join([*words, EOS]))
                    labels.append(own)

        reading(AS_WRITTEN).each_batch(path, add)
        if not texts:
            raise wv.DataError(f"{path} has none of the model's labels, such as {self.labels[0]}")
        return wv.Corpus.from_texts(
            texts, labels=labels, label_separator="", tokenizer="whitespace"
        )

    def test(self, path: StrPath, k: int = 1, threshold: float = 0.0) -> tuple[int, float, float]:
        """The number of lines, the precision and the recall."""
        report = self._classifier.test(self._labelled(path), k, threshold)
        return report.texts, report.precision, report.recall

    def test_label(
        self, path: StrPath, k: int = 1, threshold: float = 0.0
    ) -> dict[str, dict[str, float]]:
        """Each label's precision, recall and F1; NaN where there is nothing to take a share of."""
        scores = self._classifier.test(self._labelled(path), k, threshold).by_label.values()
        return {
            label: {
                "precision": score.precision if score.predicted else np.nan,
                "recall": score.recall if score.support else np.nan,
                "f1score": score.f1 if score.predicted + score.support else np.nan,
            }
            for label, score in zip(self.labels, scores, strict=False)
        }

    def quantize(
        self,
        input: StrPath | None = None,
        qout: bool = False,
        cutoff: int = 0,
        retrain: bool = False,
        epoch: object = None,
        lr: object = None,
        thread: object = None,
        verbose: object = None,
        dsub: int = 2,
        qnorm: bool = False,
    ) -> None:
        """Store the rows as codes, in place. Their lengths are always coded apart."""
        if qout or cutoff or retrain or dsub != 2:
            _refuse("qout, cutoff, retrain or dsub", 'model.wordvec.quantize(size="2MB")')
        self.wordvec = self._classifier.quantize()

    def is_quantized(self) -> bool:
        """Whether the rows are stored as codes."""
        return isinstance(self.wordvec, wv.Classifier) and self.wordvec._core.is_quantized()

    def save_model(self, path: StrPath) -> None:
        """Write fastText's own format."""
        self.wordvec.save(path, format="fasttext")

    def get_dimension(self) -> int:
        """The length of each vector."""
        return self._vectors.dim

    def get_word_vector(self, word: str) -> Floats:
        """A word's vector; zeros if nothing is known of it."""
        try:
            return self._vectors[word]
        except wv.UnknownWordError:
            return np.zeros(self._vectors.dim, np.float32)

    __getitem__ = get_word_vector

    def get_sentence_vector(self, text: str) -> Floats:
        """What a classifier scores, or else the mean of the words' unit vectors."""
        line = _one_line(text)
        if isinstance(self.wordvec, wv.Classifier):
            return self.wordvec._core.embed(line)
        units = [
            row / np.linalg.norm(row)
            for row in map(self.get_word_vector, tokenize(text))
            if row.any()
        ]
        return np.array(np.mean(units or [np.zeros(self._vectors.dim)], axis=0), np.float32)

    def get_nearest_neighbors(
        self, word: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, Any]]:
        """Cosines and words, nearest first. For a word of which nothing is known, all are 0."""
        if not self.get_word_vector(word).any():
            return [(0.0, other) for other in self.words[: k + 1] if other != word][:k]
        return [(score, other) for other, score in self._vectors.similar(word, k)]

    def get_analogies(
        self, wordA: str, wordB: str, wordC: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, object]]:
        """Cosines and words nearest to A - B + C."""
        return [(score, other) for other, score in self._vectors.analogy(wordB, wordA, wordC, k)]

    def get_word_id(self, word: str) -> int:
        """A word's row, or -1."""
        return self._vectors.words.index(word) if word in self._vectors else -1

    def get_label_id(self, label: str) -> int:
        """A label's place, or -1."""
        return self.labels.index(label) if label in self.labels else -1

    def get_words(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """The vocabulary, and if asked its counts."""
        return (
            (self.words, np.array(self._vectors.counts, np.int64)) if include_freq else self.words
        )

    def get_labels(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """The labels, and if asked their counts."""
        if isinstance(self.wordvec, wv.Vectors):
            return self.get_words(include_freq)
        counts = np.array([count for _, count in self.wordvec._core.labels()])
        return (self.labels, counts) if include_freq else self.labels

    def __contains__(self, word: str) -> bool:
        return word in self._vectors

    def __getattr__(self, name: str) -> Any:
        if name in _UNSUPPORTED:
            raise AttributeError(
                f"wordvec's fastText adapter has no {name}: use {_UNSUPPORTED[name]}"
            )
        if name in _DEFAULTS and (own := _RENAMED.get(name, name)) in self.wordvec.settings:
            return self.wordvec.settings[own]
        if name in ("label", "ws", "thread"):
            return _DEFAULTS[name] or os.cpu_count()
        raise AttributeError(name)


def _load(path: StrPath) -> wv.Classifier | wv.Vectors:
    try:
        return wv.load_classifier(path)
    except wv.FileError as error:
        raise ValueError(f"{path} cannot be opened for loading!") from error
    except WrongKindError:
        return wv.load(path)


def _corpus(path: StrPath) -> wv.Corpus:
    return wv.Corpus(path, **AS_WRITTEN)


def _without_labels(path: StrPath) -> wv.Corpus:
    corpus = _corpus(path)
    labels = [word for word in map(str, corpus.counts) if word.startswith(_PREFIX)]
    return wv.Corpus(path, stop_words=labels, **AS_WRITTEN) if labels else corpus


def load_model(path: StrPath) -> _FastText:
    """Read a `.bin` or `.ftz`."""
    return _FastText(path)


def tokenize(text: str) -> list[str]:
    """Cut at ASCII white space, with `EOS` for each line break."""
    return [EOS if token == "\n" else token for token in re.findall(r"\n|[^ \t-\r\0]+", text)]


def _arguments(
    positional: tuple[Any, ...], keywords: dict[str, Any], defaults: dict[str, Any]
) -> dict[str, Any]:
    """Only those that were given, by fastText's names."""
    given = dict(zip(["input", *defaults], positional, strict=False))
    given |= {_SNAKE_CASE.get(name, name): value for name, value in keywords.items()}
    if unknown := given.keys() - {"input", "seed", *defaults}:
        _refuse(f"argument {min(unknown)}", "wordvec.Supervised or wordvec.FastText")
    if given.get("label", _PREFIX) != _PREFIX or given.get("minCountLabel", 0) > 1:
        _refuse("label or minCountLabel", "wordvec.Corpus.from_texts(texts, labels=labels)")
    return given


def _settings(arguments: dict[str, Any], names: str) -> dict[str, Any]:
    settings = {
        _RENAMED.get(name, name): arguments[name] for name in names.split() if name in arguments
    }
    if settings.get("maxn") and settings.get("minn") == 0:
        settings["minn"] = 1
    if "loss" in settings:
        settings["loss"] = _LOSSES.get(settings["loss"], settings["loss"])
    return settings


def _how(arguments: dict[str, Any]) -> dict[str, Any]:
    vectors = arguments["pretrainedVectors"]
    progress = None if arguments["verbose"] > 1 else False
    return {
        "threads": arguments["thread"],
        "progress": progress,
        "init": wv.load(vectors) if vectors else None,
    }


def train_supervised(*positional: Any, **keywords: Any) -> _FastText:
    """Train a classifier on a file of `__label__` lines, with fastText's arguments and defaults."""
    defaults = _DEFAULTS | _SUPERVISED | {"seed": 0} | _AUTOTUNE
    given = _arguments(positional, keywords, defaults)
    arguments: dict[str, Any] = defaults | given
    names = "lr dim epoch minCount minn maxn neg wordNgrams loss bucket seed"
    if not (valid := arguments["autotuneValidationFile"]):
        trainer = wv.Supervised(**_AS_IN_FASTTEXT | _settings(arguments, names))
        return _FastText(model=trainer.fit(_corpus(arguments["input"]), **_how(arguments)))
    if arguments["pretrainedVectors"] or arguments["autotuneModelSize"]:
        _refuse("autotuning with a size or pretrained vectors", "wordvec.tune and quantize")
    kind, _, label = arguments["autotuneMetric"].partition(":")
    if kind != "f1":
        _refuse(f"autotuneMetric {kind}", "f1, f1:LABEL, or wordvec.tune with your own score")

    def score(classifier: wv.Classifier) -> float:
        model, k = _FastText(model=classifier), arguments["autotunePredictions"]
        if label:
            if label not in (scores := model.test_label(valid, k)):
                raise ValueError(
                    f"autotuneMetric's label {label} is not among {list(scores)!r:.200}"
                )
            return float(np.nan_to_num(scores[label]["f1score"]))
        return classifier.test(model._labelled(valid), k).f1

    trainer = wv.Supervised(**_AS_IN_FASTTEXT | _settings(given, names))
    found = wv.tune(
        trainer,
        _corpus(arguments["input"]),
        score=score,
        seconds=arguments["autotuneDuration"],
        threads=arguments["thread"],
    )
    return _FastText(model=found.model)


def train_unsupervised(*positional: Any, **keywords: Any) -> _FastText:
    """Train word vectors on a text file, with fastText's arguments and defaults."""
    defaults = {"model": "skipgram"} | _DEFAULTS
    arguments: dict[str, Any] = defaults | _arguments(positional, keywords, defaults)
    settings = _settings(arguments, "lr dim ws epoch minCount neg loss t seed")
    trainer: wv.Trainer
    if arguments["maxn"] > 0:
        ngrams = _settings(arguments, "minn maxn bucket")
        trainer = wv.FastText(architecture=arguments["model"], **settings, **ngrams)
    else:
        trainer = {"skipgram": wv.SkipGram, "cbow": wv.CBOW}[arguments["model"]](**settings)
    return _FastText(
        model=trainer.fit(
            _without_labels(arguments["input"]),
            init_weight=0 if arguments["pretrainedVectors"] else 1,
            **_how(arguments),
        )
    )
