"""`Word2Vec`. Each `train` hands the model's arrays to a wordvec trainer as `init`."""

import logging
import time
import warnings
from typing import Any

import numpy as np

import wordvec
from wordvec import _native
from wordvec._base.errors import EmptyTextsWarning, NoPairsError, warn

from .._storage import Stored, refuse
from ._sentences import LineSentence, PathLineSentences, Text8Corpus
from ._vocabulary import Vocabulary, check_source
from .keyedvectors import REAL, KeyedVectors

__all__ = ["KeyedVectors", "LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]

logger = logging.getLogger(__name__)
MAX_WORDS_IN_BATCH = 10_000
_NO_NEW_WORDS = 10**18
# Among fewer words, noise words that are shared give a result that differs from gensim's.
_FEW_WORDS = 5000
_LEAST_RATE = 1e-12
_HOOKS = ("_do_train_job", "_do_train_epoch", "_train_epoch", "_raw_word_count", "_get_next_alpha")
_NATIVE_NAMES = {
    "dim": "vector_size",
    "window": "window",
    "negatives": "negative",
    "noise_exponent": "ns_exponent",
    "sample": "sample",
    "shrink_window": "shrink_windows",
    "seed": "seed",
}


class Word2Vec(Vocabulary, Stored):
    """CBOW, or with `sg=1` skip-gram, with gensim's arguments and defaults."""

    _apart: tuple[str, ...] = ("wv", "syn1", "syn1neg", "raw_vocab", "hashfxn", "load")

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: Any = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Any = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        if null_word:
            refuse("null_word", "leave it out, or add the word with wv.add_vector")
        self.vector_size = self.layer1_size = vector_size
        self.alpha = self.min_alpha_yet_reached = alpha
        self.null_word = 0
        self.window = int(window)
        self.min_count = min_count
        self.max_vocab_size = max_vocab_size
        self.sample = sample
        self.seed = seed
        self.workers = workers
        self.min_alpha = min_alpha
        self.sg = int(sg)
        self.hs = int(hs)
        self.negative = int(negative)
        self.ns_exponent = ns_exponent
        self.cbow_mean = cbow_mean
        self.epochs = epochs
        self.sorted_vocab = sorted_vocab
        self.batch_words = batch_words
        self.compute_loss = compute_loss
        self.comment = comment
        self.max_final_vocab = max_final_vocab
        self.shrink_windows = shrink_windows
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.raw_vocab = None
        if not hasattr(self, "wv"):
            self.wv = KeyedVectors(vector_size)
        vars(self)["load"] = _load_on_instance
        if sentences is None and corpus_file is None:
            return
        check_source(sentences, corpus_file, is_read_again=True)
        corpus = self._read(sentences, corpus_file)
        self._count(corpus)
        self.prepare_vocab(trim_rule=trim_rule)
        self.prepare_weights()
        self._check_ready(epochs)
        self._train(corpus, epochs, callbacks)

    def __str__(self) -> str:
        facts = f"vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}"
        return f"{type(self).__name__}<{facts}>"

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: object = None,
        report_delay: object = None,
        compute_loss: bool = False,
        callbacks: Any = (),
    ) -> tuple[int, int]:
        """Go on from the present vectors, with a rate that falls from `alpha` to `min_alpha`."""
        check_source(corpus_iterable, corpus_file, is_read_again=(epochs or 1) > 1)
        self.alpha = start_alpha or self.alpha
        self.min_alpha = end_alpha or self.min_alpha
        if total_examples is None and total_words is None:
            raise ValueError("give total_examples=model.corpus_count, or total_words")
        self._check_ready(epochs)
        self.epochs = epochs or 0
        self.compute_loss = compute_loss
        return self._train(self._read_again(corpus_iterable, corpus_file), self.epochs, callbacks)

    def _read_again(self, corpus_iterable: Any, corpus_file: Any) -> Any:
        return self._read(corpus_iterable, corpus_file)

    def _check_ready(self, epochs: int | None) -> None:
        if not (self.hs or self.negative):
            raise ValueError("set hs or negative above 0, or nothing is trained")
        if not len(self.wv):
            raise RuntimeError("you must first build vocabulary before training the model")
        if not epochs or epochs < 0:
            raise ValueError("give a positive number of epochs, such as epochs=model.epochs")
        if not self.cbow_mean and not self.sg:
            refuse("sum of the context", "leave cbow_mean at 1")
        if hook := next((name for name in _HOOKS if hasattr(self, name)), None):
            refuse(f"private hook {hook}", "give train the sentences as an iterable")
        for keyed in self.wv, getattr(self, "dv", None):
            if np.any(np.asarray(getattr(keyed, "vectors_lockf", 1)) != 1):
                refuse("vectors_lockf", "use wordvec's fit(source, init=vectors, freeze=True)")
        if self.hs and self.negative:
            logger.warning("Both hierarchical softmax and negative sampling are activated.")
        if self.alpha > self.min_alpha_yet_reached:
            logger.warning("Effective 'alpha' higher than previous training cycles")

    def _settings(self) -> dict[str, Any]:
        settings = {ours: getattr(self, theirs) for ours, theirs in _NATIVE_NAMES.items()}
        settings |= {"sample": self.sample or 0, "shrink_window": bool(self.shrink_windows)}
        if settings["sample"] >= 1:  # gensim then takes it for a count.
            settings["sample"] = min(1, self.sample * 2.618 / self.wv.expandos["count"].sum())
        loss = ("both" if self.negative else "hierarchical") if self.hs else "negative"
        own = {"lr": self.alpha, "final_lr": self.min_alpha, "min_count": _NO_NEW_WORDS}
        seed = (int(self.seed or 0) + self.train_count) % 2**64
        return settings | own | {"loss": loss, "seed": seed, "negatives": self.negative or 1}

    def _trainer(self, **changes: Any) -> wordvec.Trainer:
        if len(self.wv) < _FEW_WORDS:
            changes["negative_sharing"] = "pair"
        return (wordvec.SkipGram if self.sg else wordvec.CBOW)(**self._settings() | changes)

    def _train(self, corpus: Any, epochs: int, callbacks: Any) -> tuple[int, int]:
        def call(moment: str) -> None:
            for callback in callbacks:
                getattr(callback, moment)(self)

        def add_loss(epoch: wordvec.EpochEnd) -> None:
            self.running_training_loss += epoch.loss * epoch.tokens * bool(self.compute_loss)

        def rate(share: float) -> float:
            return max(self.alpha - (self.alpha - self.min_alpha) * share, _LEAST_RATE)

        start = time.perf_counter()
        self.running_training_loss = 0.0
        call("on_train_begin")
        # A callback may change the rate or the arrays, so then each epoch is a fit of its own.
        fits = epochs if callbacks else 1
        for number in range(fits):
            call("on_epoch_begin")
            part = {"lr": rate(number / fits), "final_lr": rate((number + 1) / fits)}
            part |= {"epochs": epochs // fits, "seed": self._settings()["seed"] ^ number << 32}
            if (trained := self._fit(corpus, part, add_loss)) is None:
                break
            self._learn_from(trained)
            call("on_epoch_end")
        self.train_count += 1
        self.total_train_time += time.perf_counter() - start
        self.min_alpha_yet_reached = self.min_alpha
        call("on_train_end")
        tokens = 0 if trained is None else corpus.tokens * epochs
        return tokens, tokens

    def _fit(self, corpus: Any, part: dict[str, Any], on_epoch: Any) -> wordvec.Vectors | None:
        if not self.wv._has_plain_keys():
            refuse("mix of strings and integers as words", "make them all strings")
        how: dict[str, Any] = {"threads": self.workers, "progress": False, "on_epoch": on_epoch}
        how |= {"init": self._to_native(), "init_weight": 0}
        # gensim passes over a text that leaves nothing to train on, where wordvec refuses it.
        for changes in ({}, {"sample": 0}) if corpus and len(self.wv) > 1 else ():
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore", EmptyTextsWarning)
                    return self._trainer(**part, **changes).fit(corpus, **how)
            except NoPairsError as error:
                if error.after_subsampling:
                    warn(
                        "subsampling left nothing of so little text, so it is trained with sample=0"
                    )
        warn("nothing was trained: the text has no two words of the vocabulary side by side")
        return None

    def _learn_from(self, trained: wordvec.Vectors, *, has_inputs: bool = True) -> None:
        """Write into the arrays that callers may already hold."""
        rows = np.fromiter(map(self.wv.key_to_index.__getitem__, trained), np.intp, len(trained))
        if has_inputs:
            self.wv.vectors[rows] = trained.matrix
        self.wv.norms = None
        if self.negative:
            self.syn1neg[rows] = trained.context
        if (nodes := _native.tree(trained._core)) is not None:
            self.syn1[:-1] = nodes.reshape(-1, self.vector_size)

    def get_latest_training_loss(self) -> float:
        """The sum over the last `train`'s epochs of the mean loss times the tokens read."""
        return self.running_training_loss

    def predict_output_word(self, context_words_list: Any, topn: int = 10) -> Any:
        """The likeliest words amid these, with their probabilities; None if none is known."""
        if not self.negative or not hasattr(self, "syn1neg"):
            raise RuntimeError("this needs a model that was trained with negative above 0")
        known = [word for word in context_words_list if self.wv.has_index_for(word)]
        if not known:
            return None
        scores = self.syn1neg @ self.wv[known].mean(axis=0)
        shares = np.exp(scores - scores.max())
        return self.wv._best(shares / shares.sum(), topn, ())

    def score(self, *arguments: Any, **options: Any) -> None:
        """Not offered."""
        refuse("score", "use predict_output_word, or wordvec's Vectors.predict")

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, scale the vectors to length 1."""
        self.wv.init_sims(replace)

    def _to_native(self) -> wordvec.Vectors:
        def whole(name: str) -> Any:
            """Words that were added by hand have no output rows yet."""
            rows = getattr(self, name, None)
            if rows is not None and len(rows) != len(self.wv):
                self.prepare_weights(update=True)
            return getattr(self, name, None) if len(self.wv) else None

        native = self.wv._to_native(whole("syn1neg"), whole("syn1"))
        settings = native.settings | {"model": "skipgram" if self.sg else "cbow"}
        return wordvec.Vectors._wrap(_native.with_settings(native._core, settings))

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"wv": self.wv._state()}

    def _restore(self, native: wordvec.Vectors, state: dict[str, Any]) -> None:
        self.wv = KeyedVectors._from(native, state["wv"])
        self.raw_vocab = None
        self._restore_outputs(native)

    def _restore_outputs(self, native: wordvec.Vectors) -> None:
        self.prepare_weights()
        if native.context is not None:
            self.syn1neg = np.array(native.context, REAL)
        if self.hs and (nodes := _native.tree(native._core)) is not None:
            self.syn1[:-1] = nodes.reshape(-1, self.vector_size)

    @classmethod
    def _adopt(cls, native: wordvec.Vectors) -> Any:
        """A model that can go on from wordvec's own vectors."""
        settings = native.settings
        names = _NATIVE_NAMES | {"lr": "alpha", "epochs": "epochs", "min_count": "min_count"}
        given = {theirs: settings[ours] for ours, theirs in names.items() if ours in settings}
        given["vector_size"] = native.dim
        given["sg"] = "skipgram" in (settings.get("model"), settings.get("architecture"))
        given["hs"] = settings.get("loss") in ("hierarchical", "both")
        if settings.get("loss") == "hierarchical":
            given["negative"] = 0
        model = cls(**given)
        model.wv = type(model.wv)._adopt(native)
        model.wv.expandos.setdefault("count", np.arange(len(native), 0, -1))
        model._restore_outputs(native)
        return model


def _load_on_instance(*arguments: Any, **options: Any) -> None:
    raise AttributeError("load makes a new model: call it on the class, as in Word2Vec.load(path)")
