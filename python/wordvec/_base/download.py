"""Files fetched once, checked by their SHA-256, and cached."""

import os
import sys

from wordvec._base.errors import DataError, FileError, import_extra


def cache_folder() -> str:
    """Where fetched files are kept."""
    # A `.env` file leaves `~` as it is, and pooch expands it.
    chosen = os.path.expanduser(os.environ.get("WORDVEC_CACHE", ""))
    return chosen or str(import_extra("pooch", "download").os_cache("wordvec"))


def fetch(address: str, sha256: str, name: str | None = None) -> str:
    """The cached copy's path. By default it is named by content, so that a mirror finds it too."""
    pooch = import_extra("pooch", "download")
    cache = cache_folder()
    name, bar = name or sha256, sys.stderr is not None and sys.stderr.isatty()
    try:
        return str(pooch.retrieve(address, f"sha256:{sha256}", name, cache, progressbar=bar))
    except OSError as error:
        fix = f"Without a network, save that file as {os.path.join(cache, name)}"
        raise FileError(error.errno, f"cannot fetch {address}: {error}. {fix}", address) from error
    except ValueError as error:
        raise DataError(f"{address}: {error}") from error
