"""What a Dask worker holds between the tasks of one fit, and those tasks."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wordvec import _native
from wordvec._base.errors import Error, import_extra
from wordvec._corpus.reading import reading

Changes: TypeAlias = NDArray[np.uint16]
Tally: TypeAlias = tuple[float, int, int]


@dataclass(frozen=True)
class Fit:
    """One call of `fit`, as it is sent to each worker."""

    name: str
    client: str
    model: str
    settings: dict[str, Any]
    options: dict[str, Any]
    threads: int | None
    memory: int | str | None


@dataclass
class Holdings:
    """A worker's text and replica. They stay out of Dask's store, which would spill them."""

    fit: Fit
    threads: int
    # It rises when a worker is lost, which stops all that was begun before.
    attempt: int = 0
    corpora: dict[int, _native.Corpus] = field(default_factory=dict)
    parts: dict[int, _native.Part] = field(default_factory=dict)
    replica: _native.Replica | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def trainer(self) -> _native.Trainer:
        return _native.Trainer(self.fit.model, self.fit.settings)


class StoppedError(Error):
    """A task belongs to a fit or an attempt that has ended."""


# By fit and worker, since workers may share a process (`processes=False`).
_HELD: dict[tuple[str, str], Holdings] = {}


def enrol(fit: Fit, attempt: int, clients: Sequence[str], dask_worker: Any) -> None:
    """Begin an attempt, and drop what clients that were killed have left here."""
    for name in [name for (name, _), held in list(_HELD.items()) if held.fit.client not in clients]:
        release(name)
    threads = fit.threads or dask_worker.state.nthreads
    _HELD.setdefault((fit.name, dask_worker.id), Holdings(fit, threads)).attempt = attempt


def release(name: str) -> None:
    """End a fit here; its threads stop at once."""
    for key in list(_HELD):
        if key[0] == name and (held := _HELD.pop(key, None)):
            held.attempt = -1


def perform(name: str, attempt: int, task: Callable[..., Any], *arguments: Any) -> Any:
    """Run one of the tasks below, alone, unless or until its attempt ends."""
    held = _HELD.get((name, import_extra("distributed", "dask").get_worker().id))

    def check(*_progress: object) -> Holdings:
        if held is None or held.attempt != attempt:
            raise StoppedError
        return held

    with check().lock, _native.Run(check().threads, check().fit.memory, check):
        return task(check(), *arguments)


def aligned(arrays: Iterable[NDArray[Any]]) -> list[NDArray[Any]]:
    return [np.require(array, requirements=["ALIGNED", "C_CONTIGUOUS"]) for array in arrays]


def divide(held: Holdings, paths: list[str], parts: int) -> list[str]:
    return _native.divide(paths, reading(held.fit.options), parts)


def read(held: Holdings, index: int, pieces: str) -> bytes:
    if index not in held.corpora:
        held.corpora[index] = reading(held.fit.options).pieces(pieces)
    return _native.census(held.corpora[index])


def sum_censuses(held: Holdings, parts: list[bytes]) -> bytes:
    return _native.sum_censuses(parts, held.trainer)


def bearable_parts(held: Holdings, census: bytes) -> int:
    return _native.bearable_parts(held.trainer, census)


def forget_text(held: Holdings) -> None:
    held.corpora.clear()


def prepare_text(held: Holdings, census: bytes, index: int, parts: int) -> int:
    corpus = held.corpora[index]
    held.parts[index] = _native.Part.of_text(held.trainer, census, corpus, (index, parts))
    return held.parts[index].checksum


def count_cells(held: Holdings, census: bytes, index: int, parts: int) -> list[Any]:
    return _native.count_cells(held.trainer, census, held.corpora[index], parts)


def prepare_cells(held: Holdings, census: bytes, index: int, lists: list[Any]) -> int:
    place = index, len(lists)
    held.parts[index] = _native.Part.of_cells(held.trainer, census, aligned(lists), place)
    return held.parts[index].checksum


def load(held: Holdings, state: NDArray[np.float32]) -> None:
    held.replica = None  # So that the old one is gone before the new one takes its memory.
    held.replica = _native.Replica(next(iter(held.parts.values())), aligned([state])[0])


def train(
    held: Holdings, own: list[int], epoch: int, steps: Sequence[int], stripes: int
) -> list[Any]:
    """The changes to each stripe, and then the tally."""
    assert held.replica is not None
    parts = [held.parts[index] for index in own]
    tally, changes = held.replica.train(parts, epoch, steps, stripes)
    return [*changes, tally]


def merge(_held: Holdings, lists: list[Changes]) -> Changes:
    return _native.merge_changes(aligned(lists))


def apply(held: Holdings, merged: list[Changes]) -> None:
    assert held.replica is not None
    held.replica.apply(aligned(merged))
