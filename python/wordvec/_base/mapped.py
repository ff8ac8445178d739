"""Models that map a file reach worker processes as its name, and not as a copy."""

import os
from collections.abc import Callable
from functools import partial
from multiprocessing.reduction import ForkingPickler
from typing import Any, NoReturn, TypeVar
from weakref import WeakKeyDictionary

from wordvec import _native

from .errors import DataError, FileError
from .types import StrPath

Model = TypeVar("Model")
# The path and checksum of the file behind each such model.
_FILES: WeakKeyDictionary[Any, tuple[str, int]] = WeakKeyDictionary()


def load_mapped(path: StrPath, load: Callable[[StrPath], Model]) -> Model:
    """Load a model as it is stored, and remember its file."""
    checksum = _native.file_checksum(path)
    model = load(path)
    # Asked twice, since the file may be swapped while it is opened.
    if checksum is not None and checksum == _native.file_checksum(path):
        _FILES[model] = os.path.realpath(path), checksum
    return model


def send_by_name(kind: type[Model], load: Callable[[str], Model]) -> None:
    """Have workers get models of this kind from `load`, while their file still holds them."""
    ForkingPickler.register(kind, partial(_reduce, load))


def _reduce(load: Callable[[str], object], model: Any) -> Any:
    file = _FILES.get(model)
    if file and _native.file_checksum(file[0]) == file[1]:
        return _map_again, (type(model), load, *file)
    return model.__reduce__()


def _map_again(kind: type, load: Callable[[str], object], path: str, checksum: int) -> object:
    try:
        if _FILES.get(model := load(path)) == (path, checksum):
            return model
    except (DataError, FileError):
        pass

    # It fails when it is used: an error while unpickling would leave a `Pool` waiting for ever.
    def fail(_model: object, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise DataError(
            f"{path} was replaced or removed while its model was on its way to this process: "
            "send it again"
        )

    return object.__new__(type(kind.__name__, (kind,), {"__getattr__": fail}))
