"""Text, read once into counts and ids."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias

from . import _graphs, _native
from ._errors import InputTypeError, SettingError, UnknownWordError, show
from ._phrases import LearntPhrases, PhraseSource
from ._progress import running
from ._recipe import Recipe, Tokenizer
from ._sources import Paths, Tags, beside, classify, classify_texts
from ._vectors import Key, KeyLike, StrPath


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
        column: The column of a table that holds text, or lists of tokens.
        label: The column that holds each row's label, or a list of them.
        id: The column that holds each row's id. No two rows may have the same.
        group: Takes each row for an event, whose `column` holds one item, kept as it is written.
            The rows that agree in this column make a sequence, wherever they stand.
        order: The column of numbers or dates that sorts each group. By default, as in the table.
        gap: Also ends a sequence at a pause longer than this, such as "30min" or a number.
        date_format: How dates are written if the year is not first, such as "%d/%m/%Y %H:%M".
        separator: The character between the cells of a CSV file. By default its header shows it.
        header: False for a CSV file without one. `column` is then a position, counted from 0.
        tokenizer: "whitespace", "words" (Unicode's word boundaries), or a function from a string
            to its tokens. The default is "words" for a column, else "whitespace". Token lists
            are never cut again.
        lowercase: Whether tokens go to lower case. By default they do only under "words".
        stop_words: Words to leave out before windows form.
        split: Where a window ends inside a document: at each "line", "paragraph" or "sentence",
            or only with the "document".
        encoding: The encoding of the files, if it is not UTF-8.
        format: "text", "csv", "jsonl" or "parquet", where the files' names do not say.
        phrases: Whether, or how, to learn phrases such as `new_york`; or the `phrases` of another
            corpus or of a model, to join those.

    Raises:
        SettingError: Options are at odds.
        DataError: A file cannot be read as they say. For files, this comes on first use.

    Examples:
        >>> corpus = wv.Corpus([["we", "sat", "on", "the", "bank", "of", "the", "river"]])
        >>> corpus.tokens, corpus.counts["the"]
        (8, 2)
    """

    def __init__(
        self,
        source: Source,
        *,
        column: str | int | None = None,
        label: str | int | None = None,
        id: str | int | None = None,
        group: str | int | None = None,
        order: str | int | None = None,
        gap: str | float | timedelta | None = None,
        date_format: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        tokenizer: Tokenizer | None = None,
        lowercase: bool | None = None,
        stop_words: Iterable[KeyLike] = (),
        split: str = "line",
        encoding: str | None = None,
        format: str | None = None,
        phrases: PhraseSource = False,
    ) -> None:
        recipe = Recipe(
            column=column,
            label=label,
            id=id,
            group=group,
            order=order,
            gap=gap,
            date_format=date_format,
            separator=separator,
            header=header,
            tokenizer=tokenizer,
            lowercase=lowercase,
            stop_words=stop_words,
            split=split,
            encoding=encoding,
            format=format,
            phrases=phrases,
        )
        self._recipe: Recipe = recipe
        self._paths: list[str] | None = None
        self._loaded: _native.Corpus | None = None
        if isinstance(source, Corpus):
            if recipe != Recipe():
                raise SettingError("a Corpus keeps its options: give new ones with its source")
            self._recipe, self._paths, self._loaded = source._recipe, source._paths, source._loaded
        elif isinstance(kind := classify(source), Paths):
            self._paths = kind.paths
        else:
            with running() as run:
                self._loaded = recipe.read(kind, run)

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        *,
        labels: Iterable[KeyLike | Iterable[KeyLike] | None] | None = None,
        ids: Iterable[KeyLike] | None = None,
        tokenizer: Tokenizer | None = None,
        lowercase: bool | None = None,
        stop_words: Iterable[str] = (),
        split: str = "line",
        phrases: PhraseSource = False,
    ) -> Self:
        """Read raw text, by default as "words". Each string is a document.

        The options are those of `Corpus`. Missing values, such as None and NaN, are empty texts.
        `labels` has a label, or a list of them, for each text, and `ids` an id.

        Args:
            texts: Any iterable of strings, such as a column of a data frame.
            labels: A label, or a list of them, for each text.
            ids: An id for each text.
            tokenizer: As for `Corpus`.
            lowercase: As for `Corpus`.
            stop_words: As for `Corpus`.
            split: As for `Corpus`.
            phrases: As for `Corpus`.

        Returns:
            The corpus, already read.

        Raises:
            DataError: There is no token, or the lists differ in length.

        Examples:
            >>> wv.Corpus.from_texts(["We sat on the bank.", "The Bank was shut."]).counts["bank"]
            2
        """
        kind = classify_texts(texts)
        corpus = cls.__new__(cls)
        corpus._recipe = Recipe(
            tokenizer=tokenizer,
            lowercase=lowercase,
            stop_words=stop_words,
            split=split,
            phrases=phrases,
        )
        corpus._paths = None
        with running() as run:
            corpus._loaded = corpus._recipe.read(
                kind, run, Tags(beside("labels", labels), beside("ids", ids))
            )
        return corpus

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
        separator: str | None = None,
        header: bool | None = None,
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
            separator: The character between a file's cells. By default the file shows it.
            header: Whether a file names its columns. By default the file shows it.
            threads: By default, all cores.
            memory: The budget past which walks spill to a temporary file.

        Returns:
            The walks, as a corpus for any trainer.

        Raises:
            DataError: A weight is negative, a line is ragged, or there is no edge.
        """
        settings = {"walks": walks, "length": length, "p": p, "q": q, "seed": seed}
        layout = _graphs.Layout(format, separator, header)
        with running(threads=threads, memory=memory) as run:
            return cls._of(_graphs.walk(graph, layout, directed, settings, run))

    @classmethod
    def _of(cls, native: _native.Corpus) -> Self:
        corpus = cls.__new__(cls)
        corpus._recipe = Recipe()
        corpus._paths = None
        corpus._loaded = native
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
        with running() as run:
            self._read(run).save(path, run)

    def pairs(self, window: int = 5) -> Iterator[tuple[Key, Key]]:
        """Each (centre, context) pair up to `window` apart in a line, lazily and in order.

        This is what training sees before `min_count`, subsampling and window shrinking.

        Args:
            window: The most words between the two, plus one.

        Returns:
            The pairs.
        """
        return self._read().pairs(window)

    def _read(self, run: _native.Run | None = None) -> _native.Corpus:
        if self._loaded is None:
            if run is None:
                with running() as default:
                    return self._read(default)
            self._loaded = self._recipe.read_paths(self._paths or [], run)
        return self._loaded

    def __reduce__(self) -> tuple["partial[Corpus]", tuple[list[str]]]:
        if self._paths is None:
            raise InputTypeError("only a Corpus over files can be pickled: write the text to one")
        return partial(type(self), **vars(self._recipe)), (self._paths,)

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


def read(source: Source, run: _native.Run) -> _native.Corpus:
    """The corpus of anything that `fit` takes, read under `run` if it has not been yet."""
    if isinstance(source, Corpus):
        return source._read(run)
    return Recipe().read(classify(source), run)


def read_like(source: Source, run: _native.Run, **usual: Any) -> _native.Corpus:
    """As `read`, but files whose tokeniser was left open are read with the `usual` options."""
    corpus = source if isinstance(source, Corpus) else Corpus(source)
    if corpus._paths is None or corpus._loaded is not None or corpus._recipe.tokenizer is not None:
        return corpus._read(run)
    if _native.file_checksum(corpus._paths[0]) is not None:  # A saved corpus is cut already.
        return corpus._read(run)
    open_to = {
        name: value for name, value in usual.items() if getattr(corpus._recipe, name) in (None, ())
    }
    return replace(corpus._recipe, **open_to).read_paths(corpus._paths, run)


def files_of(source: Any) -> Corpus:
    """`source` as a corpus over files, which other machines can read for themselves."""
    if not isinstance(source, Corpus) and isinstance(source, str | os.PathLike | Iterable):
        kind = classify(source)
        source = Corpus(kind.paths) if isinstance(kind, Paths) else source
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
