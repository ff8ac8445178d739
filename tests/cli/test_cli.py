"""The `wordvec` command: its results, messages and exit status."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

import wordvec as wv
from wordvec._cli import main, train
from wordvec._train.fitting import TRAINERS, describe

COMMAND = [sys.executable, "-m", "wordvec"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder that holds `model.wv`."""
    monkeypatch.chdir(tmp_path)
    rows = np.array([[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [-1, 0, 0]])
    wv.Vectors(["man", "king", "woman", "queen", "ab\udcc3"], rows).save("model.wv")
    return tmp_path


@pytest.mark.parametrize("file_format", ["native", "word2vec", "word2vec-binary"])
def test_train_does_what_python_does(corpus_file, folder, file_format):
    (folder / "my data").mkdir()
    options = "--model cbow --dim 7 --epochs 2 --min-count 2 --lr 0.03 --no-shrink-window"
    how = f"--threads 1 --memory 1KB --format {file_format}"
    result = run("train", corpus_file, "-o", "my data/ü", *options.split(), *how.split())
    assert result.stdout.startswith("my data/ü: 40 words")
    trainer = wv.CBOW(dim=7, epochs=2, min_count=2, lr=0.03, shrink_window=False)
    expected = trainer.fit(corpus_file, threads=1)
    expected.save(folder / "expected", format=file_format)
    assert (folder / "my data/ü").read_bytes() == (folder / "expected").read_bytes()
    assert_array_equal(wv.load(folder / "my data/ü").matrix, expected.matrix)


def test_train_and_info_report_the_same_json(corpus_file):
    result = run(
        "train", corpus_file, corpus_file, "-o", "m", "--epochs", 2, "--json", "--progress"
    )
    trained, info = json.loads(result.stdout), json.loads(run("info", "m", "--json").stdout)
    assert "training" in result.stderr
    assert info.items() < trained.items()
    assert info["settings"] == {
        **wv.SkipGram(epochs=2).settings,
        "model": "skipgram",
        "sample": 0.0025,
        "lr": 0.025,
        "min_count": 5,
        "negative_sharing": "pair",
    }
    assert [epoch["tokens"] for epoch in info["history"]] == [40_000, 40_000]
    assert f"{info['history'][1]['loss']:.4f}" in run("info", "m").stdout


def test_train_reads_standard_input_and_warns_in_one_line():
    command = [*COMMAND, "train", "-", "-o", "m"]
    done = subprocess.run(command, input=b"a b\n" * 9, capture_output=True, check=True)
    assert done.stderr.startswith(b"warning: too little text")
    assert done.stderr.count(b"\n") == 1
    assert list(wv.load("m").words) == ["a", "b"]


def test_help_lists_every_setting():
    text = run("train", "--help").stdout
    for model in TRAINERS:
        for setting in describe(model):
            assert "--" + setting["name"].replace("_", "-") in text
    assert "demo" in run(status=2).stderr
    assert wv.__version__ in run("--version").stdout


def test_an_option_that_the_model_lacks_is_wrong_usage(monkeypatch):
    monkeypatch.setattr(train, "describe", lambda _: [{"name": "dim"}])
    result = run("train", "corpus.txt", "-o", "m", "--dim", 5, "--min-count", 2, status=2)
    assert result.stderr == "error: --model skipgram takes no --min-count\n"


def test_queries_print_words_and_cosines():
    assert run("similar", "model.wv", "man", "-k", 2).stdout == "king\t0.7071\nwoman\t0.0000\n"
    [answer] = json.loads(run("analogy", "model.wv", "man", "king", "woman", "--json").stdout)
    assert answer == {"word": "queen", "score": pytest.approx(0.9586, abs=1e-4)}
    assert run("info", "model.wv").stdout.split() == ["words", "5", "dim", "3"]


def test_words_need_not_be_utf8():
    assert run("similar", "model.wv", "man").stdout_bytes.endswith(b"ab\xc3\t-1.0000\n")
    as_json = run("similar", "model.wv", "man", "--json").stdout_bytes.decode()
    assert json.loads(as_json)[-1]["word"] == "ab\udcc3"
    assert run("similar", "model.wv", "ab\udcc3").stdout.endswith("man\t-1.0000\n")


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        ("trian", 2, "trian"),
        ("train CORPUS", 2, "--output"),
        ("train CORPUS -o m --dmi 3", 2, "--dmi"),
        ("train CORPUS -o m --dim 0", 2, "dim"),
        ("train CORPUS -o m --lr nan", 2, "lr"),
        ("train CORPUS -o m --threads 0", 2, "threads"),
        ("train CORPUS -o m --memory plenty", 2, "memory"),
        ("train CORPUS -o m --model bert", 2, "skipgram"),
        ("train CORPUS -o m --min-count 9999", 1, "min_count"),
        ("train CORPUS -o m --lr 1e6", 1, "lower lr"),
        ("train absent.txt -o m", 1, "absent.txt"),
        # The corpus is missing too, so these show that the output is checked first.
        ("train absent.txt -o nowhere/m", 1, "folder nowhere"),
        ("train absent.txt -o .", 1, "is a folder"),
        ("similar model.wv kign", 1, "kign"),
        ("similar model.wv man -k -1", 2, "k must"),
        ("similar absent.wv man", 1, "absent.wv"),
        ("analogy model.wv man king", 2, "3"),
        ("info CORPUS", 1, "topics.txt"),
        ("demo absent.txt", 1, "absent.txt"),
    ],
)
def test_a_fault_gives_one_line_and_no_output(corpus_file, folder, arguments, status, named):
    result = run(*(corpus_file if a == "CORPUS" else a for a in arguments.split()), status=status)
    *earlier, last = result.stderr.splitlines()
    assert all(line.startswith(("warning: ", "Training ")) for line in earlier)
    assert last.startswith("error: ")
    assert named in last
    assert result.stdout == ""
    assert [path.name for path in folder.iterdir()] == ["model.wv"]


@posix
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        command = [*COMMAND, "similar", "model.wv", "man"]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (1, b"")


@posix
def test_ctrl_c_exits_with_130(corpus_file, folder):
    with subprocess.Popen(
        [*COMMAND, "train", corpus_file, "-o", "m", "--epochs", "1000000"],
        stderr=subprocess.PIPE,
        # A test run in the background would pass on that SIGINT is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert b"too little text" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=1) == 130
        finally:
            process.kill()
        assert process.stderr.read().strip() == b"error: interrupted"
    assert not (folder / "m").exists()


def test_the_demo_learns_from_the_standard_library():
    report = json.loads(run("demo", "--json").stdout)
    assert report["tokens"] > 100_000
    # Such as "threads" near "thread". Which ones show up varies with the run and the Python.
    relatives = [
        n for word, near in report["similar"].items() for n in near if word[:6] in n["word"]
    ]
    assert relatives
    assert len(report["analogy"]["answers"]) == 3


def test_the_demo_takes_any_file(corpus_file):
    text = run("demo", corpus_file).stdout
    assert text.startswith("20,000 tokens, 40 words")
    assert "tokens a second" in text
    assert " is to " in text


def test_ids_can_be_queried(tmp_path):
    wv.Vectors([5, 7, 9], [[1, 0], [1, 1], [0, 1]]).save(tmp_path / "ids.wv")
    assert (
        CliRunner().invoke(main, ["similar", f"{tmp_path}/ids.wv", "5", "-k", "1"]).stdout
        == "7\t0.7071\n"
    )
