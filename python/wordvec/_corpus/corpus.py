"""Text, read once into counts and ids."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias

from wordvec import _native
from wordvec._base.errors import InputTypeError, SettingError, UnknownWordError, show
from wordvec._base.running import running
from wordvec._base.types import Key, KeyLike, StrPath
from wordvec._input.sources import classify, of_texts

from .graphs import edges_and_nodes
from .phrases import LearntPhrases, PhraseSource
from .reading import (
    DIALECT,
    Column,
    Like,
    Tokenizer,
    column_name,
    read_memory,
    read_paths,
    reading,
    refuse,
)


class _Frame(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Source: TypeAlias = "StrPath | Iterable[StrPath] | Iterable[Iterable[KeyLike]] | _Frame | Corpus"


class Document(NamedTuple):
    """A file, row, text or token list of a corpus. Without ids, `id` is its position from 0."""

    id: Key
    labels: list[Key]
    tokens: list[Key]


class Corpus:
    """Tokenised text that any number of fits can share.

    Files are read on first use, with that fit's threads and memory. Until then the corpus is only
    their names and these options, and only those are pickled. Other sources are consumed at once.

    Args:
        source: A file, a folder or a list of them ("-" is standard input); a data frame; or any
            iterable of token lists, or of sequences of 64-bit integer ids.
        column: The column of a table that holds text, or lists of tokens; by default `text`. Any
            column can also be named by its position from 0.
        label: The column that holds each row's label or list of labels; or a list of columns of
            zeros and ones, one for each label.
        label_separator: What stands between the labels in one cell, such as "|".
        id: The column that holds each row's id. No two rows may have the same.
        group: Takes each row for an event, whose `column` holds one item, kept as it is written.
            The rows that agree in this column make a sequence, wherever they stand.
        order: The column of numbers or dates that sorts each group. By default, as in the table.
        weight: The column that says how much each event counts, such as a rating or a quantity.
            Rows whose weight is not above zero are left out, with a warning.
        gap: Also ends a sequence at a pause longer than this, such as "30min" or a number.
        time_unit: What `order` counts, if it holds numbers and `gap` is a duration.
        date_format: How dates are written if the year is not first, such as "%d/%m/%Y %H:%M".
        separator: What stands between the cells of a file. By default its header shows it.
        header: Whether a file starts with the names of its columns.
        missing: The cells that stand for a missing value, such as `["NA"]`; or `[]` for none.
        tokenizer: "whitespace", "words" (Unicode's word boundaries), or a function from a string
            to its tokens. The default is "words", unless the text is already cut into tokens.
            Token lists are never cut again.
        lowercase: Whether tokens go to lower case. By default they do only under "words".
        stop_words: Words to leave out before windows form.
        split: Where a window ends inside a document: at each "line", "paragraph" or "sentence",
            or only with the "document".
        encoding: The encoding of the files, if it is not UTF-8. "bytes" decodes nothing.
        format: "text", "csv", "jsonl" or "parquet", where the files' names do not say; or
            "baskets" for a table whose rows each hold any number of items.
        phrases: Whether, or how, to learn phrases such as `new_york`; or the `phrases` of another
            corpus or of a model, to join those.

    Raises:
        SettingError: Options are at odds.
        DataError: A file cannot be read as they say. For files, this comes on first use.
        AmbiguousInputError: It could be read in several ways. The error names the option to set.

    Examples:
        >>> corpus = wv.Corpus([["we", "sat", "on", "the", "bank", "of", "the", "river"]])
        >>> corpus.tokens, corpus.counts["the"]
        (8, 2)
    """

    def __init__(
        self,
        source: Source,
        *,
        column: Column | None = None,
        label: Column | Sequence[Column] | None = None,
        label_separator: str | None = None,
        id: Column | None = None,
        group: Column | None = None,
        order: Column | None = None,
        weight: Column | None = None,
        gap: str | float | timedelta | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
        date_format: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        missing: Sequence[str] | None = None,
        tokenizer: Tokenizer | None = None,
        lowercase: bool | None = None,
        stop_words: Iterable[KeyLike] | None = None,
        split: str | None = None,
        encoding: str | None = None,
        format: str | None = None,
        phrases: PhraseSource | None = None,
    ) -> None:
        self._options = _given(locals(), "self", "source")
        self._paths: list[str] | None = None
        self._loaded: _native.Corpus | None = None
        if isinstance(source, Corpus):
            if self._options:
                raise SettingError("a Corpus keeps its options: give new ones with its source")
            vars(self).update(vars(source))
        elif isinstance(kind := classify(source), list):
            reading(self._options)
            self._paths = kind
        else:
            with running():
                self._loaded = read_memory(kind, self._options)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        *,
        labels: Iterable[KeyLike | Iterable[KeyLike] | None] | None = None,
        ids: Iterable[KeyLike] | None = None,
        **options: Any,
    ) -> Self:
        """Read raw text. Each string is a document, and None or NaN is an empty one.

        Args:
            texts: Any iterable of strings, such as a column of a data frame.
            labels: A label, or a list of them, for each text; or a matrix of zeros and ones, with
                a column for each label.
            ids: An id for each text.
            **options: `tokenizer`, `lowercase`, `stop_words`, `split`, `phrases` and
                `label_separator`, as for `Corpus`.

        Returns:
            The corpus, already read.

        Raises:
            DataError: There is no token, or the lists differ in length.

        Examples:
            >>> wv.Corpus.from_texts(["We sat on the bank.", "The Bank was shut."]).counts["bank"]
            2
        """
        table, columns = of_texts(texts, labels, ids)
        return cls(table, **columns, **options)  # type: ignore[arg-type]

    @classmethod
    def from_graph(
        cls,
        graph: Any,
        *,
        walks: int = 10,
        length: int = 80,
        p: float = 1,
        q: float = 1,
        directed: bool | None = None,
        seed: int = 1,
        format: Literal["edges", "adjacency"] = "edges",
        source: Column | None = None,
        target: Column | None = None,
        weight: Column | Literal[False] | None = None,
        separator: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        missing: Sequence[str] | None = None,
        threads: int | None = None,
        memory: int | str | None = None,
    ) -> Self:
        """Random walks on a graph, as in DeepWalk or node2vec. The words are its nodes, as text.

        Args:
            graph: A file or data frame with two nodes, and perhaps a weight, in each row; a square
                SciPy matrix; or a NetworkX graph.
            walks: How many start at each node.
            length: The nodes in each. A walk ends early where no edge leads on.
            p: A step straight back has its weight divided by this.
            q: A step away from the node before has its weight divided by this.
            directed: Whether edges lead one way. By default only those of a NetworkX `DiGraph` do.
            seed: The same seed gives the same walks, on any number of threads.
            format: "adjacency" for a file whose lines hold a node and then its neighbours.
            source: The column of each edge's first node, if it has no usual name.
            target: That of its second node.
            weight: That of its weight, or False for none. By default `weight`, `value` or `count`.
            separator: As for `Corpus`.
            header: As for `Corpus`.
            encoding: As for `Corpus`.
            missing: As for `Corpus`.
            threads: By default, all cores.
            memory: The budget past which walks spill to a temporary file.

        Returns:
            The walks, as a corpus for any trainer.

        Raises:
            DataError: A weight is negative, a line is ragged, or there is no edge.
        """
        ends = {"source": source, "target": target, "weight": None if weight is False else weight}
        how = {name: column_name(place) for name, place in ends.items()}
        how |= {"format": format, "unweighted": weight is False}
        how |= dict(zip(DIALECT, (separator, header, encoding, missing), strict=True))
        if directed is None:
            directed = hasattr(type(graph), "is_directed") and graph.is_directed()
        nodes: list[str] = []
        if not isinstance(graph, str | os.PathLike):
            refuse(how, *DIALECT)
            graph, nodes = edges_and_nodes(graph, directed, str(weight or "weight"))
        steps = {"walks": walks, "length": length, "p": p, "q": q, "seed": seed}
        with running(threads=threads, memory=memory):
            return cls._of(_native.walk(graph, nodes, how, steps | {"directed": directed}))

    @classmethod
    def _of(cls, native: _native.Corpus) -> Self:
        corpus = cls.__new__(cls)
        corpus._options, corpus._paths, corpus._loaded = {}, None, native
        return corpus

    @property
    def tokens(self) -> int:
        """The number of tokens, rare ones included."""
        return self._read().tokens

    @property
    def lines(self) -> int:
        """The number of lines, or token lists, that hold a token."""
        return self._read().lines

    @property
    def counts(self) -> Mapping[Key, int]:
        """How often each word occurs, commonest first, before any trainer's `min_count`."""
        return _Counts(self._read())

    @property
    def documents(self) -> int:
        """The number of files, rows, texts or token lists that hold a token."""
        return self._read().documents

    @property
    def labels(self) -> dict[Key, int]:
        """Each label with the number of documents that have it, commonest first."""
        return dict(self._read().labels())

    def iter_documents(self) -> Iterator[Document]:
        """Each document with its id and labels, in order, also those without a token.

        Returns:
            `Document` tuples.
        """
        return map(Document._make, self._read().iter_documents())

    def split_last(self) -> tuple[Self, Self]:
        """Hide the last item of each sequence, to test what a model recommends.

        Returns:
            The sequences without their last items, to train on, and the whole ones, for
            `evaluate.next_item`.

        Raises:
            DataError: No sequence has two items.

        Examples:
            >>> train, test = wv.Corpus([["tea", "mug", "pot"], ["pen", "ink"]]).split_last()
            >>> [sequence.tokens for sequence in train.iter_documents()]
            [['tea', 'mug'], ['pen']]
        """
        with running():
            train, test = read(self).split_last()
        return self._of(train), self._of(test)

    @property
    def phrases(self) -> dict[str, float]:
        """The phrases that were learnt, with their scores, best first."""
        return LearntPhrases(self._read().phrases())

    def dropped(self, min_count: int) -> float:
        """The share of the tokens, from 0 to 1, that a trainer with this `min_count` leaves out.

        Args:
            min_count: How often a word must occur.

        Returns:
            The share.
        """
        return self._read().dropped(min_count)

    def save(self, path: StrPath) -> None:
        """Write the corpus atomically. `Corpus(path)` maps it without tokenising again.

        Args:
            path: The file.

        Raises:
            FileError: The file cannot be written. An older one is left as it was.
        """
        with running():
            read(self).save(path)

    def pairs(self, window: int = 5) -> Iterator[tuple[Key, Key]]:
        """Each (centre, context) pair up to `window` apart in a line, lazily and in order.

        This is what training sees before `min_count`, subsampling and window shrinking.

        Args:
            window: How many words on each side count as context.

        Returns:
            The pairs.
        """
        return self._read().pairs(window)

    def _read(self) -> _native.Corpus:
        if self._loaded is not None:
            return self._loaded
        with running():
            return read(self)

    def __reduce__(self) -> tuple["partial[Corpus]", tuple[list[str]]]:
        if self._paths is None:
            raise InputTypeError("only a Corpus over files can be pickled: write the text to one")
        return partial(type(self), **self._options), (self._paths,)

    def __repr__(self) -> str:
        paths = self._paths
        if paths is None:
            source = "data in memory"
        else:
            source = f"{paths[0]!r:.200}" if len(paths) == 1 else f"{len(paths):,} paths"
        if self._loaded is None:
            return f"<Corpus of {source}: not read yet>"
        size = f"{self.tokens:,} tokens, {self.lines:,} lines, {len(self._loaded):,} words"
        return f"<Corpus of {source}: {size}>"


def _given(arguments: dict[str, Any], *others: str) -> dict[str, Any]:
    """The options that were given, with stop words as a list that can be read again."""
    given = {k: value for k, value in arguments.items() if value is not None and k not in others}
    return given | {k: column_name(given[k]) for k in given.keys() & {"stop_words", "missing"}}


def read(source: Source, like: Like = None) -> _native.Corpus:
    """The corpus of anything that `fit` takes. What is not yet cut is cut as `like`'s text was."""
    if not isinstance(source, Corpus):
        if not isinstance(kind := classify(source), list):
            return read_memory(kind, {}, like)
        source = Corpus(kind)
    paths = source._paths or []
    if like is not None and "tokenizer" not in source._options:
        if source._loaded is None or (paths and all(map(_can_be_read_again, paths))):
            return read_paths(paths, reading(source._options, like))
        if isinstance(like, _native.Vectors):
            return reading(source._options, like).again(source._loaded)
    if source._loaded is None:
        source._loaded = read_paths(paths, reading(source._options))
    return source._loaded


def read_documents(source: Source, like: Like = None) -> _native.Corpus:
    """As `read`, but a table that can still be read gives its ids and titles too."""
    if not isinstance(source, Corpus):
        if not isinstance(kind := classify(source), list):
            return read_memory(kind, {"are_documents": True}, like)
        source = Corpus(kind)
    paths = source._paths or []
    if not paths or (source._loaded is not None and not all(map(_can_be_read_again, paths))):
        return read(source, like)
    return read_paths(paths, reading(source._options | {"are_documents": True}, like))


def _can_be_read_again(path: str) -> bool:
    return path != "-" and (os.path.isfile(path) or os.path.isdir(path))


def files_of(source: Any) -> Corpus:
    """`source` as a corpus over files, which other machines can read for themselves."""
    if not isinstance(source, Corpus) and isinstance(source, str | os.PathLike | Iterable):
        source = Corpus(kind) if isinstance(kind := classify(source), list) else source
    if not isinstance(source, Corpus) or source._paths is None:
        raise InputTypeError("a cluster reads files: write the text where all workers can see it")
    return source


class _Counts(Mapping[Key, int]):
    def __init__(self, corpus: _native.Corpus) -> None:
        self._corpus = corpus

    def __getitem__(self, word: Key) -> int:
        if count := self._corpus.count(word):
            return count
        raise UnknownWordError(f"{show(word)} does not occur in the corpus")

    def __iter__(self) -> Iterator[Key]:
        return iter(self._corpus.words())

    def __len__(self) -> int:
        return len(self._corpus)

    def __repr__(self) -> str:
        commonest = ", ".join(f"{word!r}: {count}" for word, count in islice(self.items(), 5))
        return f"<counts of {len(self):,} words: {commonest}{', ...' * (len(self) > 5)}>"
