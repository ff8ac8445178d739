"""A cluster fit that loses a worker. Workers share this process, so that they start quickly."""

from contextlib import contextmanager

import numpy as np
import pytest
from distributed import Client, LocalCluster

import wordvec as wv
from wordvec._train.cluster import tasks as _tasks
from wordvec._train.cluster import worker as _worker

SKIPGRAM = wv.SkipGram(dim=8, min_count=1, sample=0, epochs=2)
GLOVE = wv.GloVe(dim=8, epochs=2)

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@contextmanager
def cluster(workers):
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, processes=False, **loopback) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def text(corpus_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("halves")
    for name in "ab":
        (folder / name).write_text(corpus_file.read_text())
    return folder


@pytest.fixture
def before(monkeypatch):
    """Has something happen just before the client first takes a step, or sends a task."""
    monkeypatch.setattr(_tasks, "_POLL_SECONDS", 0.05)

    def before(step, event):
        method = "submit" if callable(step) else step
        original, events = getattr(_tasks.Tasks, method), [event]

        def patched(tasks, *arguments):
            if events and (method == step or arguments[1] is step):
                events.pop()()
            return original(tasks, *arguments)

        monkeypatch.setattr(_tasks.Tasks, method, patched)

    return before


def close(client, place):
    worker = sorted(client.cluster.workers.values(), key=lambda worker: worker.address)[place]
    client.sync(worker.close)


def test_any_client_and_workers_in_one_process_give_the_usual_model(text):
    with cluster(2) as client:
        v = SKIPGRAM.fit(text, client=client, replicas=2)
    local = SKIPGRAM.fit(text, replicas=2, deterministic=True)
    assert v.history[-1].loss == pytest.approx(local.history[-1].loss, rel=0.02)
    assert np.linalg.norm(v.matrix) == pytest.approx(np.linalg.norm(local.matrix), rel=0.1)


@pytest.mark.filterwarnings("ignore:only . of")
@pytest.mark.parametrize(
    ("trainer", "step", "place"),
    [
        (SKIPGRAM, "begin", 0),
        (SKIPGRAM, _worker.sum_censuses, 1),
        (SKIPGRAM, "require_memory", 0),
        (SKIPGRAM, _worker.load, 0),
        (SKIPGRAM, _worker.merge, 1),
        (GLOVE, _worker.prepare_cells, 0),
    ],
)
def test_a_fit_survives_a_loss(trainer, step, place, text, before):
    with cluster(2) as client:
        before(step, lambda: close(client, place))
        with pytest.warns(wv.WordvecWarning, match="worker was lost"):
            v = trainer.fit(text, client=client, replicas=2)
    assert [epoch.tokens for epoch in v.history] == [40_000] * 2
    assert v.history[1].loss < v.history[0].loss


def test_the_only_worker_is_waited_for(text, before):
    def replace():
        close(client, 0)
        client.loop.add_callback(client.loop.call_later, 0.5, client.cluster.scale, 2)

    with cluster(1) as client:
        expected = SKIPGRAM.fit(text, client=client)
        before(_worker.merge, replace)
        with pytest.warns(wv.WordvecWarning, match="worker was lost"):
            v = SKIPGRAM.fit(text, client=client)
    assert np.array_equal(v.matrix, expected.matrix)
