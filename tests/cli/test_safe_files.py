"""No command harms its input, and a file's ending never lies about its content."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import wordvec as wv
from wordvec._cli import main

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, limits and locks of POSIX")
V = wv.Vectors(["=1+1", "-1", "tea"], [[1, 0], [1, 1], [0, 1]])


def cli(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    Path("texts/mine").write_text("tea 1\ncake 2\n" * 20)
    Path("t.csv").write_text("text,kind\n" + "hot tea,=a\ncold soap,b\n" * 20)
    V.save("v.wv")


@pytest.mark.parametrize(
    "command",
    [
        "train texts/mine -o texts/../texts/mine",
        "train texts -o texts/mine",
        "train t.csv --stop-words texts/mine -o texts/mine",
        "train texts --init v.wv -o v.wv",
        "embed v.wv texts/mine -o texts/mine",
        "walk texts/mine -o texts/mine",
        "convert v.wv v.wv --limit 1",
        "debias v.wv -o v.wv",
    ],
)
def test_an_input_is_never_the_output(command):
    before = [Path(name).read_bytes() for name in ("texts/mine", "v.wv")]
    assert "this command reads it" in cli(command).output
    assert before == [Path(name).read_bytes() for name in ("texts/mine", "v.wv")]


def test_nor_is_it_in_a_folder_that_is_written():
    Path("texts/metadata.tsv").write_text("text\na b\n")
    assert "reads it" in cli("train texts/metadata.tsv -o texts --format projector").output


@posix
def test_nor_is_it_through_a_link_or_standard_input():
    os.symlink("texts/mine", "link")
    assert "reads it" in cli("train link -o texts/mine").output
    with open("texts/mine") as file:
        command = [sys.executable, "-m", "wordvec", "train", "-", "-o", "link"]
        assert b"reads it" in subprocess.run(command, stdin=file, capture_output=True).stderr


@pytest.mark.parametrize("name", ["v.txt", "v.VEC"])
def test_a_name_for_text_gets_text(name):
    V.save(name)
    assert Path(name).read_text().startswith("3 2\n=1+1 1")


@pytest.mark.parametrize("name", ["v.csv", "v.txt.gz", "v.npy", "v.ZIP"])
def test_a_name_that_would_lie_is_refused_before_the_work(name):
    corpus = wv.Corpus("t.csv", label="kind")
    for thing in V, corpus, wv.Supervised().fit(corpus), wv.cooccurrence(corpus):
        with pytest.raises(wv.SettingError, match=name):
            thing.save(name)
    assert (
        cli(f"train missing -o {name}").exit_code == cli(f"walk missing -o {name}").exit_code == 2
    )
    assert not Path(name).exists()


def test_labels_mean_a_classifier_which_stays_one():
    assert "2 labels" in cli("train t.csv --label kind --weighting mean -o c.wv").output
    assert cli("convert c.wv c.bin --format fasttext").exit_code == 0
    assert cli("convert c.bin again.wv").exit_code == 0
    assert wv.load_classifier("again.wv").predict(["tea"]).labels[0, 0] == "=a"
    assert "labels" in cli("info c.wv").output.split()[0] == cli("info c.bin").output.split()[0]
    assert "words" in cli("convert c.wv c.vec").output
    assert "2 words" in cli("convert c.bin c.vec --limit 2").output
    assert "holds a classifier" in cli("convert c.bin cut.wv --limit 2").output
    assert "matches" in cli("info c.wv --verify").output


def test_no_table_holds_a_formula():
    cli("train t.csv --label kind -o c.wv")
    assert cli("predict c.wv t.csv").output.startswith("'=a\t")
    assert [line.split()[0] for line in cli("similar v.wv tea").output.splitlines()] == [
        "-1",
        "'=1+1",
    ]
    V.save("logs", format="projector")
    assert Path("logs/metadata.tsv").read_text().split() == ["'=1+1", "-1", "tea"]


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_is_a_failure(unbuffered):
    import resource

    cli("train t.csv --label kind -o c.wv")
    with open("out", "wb") as out:
        done = subprocess.run(
            [sys.executable, "-m", "wordvec", "predict", "c.wv", "t.csv"],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            check=False,
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


@posix
def test_what_a_killed_save_left_goes_with_the_next():
    code = """if 1:
        import os, wordvec._base.files as files
        def parts():
            yield bytes(3 << 20)
            print(flush=True)
            os.read(0, 1)
        files.write_file("v.wv", parts())
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as saver:
        saver.stdout.readline()
        V.save("v.wv")
        assert len(list(Path().glob(".*partial*"))) == 1
        saver.kill()
    V.save("v.wv")
    assert not list(Path().glob(".*partial*"))
