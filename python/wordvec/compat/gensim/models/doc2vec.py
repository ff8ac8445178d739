"""`Doc2Vec`. All the text that has one tag is trained as one document."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import wordvec
from wordvec import _native
from wordvec._base.errors import warn

from .. import utils
from .._storage import refuse
from ._queries import unit
from ._vocabulary import read
from .keyedvectors import KeyedVectors
from .word2vec import Word2Vec


class TaggedDocument(NamedTuple):
    """A list of words, and a list of the tags that get a vector from it."""

    words: Any
    tags: Any


class TaggedLineDocument:
    """Each line of a file, tagged with its number from 0."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def __iter__(self) -> Iterator[TaggedDocument]:
        if hasattr(self.source, "seek"):
            self.source.seek(0)
        with utils.open(self.source, "rb") as file:
            for number, line in enumerate(file):
                yield TaggedDocument(utils.to_unicode(line).split(), [number])


class Doc2Vec(Word2Vec):
    """Distributed memory, or with `dm=0` DBOW, with gensim's arguments and defaults."""

    _apart = (*Word2Vec._apart, "dv", "_frozen")
    _STRING_WARNING = "Each 'words' should be a list of words (usually unicode strings)."
    _frozen: wordvec.Vectors | None = None

    def __init__(
        self,
        documents: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: object = None,
        comment: str | None = None,
        trim_rule: Any = None,
        callbacks: Any = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        **options: Any,
    ) -> None:
        if dm and dm_concat:
            refuse("dm_concat", "leave it out, for the mean of the context")
        self.dbow_words = int(dbow_words)
        self.dm_concat = 0
        self.dm_tag_count = dm_tag_count
        self.dv = dv or KeyedVectors(vector_size)
        options |= {"vector_size": vector_size, "sg": not dm, "window": window, "epochs": epochs}
        super().__init__(comment=comment, shrink_windows=shrink_windows, **options)
        if documents is not None or corpus_file is not None:
            self.build_vocab(documents, corpus_file, trim_rule=trim_rule)
            total = self.corpus_count
            self.train(documents, corpus_file, total, epochs=epochs, callbacks=callbacks)

    @property
    def dm(self) -> bool:
        """Whether this is distributed memory."""
        return not self.sg

    @property
    def dbow(self) -> bool:
        """Whether this is a distributed bag of words."""
        return bool(self.sg)

    @property
    def docvecs(self) -> KeyedVectors:
        """The older name of `dv`."""
        return self.dv

    def __getitem__(self, tag: Any) -> Any:
        if not isinstance(tag, str | int | np.integer):
            return np.vstack([self[one] for one in tag])
        return self.wv[tag] if isinstance(tag, str) and tag in self.wv else self.dv[tag]

    def _read(self, corpus_iterable: Any, corpus_file: Any) -> Any:
        """Also takes the tags. An integer tag is a row's number, and string tags follow those."""
        documents = TaggedLineDocument(corpus_file) if corpus_iterable is None else corpus_iterable
        tags = dict.fromkeys(self.dv.index_to_key)

        def words() -> Iterator[Any]:
            for document in documents:
                tags.update(dict.fromkeys(document.tags))
                yield document.words

        corpus = read(self._lists(words()))
        numbers = [int(tag) for tag in tags if isinstance(tag, int | np.integer)]
        names = [tag for tag in tags if not isinstance(tag, int | np.integer)]
        old = dict(zip(self.dv.index_to_key, self.dv.vectors, strict=True))
        self.dv._set_keys([])
        self.dv.index_to_key += range(max(numbers, default=-1) + 1)
        self.dv._append_keys(names)
        self.dv.vectors = self.dv.vectors[:0]
        self.dv.resize_vectors(self.seed + 1)
        for tag, vector in old.items():
            self.dv.vectors[self.dv.get_index(tag)] = vector
        self._frozen = None
        return corpus

    def _read_again(self, corpus_iterable: Any, corpus_file: Any) -> Any:
        documents = TaggedLineDocument(corpus_file) if corpus_iterable is None else corpus_iterable
        texts: list[list[Any]] = [[] for _ in range(len(self.dv))]
        faults = set()
        for document in documents:
            rows = [self.dv.get_index(tag) for tag in document.tags if tag in self.dv]
            if len(rows) < len(document.tags):
                faults.add("tags that build_vocab did not see are not trained")
            if len(rows) > 1 and self.dm:
                faults.add("under dm=1, a document's tags are trained in turn, and not averaged")
            for row in rows:
                texts[row] += document.words
        for fault in sorted(faults):
            warn(fault)
        return read(texts, is_numbered=True)

    def _trainer(self, **changes: Any) -> wordvec.Trainer:
        own: dict[str, Any] = {"architecture": "dm" if self.dm else "dbow"}
        own["train_words"] = bool(self.dbow_words)
        if not (self.dm or self.dbow_words):
            own["window"] = 1  # It is not used, and may be 0 here.
        return wordvec.Doc2Vec(**self._settings() | own | changes)

    def _learn_from(self, trained: Any, *, has_inputs: bool = True) -> None:
        super()._learn_from(trained.word_vectors, has_inputs=bool(self.dm or self.dbow_words))
        self.dv.vectors[:] = trained.matrix
        self.dv.norms = self._frozen = None

    def infer_vector(
        self,
        doc_words: Any,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Any:
        """A vector for a new list of words. The same words always get the same."""
        if isinstance(doc_words, str):
            raise TypeError("doc_words must be a list of strings, and not a single string")
        if self._frozen is None:
            self._frozen = self._to_native()
        rates = {"lr": alpha or self.alpha, "final_lr": min_alpha or self.min_alpha}
        settings = self._trainer(epochs=epochs or self.epochs, **rates).settings
        frozen = wordvec.Vectors._wrap(_native.with_settings(self._frozen._core, settings))
        return frozen.infer([list(doc_words)], threads=1)[0]

    def similarity_unseen_docs(
        self, doc_words1: Any, doc_words2: Any, *rest: Any, **options: Any
    ) -> Any:
        """The cosine of two new lists of words."""
        a, b = (self.infer_vector(words, *rest, **options) for words in (doc_words1, doc_words2))
        return unit(a) @ unit(b)

    def save_word2vec_format(
        self,
        fname: Any,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: Any = None,
        binary: bool = False,
    ) -> None:
        """Write the words' vectors, the tags' after `prefix`, or both."""
        if word_vec:
            total = len(self.wv) + len(self.dv) * doctag_vec
            self.wv.save_word2vec_format(fname, fvocab, binary, total)
        if doctag_vec:
            how = {"write_header": not word_vec, "append": word_vec}
            self.dv.save_word2vec_format(
                fname, None, binary, None, prefix=prefix, sort_attr="", **how
            )

    def _to_native(self) -> wordvec.Vectors:
        """The documents are keyed by their rows."""
        words = super()._to_native()
        if words.counts is None:
            return words
        documents = wordvec.Vectors(range(len(self.dv)), self.dv.vectors)
        both = _native.with_word_vectors(documents._core, words._core)
        return wordvec.Vectors._wrap(_native.with_settings(both, {"model": "doc2vec"}))

    def _state(self) -> dict[str, Any]:
        rows = {"keys": self.dv.index_to_key, "looked_up": sorted(self.dv.key_to_index.values())}
        return super()._state() | {"dv": self.dv._state() | rows}

    def _restore(self, native: wordvec.Vectors, state: dict[str, Any]) -> None:
        super()._restore(native.word_vectors or native, state)
        self.dv = KeyedVectors._from(native, state["dv"])

    @classmethod
    def _adopt(cls, native: wordvec.Vectors) -> Any:
        refuse("Doc2Vec from a file of wordvec's own", "use wordvec.load, and its infer")
