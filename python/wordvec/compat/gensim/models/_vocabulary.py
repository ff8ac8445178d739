"""Choosing a model's words, in steps as gensim has them."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from types import GeneratorType
from typing import Any

import numpy as np

import wordvec as wv
from wordvec._base.errors import EmptyCorpusError, warn
from wordvec.compat import AS_WRITTEN

from .. import utils
from .keyedvectors import REAL, KeyedVectors

logger = logging.getLogger(__name__)


def check_source(corpus_iterable: Any, corpus_file: Any, *, is_read_again: bool) -> None:
    """Raise gensim's `TypeError` unless exactly one usable source is given."""
    if (corpus_iterable is None) == (corpus_file is None):
        raise TypeError("give either corpus_file or corpus_iterable, and not both")
    if corpus_file is None:
        if not (isinstance(corpus_iterable, Iterable) or hasattr(corpus_iterable, "__getitem__")):
            raise TypeError(f"corpus_iterable must hold lists of words, not {corpus_iterable!r}")
        if is_read_again and isinstance(corpus_iterable, GeneratorType):
            raise TypeError("a generator can be read only once: give a list, or another iterable")
    elif not (isinstance(corpus_file, str | os.PathLike) and os.path.isfile(corpus_file)):
        raise TypeError(f"corpus_file must be the path of a file, not {corpus_file!r:.80}")
    elif os.path.splitext(corpus_file)[1] in utils._CODECS:
        raise TypeError("corpus_file must not be compressed: use LineSentence")


def read(source: Any, is_numbered: bool = False, **options: Any) -> wv.Corpus | None:
    """The corpus of a path or of token lists; None if it has no token."""
    try:
        if is_numbered:
            corpus = wv.Corpus.from_texts(source, ids=range(len(source)), tokenizer="whitespace")
        else:
            corpus = wv.Corpus(source, **options)
        return corpus if corpus.tokens else None
    except EmptyCorpusError:
        return None


class Vocabulary:
    """The part of a model that counts words and gives them rows."""

    wv: Any
    vector_size: int
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sorted_vocab: int
    seed: int
    hs: int
    negative: int
    ns_exponent: float
    syn1: Any
    syn1neg: Any
    raw_vocab: Any
    corpus_count: int
    corpus_total_words: int

    _STRING_WARNING = "Each 'sentences' item should be a list of words (usually unicode strings)."

    def _lists(self, sentences: Iterable[Any]) -> Iterator[Any]:
        """Also counts them, in `_lists_read`."""
        self._lists_read = 0
        for sentence in sentences:
            if sentence is None:
                raise TypeError(f"sentence {self._lists_read} is None: give a list of words")
            if isinstance(sentence, str):
                if not self._lists_read:
                    logger.warning("%s A string is read letter by letter.", self._STRING_WARNING)
                sentence = list(sentence)
            self._lists_read += 1
            yield sentence

    def _read(self, corpus_iterable: Any, corpus_file: Any) -> Any:
        if corpus_file is None:
            return read(self._lists(corpus_iterable))
        corpus = read(corpus_file, **AS_WRITTEN)
        self._lists_read = corpus.lines if corpus else 0
        return corpus

    def _count(self, corpus: Any) -> tuple[int, int]:
        self.raw_vocab = Counter(dict(corpus.counts) if corpus else {})
        if corpus and not self.sorted_vocab:
            order = dict.fromkeys(word for text in corpus.iter_documents() for word in text.tokens)
            self.raw_vocab = Counter({word: self.raw_vocab[word] for word in order})
        if self.max_vocab_size and len(self.raw_vocab) > self.max_vocab_size:
            warn("counts are exact here, so max_vocab_size keeps that many of the commonest words")
            self.raw_vocab = Counter(dict(self.raw_vocab.most_common(self.max_vocab_size)))
        self.corpus_count = self._lists_read
        self.corpus_total_words = corpus.tokens if corpus else 0
        return self.corpus_total_words, self.corpus_count

    def scan_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        progress_per: object = None,
        workers: object = None,
        trim_rule: object = None,
    ) -> tuple[int, int]:
        """Count the words into `raw_vocab`. Returns the number of tokens and of sentences."""
        return self._count(self._read(corpus_iterable, corpus_file))

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: object = None,
        keep_raw_vocab: bool = False,
        trim_rule: Any = None,
        **options: Any,
    ) -> None:
        """Choose the words and give them random vectors. With `update`, add to those there are."""
        check_source(corpus_iterable, corpus_file, is_read_again=False)
        self.scan_vocab(corpus_iterable, corpus_file)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, **options)
        self.prepare_weights(update)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: Any = None,
        update: bool = False,
    ) -> None:
        """The same, from counts."""
        self.raw_vocab = Counter(word_freq)
        self.corpus_count = corpus_count or 0
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)
        self.prepare_weights(update)

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: Any = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose among the words of `raw_vocab`, and say how many were kept."""
        if update and not len(self.wv):
            raise RuntimeError("update needs a vocabulary: call build_vocab without it first")
        counts = Counter(self.raw_vocab)
        least = min_count or self.min_count
        if self.max_final_vocab is not None and len(counts) > self.max_final_vocab:
            least = max(least, counts.most_common()[self.max_final_vocab][1] + 1)
        self.effective_min_count = least

        def is_kept(word: Any, count: int) -> bool:
            rule = trim_rule(word, count, least) if trim_rule else utils.RULE_DEFAULT
            return rule == utils.RULE_KEEP or (rule != utils.RULE_DISCARD and count >= least)

        ordered = counts.most_common() if self.sorted_vocab else counts.items()
        kept = {word: count for word, count in ordered if is_kept(word, count)}
        if not dry_run:
            self.min_count = min_count or self.min_count
            vars(self).update({} if sample is None else {"sample": sample})
            self._take(kept, update)
            self.raw_vocab = counts if keep_raw_vocab else None
        return {
            "drop_unique": len(counts) - len(kept),
            "retain_total": sum(kept.values()),
            "num_retained_words": len(kept),
        }

    def _take(self, counts: dict[Any, int], update: bool) -> None:
        keyed: KeyedVectors = self.wv
        if not update:
            keyed._set_keys([])
            keyed.vectors = keyed.vectors[:0]
            keyed.expandos = {}
        keyed._append_keys([word for word in counts if word not in keyed.key_to_index])
        keyed.allocate_vecattrs(["count"], [np.int64])
        rows = [keyed.key_to_index[word] for word in counts]
        keyed.expandos["count"][rows] += np.array(list(counts.values()), np.int64)

    def prepare_weights(self, update: bool = False) -> None:
        """Give the chosen words their first vectors."""
        self.wv.resize_vectors(self.seed)
        for name, is_used in ("syn1", self.hs), ("syn1neg", self.negative):
            if is_used:
                rows = np.zeros((len(self.wv), self.vector_size), REAL)
                old = getattr(self, name, rows[:0]) if update else rows[:0]
                rows[: len(old)] = old
                setattr(self, name, rows)

    def init_weights(self) -> None:
        """Forget all that was learnt, but keep the words."""
        self.wv.vectors = self.wv.vectors[:0]
        self.prepare_weights()

    def reset_from(self, other_model: Any) -> None:
        """Start afresh with another model's words."""
        counts = other_model.wv.expandos["count"].tolist()
        self._take(dict(zip(other_model.wv.index_to_key, counts, strict=True)), update=False)
        self.corpus_count = other_model.corpus_count
        self.init_weights()

    @property
    def cum_table(self) -> Any:
        """The noise distribution, summed up to each word, out of 2**31 - 1."""
        sums = np.cumsum(self.wv.expandos["count"].astype(float) ** self.ns_exponent)
        return np.round(sums / sums[-1] * (2**31 - 1)).astype(np.uint32)

    def estimate_memory(self, vocab_size: int | None = None, report: Any = None) -> dict[str, int]:
        """The bytes of each matrix, and their total."""
        size = (vocab_size or len(self.wv)) * self.vector_size * 4
        used = {"vectors": True, "syn1": self.hs, "syn1neg": self.negative}
        sizes = (report or {}) | {name: size for name, is_used in used.items() if is_used}
        return sizes | {"total": sum(sizes.values())}
