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
from itertools import islice
from typing import Any

from wordvec._base.errors import SettingError
from wordvec._base.files import write_file

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)
_CODECS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_LETTERS = re.compile(r"[^\W\d]+")


def _expanded(file: Any) -> Any:
    return os.path.expanduser(file) if isinstance(file, str | os.PathLike) else file


def _local(file: Any) -> tuple[str, Any]:
    """The path, and the module that compresses as its name says."""
    path = os.path.expanduser(file)
    ending = os.path.splitext(path)[1].lower()
    if ending == ".zst":
        raise SettingError(f"wordvec's gensim adapter has no zstd for {path}: use .gz or .xz")
    return path, _CODECS.get(ending)


def open(file: Any, mode: str = "r", **options: Any) -> Any:
    """A local file, compressed if its name says so. An open file is used, and left open."""
    if not isinstance(file, str | os.PathLike):
        return nullcontext(file)
    path, codec = _local(file)
    if codec is None:
        return builtins.open(path, mode, **options)
    return codec.open(path, mode if "b" in mode else f"{mode}t", **options)


def _write(file: Any, parts: Iterable[bytes], append: bool = False) -> None:
    """As by `open`, but a file that is to be replaced stays as it was if writing fails."""
    if append or not isinstance(file, str | os.PathLike):
        with open(file, "ab") as out:
            out.writelines(parts)
        return
    path, codec = _local(file)
    rest = iter(parts)
    blocks = iter(lambda: b"".join(islice(rest, 4096)), b"")
    write_file(path, blocks if codec is None else map(codec.compress, blocks))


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
    _write(filename, (to_utf8(" ".join(sentence) + "\n") for sentence in corpus))
