"""Tasks that are pinned to workers, and the checks that those workers can do them."""

import asyncio
import concurrent.futures
import pkgutil
import time
import uuid
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from operator import getitem
from typing import Any

from wordvec import _native
from wordvec._base.errors import ClusterError, Error, import_extra

from . import worker as _worker

_POLL_SECONDS = 0.5
# Dask pauses a worker at this share of its memory limit; one that stays so would hang the fit.
_USABLE_MEMORY = 0.8
_LONGEST_PAUSE_SECONDS = 120
# A call can meet a dead worker a moment before the scheduler learns of its death.
_NOTICE_SECONDS = 5
# The state of the last merge, the replica, and the state or changes on their way.
_COPIES = 4


class WorkerLostError(Exception):
    """A worker that this attempt uses has left the cluster."""


class Tasks:
    """One fit's use of a Dask client.

    Each task is pinned to its worker, so Dask never replays one: the client, which has the model,
    starts a new attempt instead.
    """

    def __init__(self, client: Any, fit: _worker.Fit) -> None:
        self.client, self.fit, self.attempt = client, fit, 0
        self.workers: list[str] = []
        self._distributed = import_extra("distributed", "dask")
        self._last_unpaused = time.monotonic()

    def members(self) -> dict[str, Any]:
        """The cluster's workers now, by address."""
        # `scheduler_info` may answer from a cache that holds only the first few.
        workers = self.client.sync(self.client.scheduler.identity, n_workers=-1)["workers"]
        return {a: info for a, info in workers.items() if info["status"] in ("running", "paused")}

    def begin(self, workers: list[str]) -> None:
        """Start an attempt on these workers."""
        self.workers = workers
        self.attempt += 1
        # A function of the standard library, since the other side may be unable to import ours.
        probe = pkgutil.resolve_name, "wordvec:__version__"
        versions = self._run(*probe, on_error="return")
        try:
            versions["the scheduler"] = self.client.run_on_scheduler(*probe)
        except ImportError as error:
            versions["the scheduler"] = error
        for place, version in versions.items():
            if isinstance(version, OSError):
                raise version
            if version != _native.VERSION:
                has = (
                    f"wordvec {version}" if isinstance(version, str) else f"no wordvec ({version})"
                )
                raise ClusterError(f"{place} has {has}: install wordvec {_native.VERSION} there")
        clients = self.client.run_on_scheduler(_clients)
        self._run(_worker.enrol, self.fit, self.attempt, clients)

    def require_memory(self, model_bytes: int) -> None:
        """Refuse a model that would make Dask pause or kill a worker."""
        members = self.members()
        for worker in self.workers:
            info = members.get(worker, {})
            need = (
                _COPIES * model_bytes + info.get("metrics", {}).get("memory", 0)
            ) / _USABLE_MEMORY
            if 0 < (limit := info.get("memory_limit") or 0) < need:
                raise ClusterError(
                    f"{worker} has a memory limit of {limit / 1e6:,.0f} MB, but a model of "
                    f"{model_bytes / 1e6:,.0f} MB needs about {need / 1e6:,.0f} MB: raise the "
                    "limit, run one worker a machine, or lower dim or max_vocab"
                )

    def submit(self, worker: str, task: Callable[..., Any], *arguments: Any) -> Any:
        """The future of one of `_worker`'s tasks."""
        call = _worker.perform, self.fit.name, self.attempt, task, *arguments
        return self.client.submit(*call, key=_key(task.__name__), workers=[worker])

    def split(self, worker: str, future: Any, count: int) -> list[Any]:
        """A future for each item of a list, so that each can travel alone."""
        keys = [_key("item") for _ in range(count)]
        return list(
            self.client.map(getitem, [future] * count, range(count), key=keys, workers=[worker])
        )

    def scatter(self, value: Any) -> Any:
        """The future of a value that is sent to the first worker."""
        # Dask gives up on a paused worker after `timeout`; `_check_workers` must speak first.
        options = {"hash": False, "timeout": 2 * _LONGEST_PAUSE_SECONDS, "asynchronous": True}
        return self._finish(self.client.scatter(value, workers=self.workers[:1], **options))

    def wait(self, futures: Sequence[Any]) -> None:
        """Return when all are done, or raise the first failure. Ctrl-C gets through."""
        # Not `distributed.wait`, which works through the default client instead of ours.
        self._last_unpaused = time.monotonic()
        while unfinished := [future for future in futures if future.status != "finished"]:
            failed = [future for future in unfinished if future.status in ("error", "cancelled")]
            if failed:
                _raise_failure(failed[0])
            try:
                unfinished[0].exception(_POLL_SECONDS)
            except TimeoutError:
                self._check_workers()

    def gather(self, futures: Sequence[Any]) -> list[Any]:
        """The results. Unlike Dask's own call, this does not wait for ever for a lost one."""
        self.wait(futures)
        # Elsewhere the client may have no route to the workers, and Dask's own setting decides.
        direct = all("//127.0.0.1:" in worker for worker in self.workers) or None
        fetching = self.client.gather(list(futures), direct=direct, asynchronous=True)
        return list(self._finish(fetching))

    def end(self) -> None:
        """Stop the workers' threads, and free their memory."""
        if self.workers and self.client.status == "running":
            with suppress(OSError):
                self.client.run(_worker.release, self.fit.name, on_error="ignore")

    @contextmanager
    def noticing_losses(self) -> Iterator[None]:
        """Raise `WorkerLostError` in place of any failure that a worker's death explains."""
        signs = _worker.StoppedError, self._distributed.KilledWorker
        try:
            yield
        except (*signs, concurrent.futures.CancelledError) as error:
            # These also tell of a worker that is already back at its old address.
            raise WorkerLostError from error
        except (Error, WorkerLostError):
            raise
        except Exception:
            # Dask has no one error for this: a closed connection, a `KeyError`, a timeout.
            deadline = time.monotonic() + _NOTICE_SECONDS
            while time.monotonic() < deadline:
                self._check_workers()
                time.sleep(_POLL_SECONDS / 10)
            raise

    def _run(self, function: Callable[..., Any], *arguments: Any, on_error: str = "raise") -> Any:
        """Call a function on each worker of this attempt, outside Dask's tasks."""

        async def call() -> Any:
            # `Client.run` takes no `asynchronous`: it can be awaited only on the client's loop.
            return await self.client.run(
                function, *arguments, workers=self.workers, on_error=on_error
            )

        return self._finish(call())

    def _finish(self, call: Coroutine[Any, Any, Any]) -> Any:
        """The result of one of Dask's calls, which is given up as soon as a worker is lost."""
        self._last_unpaused = time.monotonic()
        running = asyncio.run_coroutine_threadsafe(call, self.client.loop.asyncio_loop)
        try:
            while not concurrent.futures.wait([running], _POLL_SECONDS).done:
                self._check_workers()
            return running.result()
        finally:
            running.cancel()

    def _check_workers(self) -> None:
        """Raise if a worker of this attempt has left, or stays paused."""
        members = self.members()
        if not members.keys() >= set(self.workers):
            raise WorkerLostError
        paused = [worker for worker in self.workers if members[worker]["status"] == "paused"]
        if not paused:
            self._last_unpaused = time.monotonic()
        elif time.monotonic() - self._last_unpaused > _LONGEST_PAUSE_SECONDS:
            raise ClusterError(f"Dask has paused {paused[0]} for lack of memory: raise its limit")


def _raise_failure(future: Any) -> None:
    try:
        future.result()
    except Error as error:
        error.add_note("This happened on a worker of the cluster; each must see the same files.")
        raise


def _key(name: str) -> str:
    return f"wordvec_{name}-{uuid.uuid4().hex}"


def _clients(dask_scheduler: Any) -> list[str]:
    return list(dask_scheduler.clients)
