"""`wordvec train` with each model and each kind of source."""

import pytest
from click.testing import CliRunner

import wordvec as wv
from wordvec._cli import main
from wordvec._train.fitting import TRAINERS


@pytest.fixture
def train(tmp_path):
    def train(source, options):
        arguments = ["train", str(source), "-o", str(tmp_path / "out.wv"), "--threads", "1"]
        result = CliRunner().invoke(main, arguments + options.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return wv.load(tmp_path / "out.wv")

    return train


@pytest.mark.parametrize("model", TRAINERS)
def test_each_model_gives_what_python_does(train, corpus_file, model):
    expected = TRAINERS[model](dim=4, epochs=2).fit(corpus_file, threads=1)
    v = train(corpus_file, f"--model {model} --dim 4 --epochs 2")
    assert (v.matrix.tobytes(), v.settings) == (expected.matrix.tobytes(), expected.settings)


def test_text_options_reach_the_corpus(train, tmp_path):
    (tmp_path / "t.csv").write_text("id;Text\n" + "1;Le café, le thé. Très bon!\n" * 9, "cp1252")
    (tmp_path / "stop.txt").write_text("LE\nbon\n")
    options = f"--column text --encoding cp1252 --split sentence --stop-words {tmp_path}/stop.txt"
    v = train(tmp_path / "t.csv", f"{options} --dim 2 --loss hierarchical")
    assert (sorted(v.words), v.settings["loss"]) == (["café", "thé", "très"], "hierarchical")


def test_init_and_freeze_add_words(train, corpus_file, tmp_path):
    old = train(corpus_file, "--dim 4 --epochs 1")
    (tmp_path / "more.txt").write_text("zebu animal1\n" * 9)
    old.save(tmp_path / "old.wv")
    new = train(tmp_path / "more.txt", f"--dim 4 --init {tmp_path}/old.wv --freeze")
    assert "zebu" in new
    assert new[list(old.words)].tobytes() == old.matrix.tobytes()


@pytest.mark.parametrize("name", ["state-of-the-union.csv.xz", "wiki-raw.jsonl.xz"])
def test_real_tables_train_with_one_command(train, shared, name):
    v = train(shared / "data" / "corpus" / name, "--column text --phrases --dim 8 --epochs 1")
    assert "united_states" in v
    assert v.tokenize("The United States.") == ["the", "united_states"]
