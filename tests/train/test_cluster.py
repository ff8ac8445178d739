"""Training on a real Dask cluster of worker processes, all on loopback."""

import gzip
import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import dask
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import wordvec as wv
from wordvec._cli import main
from wordvec._train.cluster import Cluster
from wordvec._train.cluster import worker as _worker

SETTINGS = {"dim": 16, "min_count": 1, "sample": 0, "epochs": 3}
TOKENS = 200_000


@contextmanager
def cluster(workers, **options):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        # On a busy machine, a killed worker takes a while to come back.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "300s"}),
        LocalCluster(n_workers=workers, threads_per_worker=1, **loopback, **options) as local,
        Client(local) as client,
    ):
        yield client


posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture(scope="module")
def client():
    with cluster(3) as client:
        yield client


@pytest.fixture(scope="module")
def text(topics, tmp_path_factory):
    rng, path = random.Random(1), tmp_path_factory.mktemp("cluster") / "topics.txt"
    lines = (" ".join(rng.choices(rng.choice(topics), k=10)) for _ in range(TOKENS // 10))
    path.write_text("\n".join(lines))
    return path


def on(client):
    """So short a run would take one worker."""
    return {"client": client, "replicas": 3}


def knows_topics(v):
    return all(near[:6] == word[:6] for word in v for near, _ in v.similar(word, 10))


def held_fits():
    return len(_worker._HELD)


@pytest.mark.parametrize(
    "trainer",
    [
        wv.SkipGram(**SETTINGS),
        wv.CBOW(**SETTINGS, loss="hierarchical"),
        wv.FastText(**SETTINGS),
        wv.GloVe(dim=16, epochs=8),
    ],
    ids=lambda trainer: type(trainer).__name__,
)
def test_a_cluster_gives_what_one_machine_does(trainer, client, text):
    seen = []
    v, local = trainer.fit(text, **on(client), on_epoch=seen.append), trainer.fit(text)
    assert (v.words, list(v.counts), v.settings) == (
        local.words,
        list(local.counts),
        local.settings,
    )
    assert [epoch.tokens for epoch in seen] == [TOKENS] * trainer.epochs
    assert v.history[-1].loss == pytest.approx(local.history[-1].loss, rel=0.05, abs=0.01)
    assert knows_topics(v)
    assert set(client.run(held_fits).values()) == {0}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_any_files_give_exactly_the_local_counts(client, text, ending, tmp_path):
    (tmp_path / "a.txt").write_text("\ufeff" + text.read_text(), "utf-8", newline=ending)
    (tmp_path / "b.gz").write_bytes(gzip.compress(b"rare words here\n" * 5))
    (tmp_path / "c.txt").write_text("")
    (tmp_path / "d.txt").write_text(" \n" * 2_000_000 * (ending == "\n"))
    options = dict.fromkeys(
        ["init", "freeze", "deterministic", "threads", "memory", "checkpoint"]
    ) | {"replicas": 3}
    with Cluster(client, wv.GloVe()._core, "glove", tmp_path, options) as workers:
        assert workers.prepare()[1] == 3
    cells = wv.cooccurrence(tmp_path).to_scipy().tocoo()
    places = cells.row.astype(np.uint64) << np.uint64(32) | cells.col.astype(np.uint64)
    assert workers.checksum == (places * cells.data.view(np.uint32)).sum()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_tables_go_whole_to_the_workers(client, text, suffix, tmp_path):
    frame = pd.DataFrame({"body": text.read_text().upper().splitlines()})
    for part in range(3):
        getattr(frame[part::3], f"to_{suffix}")(tmp_path / f"{part}.{suffix}")
    corpus = wv.Corpus(tmp_path, column="body", tokenizer="words")
    v = wv.SkipGram(**SETTINGS).fit(corpus, **on(client))
    assert (v.counts.sum(), v.tokenize("Animal1!")) == (TOKENS, ["animal1"])


def test_idle_workers_get_a_warning(client, text, tmp_path):
    (tmp_path / "one.gz").write_bytes(gzip.compress(text.read_bytes()))
    with pytest.warns(wv.WordvecWarning, match="only 1 of 3 workers"):
        assert knows_topics(wv.SkipGram(**SETTINGS).fit(tmp_path, **on(client)))


@pytest.mark.parametrize("trainer", [wv.CBOW(**SETTINGS), wv.FastText(**SETTINGS)], ids=["c", "f"])
def test_a_short_run_takes_one_worker_and_learns_what_one_thread_does(
    trainer, client, text, tmp_path
):
    with pytest.warns(wv.WordvecWarning, match="only 1 of 3 workers train: more would learn less"):
        trainer.fit(text, client=client, checkpoint=tmp_path, on_epoch=wv.EpochEnd.stop)
    with pytest.warns(wv.WordvecWarning, match="the run began with that many"):
        v = trainer.fit(text, client=client, checkpoint=tmp_path)
    alone = trainer.fit(text, threads=1).history
    assert [e.loss for e in v.history] == pytest.approx([e.loss for e in alone], rel=1e-3)


def die_in_a_round(number):
    """Make this worker kill itself once it has trained that round, before the merge."""
    perform, rounds = _worker.perform, iter(range(1, 10_000))

    def deadly(name, attempt, task, *arguments):
        result = perform(name, attempt, task, *arguments)
        if task is _worker.train and next(rounds) == number:
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    _worker.perform = deadly


@pytest.mark.parametrize("trainer", [wv.SkipGram(**SETTINGS), wv.GloVe(dim=16, epochs=8)], ids=str)
@posix
def test_a_killed_worker_costs_one_round(trainer, client, text):
    client.wait_for_workers(3, timeout=120)
    expected = trainer.fit(text, **on(client)).history
    client.run(die_in_a_round, 5, workers=[min(client.nthreads())])
    with pytest.warns(wv.WordvecWarning, match="worker was lost") as caught:
        v = trainer.fit(text, **on(client))
    client.wait_for_workers(3, timeout=120)
    assert (len(caught), [epoch.tokens for epoch in v.history]) == (1, [TOKENS] * trainer.epochs)
    assert [epoch.loss for epoch in v.history] == pytest.approx(
        [e.loss for e in expected], rel=0.05
    )
    assert knows_topics(v)


def test_a_killed_client_resumes_to_the_same_bits(client, text, tmp_path):
    script = f"""
import os, wordvec as wv
from distributed import Client
die = lambda epoch: os.kill(os.getpid(), 9)
client = Client({client.scheduler.address!r})
trainer = wv.SkipGram(**{SETTINGS})
trainer.fit({str(text)!r}, client=client, replicas=3, checkpoint={str(tmp_path)!r}, on_epoch=die)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == -9
    trainer, seen = wv.SkipGram(**SETTINGS), []
    resumed = trainer.fit(text, **on(client), checkpoint=tmp_path, on_epoch=seen.append)
    assert [epoch.number for epoch in seen] == [2, 3]
    assert np.array_equal(resumed.matrix, trainer.fit(text, **on(client)).matrix)
    assert set(client.run(held_fits).values()) == {0}


@posix
def test_ctrl_c_stops_the_workers_threads(client, text):
    def is_training():
        return any(held.replica and held.lock.locked() for held in _worker._HELD.values())

    def interrupt():
        while not all(client.run(is_training).values()):
            time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    threading.Thread(target=interrupt, daemon=True).start()
    # One round of this would take many minutes, and each worker has one thread for tasks.
    endless = wv.SkipGram(dim=5000, negatives=1000, negative_sharing="pair", sample=0)
    with pytest.raises(KeyboardInterrupt):
        endless.fit(text, **on(client), round_tokens=TOKENS)
    for worker in client.nthreads():
        assert client.submit(held_fits, workers=[worker], pure=False).result(timeout=20) == 0


def test_the_command_takes_a_scheduler(client, text, tmp_path):
    arguments = [str(text), "-o", f"{tmp_path}/v.wv", "--scheduler", client.scheduler.address]
    arguments += ["--replicas", "3"]
    assert CliRunner().invoke(main, ["train", *arguments, "--epochs", "2"]).exit_code == 0
    assert wv.load(tmp_path / "v.wv").history[-1].tokens == TOKENS


def test_what_cannot_run_says_so(client, text, sentences, fit):
    def refused(error, message, source=text, trainer=wv.SkipGram, **options):
        with pytest.raises(error, match=message):
            trainer().fit(source, **{"client": client} | options)

    for trainer in (wv.PPMI, wv.LSA, wv.NNLM):
        refused(wv.SettingError, "cannot run on a cluster", trainer=trainer)
    refused(wv.SettingError, "init cannot", init=fit(sentences))
    refused(wv.SettingError, "deterministic cannot", deterministic=True)
    refused(wv.SettingError, "replicas must be", replicas=0)
    refused(wv.SettingError, "phrases cannot", wv.Corpus(text, phrases=True))
    refused(wv.SettingError, "standard input", "-")
    refused(wv.InputTypeError, "reads files", sentences)
    refused(wv.InputTypeError, "distributed.Client", client="tcp://127.0.0.1:1")
    refused(FileNotFoundError, "absent.txt", text.with_name("absent.txt"))


def test_a_worker_without_the_right_wordvec(client, text):
    def pretend(version):
        import wordvec

        wordvec.__version__ = version

    def hide(is_hidden):
        if is_hidden:
            sys.modules["hidden"], sys.modules["wordvec"] = sys.modules["wordvec"], None
        else:
            sys.modules["wordvec"] = sys.modules.pop("hidden")

    one = [min(client.nthreads())]
    cases = (
        (pretend, "0.0.1", wv.__version__, "has wordvec 0.0.1"),
        (hide, True, False, "no wordvec"),
    )
    for change, wrong, right, message in cases:
        client.run(change, wrong, workers=one)
        try:
            with pytest.raises(wv.ClusterError, match=f"{one[0]}.*{message}"):
                wv.SkipGram().fit(text, **on(client))
        finally:
            client.run(change, right, workers=one)


def test_a_cluster_without_workers_or_memory(text, tmp_path):
    (tmp_path / "wide.txt").write_text(" ".join(map(str, range(1000))))
    with cluster(0, memory_limit="700MB") as small:
        with pytest.raises(wv.ClusterError, match="no worker"):
            wv.SkipGram().fit(text, client=small)
        small.cluster.scale(1)
        small.wait_for_workers(1)
        with pytest.raises(wv.ClusterError, match="memory limit of 700 MB"):
            wv.SkipGram(dim=30_000, min_count=1).fit(tmp_path, client=small)
