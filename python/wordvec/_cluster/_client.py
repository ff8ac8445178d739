"""The client's side of a fit: dividing the text, the tasks of a round, and losing a worker."""

import json
import os
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordvec import _native
from wordvec._corpus import Corpus, files_of
from wordvec._errors import (
    ClusterError,
    DataError,
    InputTypeError,
    SettingError,
    import_extra,
    show,
    warn,
)
from wordvec._interop.files import file_errors, write_file

from . import _worker
from ._tasks import Tasks, WorkerLostError

T = TypeVar("T")
_MOST_LOSSES_IN_A_ROUND = 5
# How long a fit that has lost its last worker waits for another.
_REPLACEMENT_SECONDS = 120


class Cluster:
    """The workers of one fit. The core's run loop calls `train` for each round."""

    def __init__(
        self,
        client: Any,
        trainer: _native.Trainer,
        model: str,
        source: Any,
        options: dict[str, Any],
    ) -> None:
        if (
            not isinstance(client, import_extra("distributed", "dask").Client)
            or client.asynchronous
        ):
            raise InputTypeError(
                f"client must be a synchronous distributed.Client, not {show(client)}"
            )
        self._most_parts, self._is_counted = _native.plan_cluster(trainer)
        for name in ("init", "freeze", "deterministic"):
            if options[name] not in (None, False):
                raise SettingError(f"{name} cannot run on a cluster: leave out {name} or client")
        corpus: Corpus = files_of(source)
        # A Windows client must leave a Linux worker's path as it is.
        self._paths = [
            p if p == "-" or p.startswith("/") else os.path.abspath(p) for p in corpus._paths or []
        ]
        settings = json.dumps(trainer.settings())
        how = corpus._recipe, options["threads"], options["memory"]
        self._tasks = Tasks(client, _worker.Fit(uuid.uuid4().hex, client.id, model, settings, *how))
        self._checkpoint = options["checkpoint"]
        self._pieces: list[str] = []
        self._census = b""
        self._owners: dict[int, str] = {}
        # What the workers must finish before the next round; None if they lack the model.
        self._settling: list[Any] | None = None
        self._is_prepared = False
        self._losses = 0
        self.checksum = 0

    def prepare(self) -> tuple[bytes, int, Callable[..., Any]]:
        """Have the text read and counted. The result is a source for the core's `fit`."""
        while not self._is_prepared:
            self._surviving(self._prepare)
        return self._census, len(self._pieces), self.train

    def train(
        self, epoch: int, steps: Sequence[int], size: int, state: NDArray[np.float32] | None
    ) -> Any:
        """A round's tallies and merged changes, or None to be called again with the state."""
        if self._settling is None and state is None:
            return None
        self.prepare()
        if state is not None:
            self._tasks.require_memory(size)
        return self._surviving(lambda: self._train(epoch, steps, state))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_details: object) -> None:
        try:
            # Stopping the last round's tasks would leave errors in the workers' logs.
            with suppress(WorkerLostError, OSError), self._tasks.noticing_losses():
                self._tasks.wait([] if failure else self._settling or [])
        finally:
            self._settling = None
            self._tasks.end()

    def _surviving(self, work: Callable[[], T]) -> T | None:
        """The result of `work`, or None if a worker was lost and all must be prepared again."""
        with suppress(WorkerLostError), self._tasks.noticing_losses():
            return work()
        self._is_prepared = False
        self._settling = None
        self._losses += 1
        if self._losses >= _MOST_LOSSES_IN_A_ROUND:
            raise ClusterError("workers keep dying, most likely for lack of memory: see their logs")
        warn("a worker was lost: its text goes to another, and the round starts again")
        return None

    def _members(self) -> list[str]:
        """The workers. If the only one was lost, its nanny or job queue may yet replace it."""
        deadline = time.monotonic() + (_REPLACEMENT_SECONDS if self._losses else 0)
        while not (members := self._tasks.members()):
            if time.monotonic() >= deadline:
                raise ClusterError(
                    "the cluster has no worker: start one, or call client.wait_for_workers"
                )
            time.sleep(0.1)
        return sorted(members)

    def _prepare(self) -> None:
        tasks = self._tasks
        members = self._members()
        if not self._pieces:
            tasks.begin(members)
            self._divide(members)
        count = len(self._pieces)
        self._owners = {index: owner for index, owner in self._owners.items() if owner in members}
        for index in (index for index in range(count) if index not in self._owners):
            self._owners[index] = min(members, key=list(self._owners.values()).count)
        tasks.begin(sorted(set(self._owners.values())))
        owners = sorted(self._owners.items())
        counted = [
            tasks.submit(owner, _worker.read, index, self._pieces[index]) for index, owner in owners
        ]
        tasks.wait(counted)
        census = tasks.submit(tasks.workers[0], _worker.sum_censuses, counted)
        (found,) = tasks.gather([census])
        if found != (self._census or found):
            raise DataError("the files have changed during the run")
        self._census = found
        if self._is_counted:
            dealt = [
                tasks.split(
                    owner, tasks.submit(owner, _worker.count_cells, census, index, count), count
                )
                for index, owner in owners
            ]
            ready = [
                tasks.submit(
                    owner, _worker.prepare_cells, census, index, [lists[index] for lists in dealt]
                )
                for index, owner in owners
            ]
        else:
            ready = [
                tasks.submit(owner, _worker.prepare_text, census, index, count)
                for index, owner in owners
            ]
        self.checksum = sum(tasks.gather(ready)) % 2**64
        self._is_prepared = True

    def _divide(self, members: list[str]) -> None:
        wanted = self._remembered(min(len(members), self._most_parts))
        dividing = self._tasks.submit(members[0], _worker.divide, self._paths, wanted)
        (self._pieces,) = self._tasks.gather([dividing])
        if len(self._pieces) < len(members):
            warn(
                f"only {len(self._pieces)} of {len(members)} workers have text. Only plain text is "
                "cut, at line ends: give at least a file for each worker. GloVe uses up to 32, and "
                "a resumed run as many as it began with"
            )

    def _remembered(self, parts: int) -> int:
        """The parts that the checkpoint's run began with, so that any cluster resumes it."""
        if not isinstance(self._checkpoint, str | os.PathLike):
            return parts
        note = Path(self._checkpoint, "cluster.parts")
        with file_errors("keep checkpoints in"):
            if note.with_name("checkpoint.state").exists():
                kept = note.read_bytes() if note.exists() else b""
                return int(kept) if kept.isdigit() and 0 < len(kept) < 6 and int(kept) else parts
            note.parent.mkdir(parents=True, exist_ok=True)
        write_file(note, b"%d" % parts)
        return parts

    def _train(self, epoch: int, steps: Sequence[int], state: NDArray[np.float32] | None) -> Any:
        tasks = self._tasks
        workers = tasks.workers
        if state is not None:
            sent = tasks.scatter(state)
            self._settling = [tasks.submit(worker, _worker.load, sent) for worker in workers]
            del sent
        tasks.wait(self._settling or [])
        self._settling = []
        dealt = []
        for worker in workers:
            own = [index for index, owner in sorted(self._owners.items()) if owner == worker]
            trained = tasks.submit(worker, _worker.train, own, epoch, steps, len(workers))
            dealt.append(tasks.split(worker, trained, len(workers) + 1))
        *stripes, tallies = map(list, zip(*dealt, strict=True))
        merged = [
            tasks.submit(w, _worker.merge, lists) for w, lists in zip(workers, stripes, strict=True)
        ]
        del trained, dealt, stripes
        self._settling = [tasks.submit(worker, _worker.apply, merged) for worker in workers]
        results = tasks.gather(tallies + merged)
        self._losses = 0
        return results[: len(workers)], _worker.aligned(results[len(workers) :])
