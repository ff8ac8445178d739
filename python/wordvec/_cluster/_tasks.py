"""Tasks that are pinned to workers, and the checks that those workers can do them."""

import asyncio
import pkgutil
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import getitem
from typing import Any

from wordvec import _native
from wordvec._errors import ClusterError, Error, import_extra

from . import _worker

_POLL_SECONDS = 0.5
# Dask pauses a worker at this share of its memory limit; one that stays so would hang the fit.
_USABLE_MEMORY = 0.8
_LONGEST_PAUSE_SECONDS = 120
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

    def members(self) -> dict[str, Any]:
        """The cluster's workers now, by address."""
        # `scheduler_info` may answer from a cache that holds only the first few.
        workers = self.client.sync(self.client.scheduler.identity, n_workers=-1)["workers"]
        return {a: info for a, info in workers.items() if info["status"] in ("running", "paused")}

    def begin(self, workers: list[str]) -> None:
        """Start an attempt on these workers."""
        self.workers, self.attempt = workers, self.attempt + 1
        # A function of the standard library, since the other side may be unable to import ours.
        probe = pkgutil.resolve_name, "wordvec:__version__"
        versions = self.client.run(*probe, workers=workers, on_error="return")
        try:
            versions["the scheduler"] = self.client.run_on_scheduler(*probe)
        except ImportError as error:
            versions["the scheduler"] = error
        for place, version in versions.items():
            if isinstance(version, OSError):
                raise WorkerLostError
            if version != _native.VERSION:
                has = (
                    f"wordvec {version}" if isinstance(version, str) else f"no wordvec ({version})"
                )
                raise ClusterError(f"{place} has {has}: install wordvec {_native.VERSION} there")
        clients = self.client.run_on_scheduler(_clients)
        self.client.run(_worker.enrol, self.fit, self.attempt, clients, workers=workers)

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

    def wait(self, futures: Sequence[Any]) -> None:
        """Return when all are done, or raise the first failure. Ctrl-C gets through."""
        moving = time.monotonic()
        while True:
            with suppress(TimeoutError, self._distributed.client.FutureCancelledError):
                pending = [future for future in futures if future.status != "finished"]
                self._distributed.wait(pending, _POLL_SECONDS)
            if all(future.status == "finished" for future in futures):
                return
            members = self.members()
            if not members.keys() >= set(self.workers):
                raise WorkerLostError
            for future in futures:
                if future.status in ("error", "cancelled"):
                    self._raise(future)
            if not (paused := [w for w in self.workers if members[w]["status"] == "paused"]):
                moving = time.monotonic()
            elif time.monotonic() - moving > _LONGEST_PAUSE_SECONDS:
                raise ClusterError(
                    f"Dask has paused {paused[0]} for lack of memory: raise its limit"
                )

    def gather(self, futures: Sequence[Any]) -> list[Any]:
        """The results. Unlike Dask's own call, this does not wait for ever for a lost one."""
        self.wait(futures)
        # Elsewhere the client may have no route to the workers, and Dask's own setting decides.
        direct = all("//127.0.0.1:" in worker for worker in self.workers) or None
        fetching = asyncio.run_coroutine_threadsafe(
            self.client.gather(list(futures), direct=direct, asynchronous=True),
            self.client.loop.asyncio_loop,
        )
        try:
            while True:
                with suppress(TimeoutError):
                    return list(fetching.result(_POLL_SECONDS))
                if not self.members().keys() >= set(self.workers):
                    raise WorkerLostError
        finally:
            fetching.cancel()

    def end(self) -> None:
        """Stop the workers' threads, and free their memory."""
        if self.workers and self.client.status == "running":
            with suppress(OSError):
                self.client.run(_worker.release, self.fit.name, on_error="ignore")

    def _raise(self, future: Any) -> None:
        try:
            future.result()
        except (_worker.StoppedError, self._distributed.client.FutureCancelledError):
            # A worker that restarts at its old address has forgotten this fit.
            raise WorkerLostError from None
        except Error as error:
            error.add_note(
                "This happened on a worker of the cluster; each must see the same files."
            )
            raise


def _key(name: str) -> str:
    return f"wordvec_{name}-{uuid.uuid4().hex}"


def _clients(dask_scheduler: Any) -> list[str]:
    return list(dask_scheduler.clients)
