"""The run loop: callbacks, progress, Ctrl-C, threads, processes and spill files."""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import wordvec as wv

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, fork or limits")
linux = pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")


def test_on_epoch_sees_the_history(fit, sentences):
    seen = []
    vectors = fit(sentences, epochs=3, on_epoch=lambda e: seen.append((e.number, e.loss, e.tokens)))
    assert seen == [epoch[:3] for epoch in vectors.history]
    assert [(number, tokens) for number, _, tokens in seen] == [(n, 20_000) for n in (1, 2, 3)]


def test_snapshots_are_copies_and_leave_the_run_alone(fit, sentences):
    snapshots = []
    vectors = fit(sentences, on_epoch=lambda epoch: snapshots.append(epoch.vectors()))
    assert not np.array_equal(snapshots[0].matrix, vectors.matrix)
    assert_array_equal(snapshots[1].matrix, vectors.matrix)
    assert_array_equal(fit(sentences).matrix, vectors.matrix)


def test_vectors_cannot_be_asked_for_after_the_callback(fit, sentences):
    events = []
    fit(sentences, on_epoch=events.append)
    with pytest.raises(wv.Error, match=r"on_epoch|callback"):
        events[0].vectors()


def test_on_epoch_can_stop_the_run(fit, sentences):
    snapshots = []

    def stop_at_two(epoch):
        snapshots.append(epoch.vectors())
        if epoch.number == 2:
            epoch.stop()

    vectors = fit(sentences, epochs=9, on_epoch=stop_at_two)
    assert len(vectors.history) == len(snapshots) == 2
    assert_array_equal(vectors.matrix, snapshots[1].matrix)


def test_a_callbacks_exception_reaches_the_caller_and_workers_stop(fit, sentences):
    error = ZeroDivisionError("mine")

    def fail(epoch):
        raise error

    with pytest.raises(ZeroDivisionError) as caught:
        fit(sentences, epochs=100_000, threads=2, on_epoch=fail)
    assert caught.value is error
    before = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - before < 0.1


@pytest.mark.parametrize("progress", [True, False, None])
def test_progress_goes_to_standard_error_when_asked(sentences, capsys, progress):
    wv.SkipGram(dim=8, epochs=2).fit(sentences, progress=progress)
    out, err = capsys.readouterr()
    assert out == ""
    assert "training" in err if progress else err == ""


def test_python_threads_run_during_an_epoch(fit, sentences):
    ticks, done = [], threading.Event()

    def tick():
        while not done.wait(0.001):
            ticks.append(time.perf_counter())

    corpus = wv.Corpus(sentences * 10)
    assert corpus.tokens == 200_000
    with ThreadPoolExecutor(1) as pool:
        pool.submit(tick)
        start = time.perf_counter()
        try:
            fit(corpus, dim=300, negatives=20, epochs=1)
        finally:
            end = time.perf_counter()
            done.set()
    longest_wait = np.diff([start, *(at for at in ticks if start < at < end), end]).max()
    assert longest_wait < (end - start) / 2


def test_two_python_threads_fit_one_corpus_at_once(fit, sentences):
    corpus = wv.Corpus(iter(sentences))
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda seed: fit(corpus, seed=seed), [1, 2], timeout=60))
    for seed, vectors in enumerate(runs, 1):
        assert_array_equal(vectors.matrix, fit(sentences, seed=seed).matrix)


@posix
def test_a_forked_child_can_fit_after_its_parent(python, corpus_file):
    code = """
        import os, signal
        def work():
            return wv.SkipGram(dim=8, epochs=1).fit(sys.argv[1], threads=2).similar("animal0")
        work()
        if os.fork() == 0:
            signal.alarm(20)
            os._exit(len(work()))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert python(code, corpus_file) == "10"


# The kernel sends the signal, since a Python thread might have to wait for the GIL. What is printed
# is the work done, in processor seconds, which a busy machine does not stretch.
INTERRUPTED = """
    import itertools, signal, time
    corpus = wv.Corpus([[f"w{{i * i % 4001}}" for i in range(200_000)]])
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    before = time.process_time()
    try:
        {}
    except KeyboardInterrupt:
        print(time.process_time() - before)
"""
FAR_LESS_THAN_THE_JOB = 8


@posix
@pytest.mark.parametrize(
    "source",
    [
        pytest.param("itertools.repeat(['a', 'b'] * 50)", id="counting an iterator"),
        pytest.param("[sys.argv[1]] * 20_000", id="counting files"),
        pytest.param("sys.argv[1]", id="training"),
    ],
)
def test_ctrl_c_stops_each_stage(python, corpus_file, tmp_path, source):
    trainer = "wv.SkipGram(dim=1000, negatives=500, epochs=10**6, sample=0, lr=1e-4)"
    code = INTERRUPTED.format(f"{trainer}.fit({source}, threads=2, memory=1000)")
    assert float(python(code, corpus_file, TMPDIR=tmp_path)) < FAR_LESS_THAN_THE_JOB
    assert not list(tmp_path.iterdir())


@posix
@pytest.mark.parametrize(
    "trainer",
    [
        "GloVe(window=10**9)",
        "GloVe(dim=1000, epochs=10**6)",
        "PPMI(dim=300, epochs=10**6)",
        "LSA(dim=1, epochs=10**6)",
        "NNLM(hidden=2000)",
        "FastText(loss='softmax', dim=300, sample=0)",
    ],
)
def test_ctrl_c_stops_every_trainer(python, trainer):
    code = INTERRUPTED.format(f"wv.{trainer}.fit(corpus, threads=2)")
    assert float(python(code)) < FAR_LESS_THAN_THE_JOB


@linux
@pytest.mark.parametrize("signal", ["SIGTERM", "SIGKILL"])
def test_a_killed_run_leaves_no_spill_file(python, corpus_file, tmp_path, signal):
    code = f"""
        import os, signal
        def die(epoch):
            print(os.environ["TMPDIR"] in open("/proc/self/maps").read(), flush=True)
            signal.raise_signal(signal.{signal})
        if os.fork() == 0:
            wv.SkipGram(dim=8).fit(sys.argv[1], memory=1000, on_epoch=die)
        print(os.WIFSIGNALED(os.wait()[1]))
    """
    spilled, killed = python(code, corpus_file, TMPDIR=tmp_path).split()
    assert spilled == killed == "True"
    assert not list(tmp_path.iterdir())


@posix
def test_a_full_disk_names_the_folder(python, corpus_file, tmp_path):
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        try:
            wv.SkipGram(dim=8).fit(sys.argv[1], memory=1000)
        except wv.FileError as error:
            print(error)
    """
    assert str(tmp_path) in python(code, corpus_file, TMPDIR=tmp_path)


@posix
def test_only_a_spill_needs_the_temporary_folder(fit, sentences, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert len(fit(sentences, memory="64GB")) == 40
    with pytest.raises(wv.FileError, match="absent"):
        fit(sentences, memory=1000)


@linux
def test_a_model_too_large_for_memory_is_an_error(python):
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
        try:
            wv.SkipGram(dim=65_536, min_count=1).fit([list(map(str, range(100_000)))], threads=1)
        except MemoryError as error:
            print(error)
    """
    assert "lower dim" in python(code, OPENBLAS_NUM_THREADS=1)


@linux
@pytest.mark.parametrize(
    "trainer",
    [
        "GloVe(dim=50, epochs=1, min_count=1)",
        "FastText(dim=20, epochs=1, window=1, min_count=1)",
        "PPMI(dim=2, epochs=2, min_count=1)",
    ],
)
def test_no_limit_on_address_space_aborts_the_process(python, trainer):
    # Each child has more room than the last, until one has enough.
    code = f"""
        import os, resource, numpy as np
        ids = np.random.default_rng(0).integers(100_000, size=(400, 500))
        lines = [[f"w{{id}}" for id in line] for line in ids]
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        for room in range(0, 2000 << 20, 23 << 20):
            if not os.fork():
                resource.setrlimit(resource.RLIMIT_AS, (used + room, used + room))
                try:
                    wv.{trainer}.fit(lines, threads=2)
                except MemoryError:
                    os._exit(1)
                os._exit(0)
            code = os.waitstatus_to_exitcode(os.wait()[1])
            print(code)
            if code != 1:
                break
    """
    *refused, last = python(code, OPENBLAS_NUM_THREADS=1).split()
    assert (set(refused), last) == ({"1"}, "0")
