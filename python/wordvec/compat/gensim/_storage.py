"""`save` and `load`: the arrays as a native file, whose settings hold the other attributes."""

import io
import json
import os
from typing import Any, NoReturn

import numpy as np

import wordvec as wv
from wordvec import _native

from . import utils

_PICKLE_START = b"\x80"
_CLASSES: dict[str, type["Stored"]] = {}


def refuse(what: str, instead: str) -> NoReturn:
    """Say what the adapter cannot honour, and the nearest way."""
    raise wv.SettingError(f"wordvec's gensim adapter has no {what}: {instead}")


class Stored:
    """What every saved class shares."""

    # Attributes that are in the native vectors, or are code and so are never saved.
    _apart: tuple[str, ...] = ()

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith(__package__):
            _CLASSES[cls.__name__] = cls

    def _to_native(self) -> wv.Vectors:
        raise NotImplementedError

    def _restore(self, native: wv.Vectors, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def _state(self) -> dict[str, Any]:
        name = next(base.__name__ for base in type(self).__mro__ if base in _CLASSES.values())
        attributes = {key: value for key, value in vars(self).items() if key not in self._apart}
        return {"class": name, "attributes": attributes}

    @classmethod
    def _from(cls, native: wv.Vectors, state: dict[str, Any]) -> Any:
        stored = _CLASSES[state["class"]]
        made = object.__new__(
            cls if issubclass(cls, stored) and cls not in _CLASSES.values() else stored
        )
        vars(made).update(state["attributes"])
        made._restore(native, state)
        return made

    def add_lifecycle_event(self, event_name: str, **event: Any) -> None:
        """Does nothing: no log of events is kept."""

    def save(
        self,
        fname_or_handle: Any,
        separately: object = None,
        sep_limit: object = None,
        ignore: Any = (),
        pickle_protocol: object = None,
    ) -> None:
        """Write one file in wordvec's format, which `wordvec.load` reads too."""
        state = self._state()
        state["attributes"] |= dict.fromkeys(state["attributes"].keys() & ignore)
        native = self._to_native()
        settings = native.settings | {"gensim": json.dumps(state, default=_plain)}
        core = _native.with_settings(native._core, settings)
        if not isinstance(fname_or_handle, str | os.PathLike) or utils._local(fname_or_handle)[1]:
            utils._write(fname_or_handle, [core.to_bytes()])
        else:
            core.save(utils._expanded(fname_or_handle), "native")

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None) -> Any:
        """Read what `save` wrote, into memory. A pickle of gensim's is never opened."""
        with utils.open(fname, "rb") as file:
            content = file.read(
                1 if isinstance(file, io.BufferedReader) and file is not fname else -1
            )
        if content[:1] == _PICKLE_START:
            raise wv.DataError(
                f"{fname} is a pickle, which could run code. Convert it once, with gensim:\n"
                "    import gensim, wordvec\n"
                f"    old = gensim.models.{cls.__name__}.load({str(fname)!r})\n"
                "    wordvec.from_gensim(old).save('converted.wv')"
            )
        native = (
            wv.load(utils._expanded(fname))
            if len(content) <= 1
            else wv.Vectors._from_bytes(content)
        )
        if "gensim" not in native.settings:
            return cls._adopt(native)
        try:
            made = cls._from(native, json.loads(native.settings["gensim"]))
        except (LookupError, TypeError, ValueError) as error:
            raise wv.DataError(f"{fname} is damaged: {error!r}") from error
        if not isinstance(made, cls):
            raise AttributeError(f"{fname} holds {type(made).__name__}: load it with that class")
        return made

    @classmethod
    def _adopt(cls, native: wv.Vectors) -> Any:
        raise wv.DataError(f"this file holds word vectors, and no {cls.__name__}")


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value)
    refuse(f"way to save {value!r:.80}, as loading never runs code", "pickle it, or see ignore=")
