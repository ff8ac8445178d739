"""Test sets by name, fetched once and cached."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from wordvec._base.download import cache_folder, fetch
from wordvec._base.errors import InputTypeError, MissingExtraError, import_extra
from wordvec._base.types import StrPath
from wordvec._corpus.reading import column_name

# gensim's copies, pinned by commit.
BASE_URL = (
    "https://raw.githubusercontent.com/piskvorky/gensim/"
    "37f90ec121eb7cd401448a947e80953e0c53ccdc/gensim/test/test_data/"
)


class Layout(TypedDict, total=False):
    """How a file of questions or ratings is read."""

    separator: str | None
    header: bool | None
    encoding: str | None
    missing: Sequence[str] | None
    rating_column: str | None
    word_columns: Sequence[str] | None


class NamedSet(NamedTuple):
    file: str
    sha256: str


ANALOGIES = {
    "google": NamedSet(
        "questions-words.txt", "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36"
    ),
}
SIMILARITIES = {
    "wordsim353": NamedSet(
        "wordsim353.tsv", "f92a022fc2537793a15bc3a8c162ebcd74990e033a228bb6388cb71e4c0b1e1d"
    ),
    "simlex999": NamedSet(
        "simlex999.txt", "d5e0501971478a511430ee880bd0121e94ac701ba86d90544d83e6d2ba3db05d"
    ),
}


def locate(
    name_or_path: StrPath, named: dict[str, NamedSet], **layout: Any
) -> tuple[StrPath, dict[str, Any]]:
    """The file of a set with one of these names, or else a path; and how to read it."""
    if isinstance(name_or_path, str) and (entry := named.get(name_or_path)):
        return fetch(BASE_URL + entry.file, entry.sha256, entry.file), {}
    if unknown := layout.keys() - Layout.__annotations__.keys():
        raise InputTypeError(f"there is no argument {min(unknown)!r}")
    return name_or_path, {name: column_name(value) for name, value in layout.items()}


def is_cached(entry: NamedSet) -> bool:
    """Whether `locate` would find the set without a network."""
    try:
        import_extra("pooch", "download")
        return (
            hashlib.sha256(Path(cache_folder(), entry.file).read_bytes()).hexdigest()
            == entry.sha256
        )
    except (MissingExtraError, OSError):
        return False
