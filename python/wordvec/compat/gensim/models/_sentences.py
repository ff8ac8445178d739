"""Files as iterables of token lists."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .. import utils


class LineSentence:
    """The words of each line of a file. A long line comes in parts."""

    def __init__(
        self, source: Any, max_sentence_length: int = 10_000, limit: int | None = None
    ) -> None:
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit

    def __iter__(self) -> Iterator[list[str]]:
        return self._sentences(self.source)

    def _sentences(self, source: Any) -> Iterator[list[str]]:
        if hasattr(source, "seek"):
            source.seek(0)
        with utils.open(source, "rb") as file:
            for line in islice(file, self.limit):
                words = utils.to_unicode(line).split()
                for start in range(0, len(words), self.max_sentence_length):
                    yield words[start : start + self.max_sentence_length]


class PathLineSentences(LineSentence):
    """The same for each file of a folder, in order of name."""

    def __init__(
        self, source: Any, max_sentence_length: int = 10_000, limit: int | None = None
    ) -> None:
        super().__init__(source, max_sentence_length, limit)
        if not os.path.exists(source):
            raise ValueError(f"{source} is neither a file nor a folder")
        names = sorted(os.listdir(source)) if os.path.isdir(source) else None
        self.input_files = [source] if names is None else [os.path.join(source, n) for n in names]

    def __iter__(self) -> Iterator[list[str]]:
        for file in self.input_files:
            yield from self._sentences(file)


class Text8Corpus(LineSentence):
    """A file of one long line, in parts."""

    def __init__(self, fname: Any, max_sentence_length: int = 10_000) -> None:
        super().__init__(fname, max_sentence_length)
