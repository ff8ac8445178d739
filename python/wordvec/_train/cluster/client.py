"""The client's side of a fit: dividing the text, the tasks of a round, and losing a worker."""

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
from wordvec._base.errors import (
    ClusterError,
    DataError,
    InputTypeError,
    SettingError,
    import_extra,
    show,
    warn,
)
from wordvec._base.files import file_errors, write_file
from wordvec._corpus.corpus import Corpus, files_of

from . import worker as _worker
from .tasks import Tasks, WorkerLostError

T = TypeVar("T")
_MOST_LOSSES_IN_A_ROUND = 5
# How long a fit that has lost its last worker waits for another.
_REPLACEMENT_SECONDS = 120
_PARTS_FILE = "cluster.parts"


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
        if (replicas := options["replicas"]) is not None:
            if not isinstance(replicas, int | np.integer) or replicas < 1:
                raise SettingError(f"replicas must be a whole number from 1, not {show(replicas)}")
            self._most_parts = min(self._most_parts, int(replicas))
        self._replicas: int | None = replicas
        for name in ("init", "freeze", "deterministic"):
            if options[name] not in (None, False):
                raise SettingError(f"{name} cannot run on a cluster: leave out {name} or client")
        corpus: Corpus = files_of(source)
        # A Windows client must leave a Linux worker's path as it is.
        self._paths = [
            p if p == "-" or p.startswith("/") else os.path.abspath(p) for p in corpus._paths or []
        ]
        settings = trainer.settings()
        how = corpus._options, options["threads"], options["memory"]
        self._tasks = Tasks(client, _worker.Fit(uuid.uuid4().hex, client.id, model, settings, *how))
        self._checkpoint = options["checkpoint"]
        self._resumed_parts = self._parts_of_checkpoint()
        self._pieces: list[str] = []
        self._census = b""
        self._owners: dict[int, str] = {}
        # What the workers must finish before the next round; None if they lack the model.
        self._settling: list[Any] | None = None
        self._is_prepared = False
        self._losses = 0
        self.checksum = 0

    def prepare(self) -> tuple[bytes, int, Callable[..., Any]]:
        """Have the text read and counted. The result is for the core's `lead`."""
        while not self._is_prepared:
            self._surviving(self._prepare)
        return self._census, len(self._pieces), self.train

    def train(
        self,
        epoch: int,
        steps: Sequence[int],
        part: int | None,
        size: int,
        state: NDArray[np.float32] | None,
    ) -> Any:
        """A round's tallies and merged changes, or None to be called again with the state.

        If `part` is given, only that part trains.
        """
        if self._settling is None and state is None:
            return None
        self.prepare()
        if state is not None:
            self._tasks.require_memory(size)
        return self._surviving(lambda: self._train(epoch, steps, part, state))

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
        if not self._census:
            if self._has_too_many_parts(census):
                self._pieces = []
                return
            self._census = found
            self._warn_of_idle_workers(len(members))
        elif found != self._census:
            raise DataError("the files have changed during the run")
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
        self._tasks.wait([self._tasks.submit(worker, _worker.forget_text) for worker in members])
        wanted = self._resumed_parts or min(len(members), self._most_parts)
        self._note_parts(wanted)
        dividing = self._tasks.submit(members[0], _worker.divide, self._paths, wanted)
        (self._pieces,) = self._tasks.gather([dividing])
        self._owners = {}

    def _note_parts(self, parts: int) -> None:
        """Keep the number of parts beside a checkpoint that is yet to be written."""
        if not isinstance(self._checkpoint, str | os.PathLike):
            return
        with file_errors("keep checkpoints in"):
            if Path(self._checkpoint, "checkpoint.state").exists():
                return
            Path(self._checkpoint).mkdir(parents=True, exist_ok=True)
        write_file(Path(self._checkpoint, _PARTS_FILE), b"%d" % parts)

    def _parts_of_checkpoint(self) -> int | None:
        """The parts that the checkpoint's run began with, so that any cluster resumes it."""
        if not isinstance(self._checkpoint, str | os.PathLike):
            return None
        note = Path(self._checkpoint, _PARTS_FILE)
        with file_errors("keep checkpoints in"):
            if not (note.with_name("checkpoint.state").exists() and note.exists()):
                return None
            kept = note.read_bytes()
        return int(kept) if kept.isdigit() and len(kept) < 6 else None

    def _has_too_many_parts(self, census: Any) -> bool:
        """Lower the most parts to what the run bears, which is known once the text is counted."""
        if self._replicas or self._resumed_parts:
            return False
        asking = self._tasks.submit(self._tasks.workers[0], _worker.bearable_parts, census)
        self._most_parts = min(self._most_parts, *self._tasks.gather([asking]))
        return len(self._pieces) > self._most_parts

    def _warn_of_idle_workers(self, workers: int) -> None:
        used = len(self._pieces)
        if self._resumed_parts:
            cause = "the run began with that many"
        elif used < self._most_parts:
            cause = "only plain text is cut, at line ends. Give at least a file for each worker"
        else:
            cause = "more would learn less from this run"
        if used < min(workers, self._replicas or workers):
            warn(f"only {used} of {workers} workers train: {cause}")

    def _train(
        self, epoch: int, steps: Sequence[int], part: int | None, state: NDArray[np.float32] | None
    ) -> Any:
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
            own = [index for index in own if part in (None, index)]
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
