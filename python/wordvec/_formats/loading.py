"""Reading vectors from files and addresses."""

import hashlib
import os
import re
from pathlib import Path

from wordvec import _native
from wordvec._base.download import fetch
from wordvec._base.errors import DataError, FileError, SettingError, show
from wordvec._base.mapped import load_mapped, send_by_name
from wordvec._base.types import StrPath
from wordvec._interop import static_model
from wordvec._model.vectors import Vectors


def load(
    path: StrPath,
    *,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
    member: str | None = None,
    sha256: str | None = None,
) -> Vectors:
    """Read vectors in the native, word2vec, GloVe or fastText format, or a table, told by content.

    Args:
        path: A file, compressed or not, or an http(s) address, which is fetched once and cached;
            or the folder of a model2vec or sentence-transformers static model.
        header: Whether text starts with a header: its word count and dim, or the names of its
            columns. None tells by looking, and refuses a file that could be read either way.
        separator: The character between the cells of a table, such as "," or a tab.
        encoding: That of the file's words, such as "latin-1" or "gbk". None keeps their bytes.
        limit: Read only this many rows, from the first. A subword model keeps all its n-grams.
        member: The file to read, in a zip that holds several.
        sha256: What the SHA-256 of the file must be, in hexadecimal. An address needs it.

    Returns:
        The vectors. A native file is mapped, so it opens at once.

    Raises:
        DataError: The file is damaged, of another kind, or could be read in two ways.
        FileError: It cannot be read.

    Examples:
        >>> wv.Vectors(["cat", "dog"], [[1, 0], [1, 1]]).save("pets.txt", format="glove")
        >>> wv.load("pets.txt").words
        ['cat', 'dog']
    """
    options: dict[str, object] = {"header": header, "separator": separator, "encoding": encoding}
    options |= {"limit": limit, "member": member}
    loader = _native.Loader(options)
    path = _local_file(path, sha256)
    if isinstance(path, str | os.PathLike) and os.path.isdir(path):
        if any(option is not None for option in options.values()):
            raise SettingError(f"{path} is a folder, which is read without options")
        return Vectors._wrap(static_model.load(Path(path)))

    def read(path: StrPath) -> Vectors:
        return Vectors._wrap(loader.load(path))

    return load_mapped(path, read) if limit is None and encoding is None else read(path)


def verify(path: StrPath, member: str | None = None) -> bool:
    """Check a native file against its checksum. False for a format that has none."""
    return _native.Loader({"member": member}).verify(path)


def _local_file(path: StrPath, sha256: str | None) -> StrPath:
    if sha256 is not None and not (
        isinstance(sha256, str) and re.fullmatch("[0-9a-fA-F]{64}", sha256)
    ):
        raise SettingError(f"sha256 must be 64 hexadecimal digits, not {show(sha256)}")
    if isinstance(path, str) and path.lower().startswith(("http://", "https://")):
        if sha256 is None:
            raise SettingError(
                "an address needs sha256, so that the download can be checked; "
                "or download the file yourself and give its path"
            )
        return fetch(path, sha256.lower())
    if sha256 is not None:
        _check_digest(path, sha256.lower())
    return path


def _check_digest(path: StrPath, sha256: str) -> None:
    # Loading words the error for what is missing or no path at all.
    if not isinstance(path, str | os.PathLike) or not (path == "-" or os.path.exists(path)):
        return
    if path == "-" or not os.path.isfile(path):
        raise SettingError(f"sha256 can only be checked for a file or an address, not {path}")
    try:
        with open(path, "rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FileError(error.errno, f"cannot read {path}: {error.strerror}", path) from error
    if found != sha256:
        raise DataError(f"{path}: its SHA-256 is {found}, not {sha256}")


send_by_name(Vectors, load)
