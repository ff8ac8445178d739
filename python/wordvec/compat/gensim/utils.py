"""The helpers that programs use beside the models."""

import builtins
import bz2
import gzip
import lzma
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Any

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)
_CODECS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_LETTERS = re.compile(r"[^\W\d]+")


def open(file: Any, mode: str = "r", **options: Any) -> Any:
    """A local file, compressed if its name says so. An open file is used, and left open."""
    if not isinstance(file, str | os.PathLike):
        return nullcontext(file)
    codec = _CODECS.get(os.path.splitext(file)[1])
    if codec is None:
        return builtins.open(file, mode, **options)
    return codec.open(file, mode if "b" in mode else f"{mode}t", **options)


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """`text` as a string."""
    return text if isinstance(text, str) else text.decode(encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    """`text` as UTF-8."""
    return to_unicode(text, encoding, errors).encode()


any2unicode = to_unicode
any2utf8 = to_utf8


def deaccent(text: str | bytes) -> str:
    """`text` without its accents."""
    parts = unicodedata.normalize("NFD", to_unicode(text))
    bare = "".join(part for part in parts if unicodedata.category(part) != "Mn")
    return unicodedata.normalize("NFC", bare)


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """The runs of letters and underscores in `text`."""
    text = to_unicode(text, encoding, errors)
    if lowercase or to_lower or lower:
        text = text.lower()
    return iter(_LETTERS.findall(deaccent(text) if deacc else text))


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """The lower-case words of `doc`, but for very short and very long ones."""
    words = tokenize(doc, lowercase=True, deacc=deacc, errors="ignore")
    return [word for word in words if min_len <= len(word) <= max_len and word[0] != "_"]


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: Any) -> None:
    """Write each sentence as a line, for `corpus_file`."""
    with open(filename, "wb") as file:
        file.writelines(to_utf8(" ".join(sentence) + "\n") for sentence in corpus)
