"""Training, testing, explaining and shrinking classifiers, and their command line."""

import json
import pickle
import subprocess
import sys
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.model_selection import cross_val_score

import wordvec as wv
from wordvec.sklearn import TextClassifier

NAMES = ["ant", "bee", "cow"]


def texts_and_labels(count, seed, signal=0.4):
    """Sorted by label. A share `signal` of the words belong to the text's label."""
    rng = np.random.default_rng(seed)
    labels = sorted(rng.choice(NAMES, count).tolist())
    pick = lambda label: f"{label if rng.random() < signal else 'any'}{rng.integers(40)}"  # noqa: E731
    return [" ".join(pick(label) for _ in range(10)) for label in labels], labels


def corpus(count, seed, signal=0.4):
    texts, labels = texts_and_labels(count, seed, signal)
    return wv.Corpus.from_texts(texts, labels=labels)


@pytest.fixture(scope="module")
def model():
    return wv.Supervised().fit(corpus(900, 0), threads=1)


@pytest.mark.parametrize("loss", ["softmax", "hierarchical", "negative", "one-vs-all", "hinge"])
@pytest.mark.parametrize("settings", [{}, {"dim": 8}, {"weighting": "mean", "dim": 8}], ids=str)
def test_each_loss_learns_from_sorted_texts(loss, settings):
    fitted = wv.Supervised(loss=loss, **settings).fit(corpus(900, 0))
    assert fitted.test(corpus(300, 1)).precision > 0.95
    assert fitted.history[-1].loss < fitted.history[0].loss


def test_noise_scores_as_chance():
    low, high = wv.Supervised().fit(corpus(900, 0, 0), threads=1).test(corpus(900, 1, 0)).interval
    assert low < 1 / 3 < high


def test_scores_agree_with_scikit_learn(model):
    texts, labels = texts_and_labels(400, 2, signal=0.1)
    report = model.test(wv.Corpus.from_texts(texts, labels=labels))
    guesses = model.predict(texts).labels[:, 0].tolist()
    expected = precision_recall_fscore_support(labels, guesses, labels=model.labels)
    np.testing.assert_allclose(np.array(list(report.by_label.values()))[:, :4].T, expected)
    assert (report.confusion == confusion_matrix(labels, guesses, labels=model.labels)).all()
    assert report.precision == report.f1 == np.mean(np.array(labels) == guesses) < 1
    assert wv.plot.confusion(report).get_xlabel() == "predicted"


def test_predictions_are_padded_and_an_empty_text_has_none(model):
    found = model.predict(["Ant1 ant2!", "", None, ["bee3"]], k=-1)
    assert (found.labels[:, 0].tolist(), found.found.tolist()) == (
        ["ant", None, None, "bee"],
        [3, 0, 0, 3],
    )
    np.testing.assert_allclose(found.probabilities.sum(axis=1), [1, 0, 0, 1], atol=1e-5)
    assert model.predict(["ant1 ant2"], k=3, threshold=0.5).found.tolist() == [1]


def test_shares_add_up_to_the_scores_behind_the_probabilities():
    model = wv.Supervised(calibrate=False).fit(corpus(900, 0), threads=1)
    text = "ant1 ant1 any2 bee3 unseen"
    scores = np.array([model.explain(text, label).score for label in NAMES])
    found = model.predict([text], k=3)
    expected = dict(zip(NAMES, np.exp(scores) / np.exp(scores).sum(), strict=True))
    assert dict(zip(found.labels[0], found.probabilities[0], strict=True)) == pytest.approx(
        expected, abs=1e-5
    )
    shares = dict(model.explain(text).shares)
    assert shares["ant1"] > 0 == shares["unseen"] > shares["bee3"]


def test_several_labels_and_lines_without_one(tmp_path):
    lines = ["__label__Hot-tea __label__b Green, tea", "__label__c a cow", "no label"] * 30
    (tmp_path / "a.txt").write_text("\n".join(lines))
    with pytest.warns(wv.WordvecWarning, match="left out 30 of 90 texts"):
        fitted = wv.Supervised().fit(tmp_path / "a.txt")
    assert fitted.settings["loss"] == "hinge"
    assert set(fitted.predict(["green tea"], k=3, threshold=0.5).labels[0]) == {
        "Hot-tea",
        "b",
        None,
    }


@pytest.mark.parametrize(
    ("line", "message"), [("a b", "no text has a label"), ("__label__x a b", "at least two")]
)
def test_too_few_labels_are_named(line, message):
    with pytest.raises(wv.DataError, match=message):
        wv.Supervised().fit([line.split()] * 9)


def test_a_label_that_only_the_test_has_is_a_miss(model):
    with pytest.warns(wv.WordvecWarning, match='"owl"'):
        report = model.test(wv.Corpus.from_texts(["ant1", "ant1"], labels=["ant", "owl"]))
    assert (report.recall, report.by_label["owl"].support) == (0.5, 1)


def test_files_pickles_and_shrunk_copies_answer_alike(model, tmp_path):
    texts, _ = texts_and_labels(100, 3)
    small = model.quantize(12_000)
    for own in model, small:
        own.save(tmp_path / "m")
        loaded = wv.load_classifier(tmp_path / "m")
        assert len(ForkingPickler.dumps(loaded)) < 500
        for copy in loaded, pickle.loads(pickle.dumps(own)):
            assert (copy.predict(texts).probabilities == own.predict(texts).probabilities).all()
    assert (tmp_path / "m").stat().st_size <= 12_000
    assert small.test(corpus(300, 1)).precision > 0.9
    with pytest.raises(wv.SettingError, match="raise size"):
        model.quantize(100)
    with pytest.raises(wv.SettingError, match='weighting="mean"'):
        model.save(tmp_path / "m", format="fasttext")
    with pytest.raises(wv.DataError, match="load_classifier"):
        wv.load(tmp_path / "m")
    (tmp_path / "cut").write_bytes((tmp_path / "m").read_bytes()[:-99])
    with pytest.raises(wv.DataError, match="cut off"):
        wv.load_classifier(tmp_path / "cut")


def test_a_checkpoint_resumes_to_the_same_bits(model, tmp_path):
    how = {"threads": 1, "checkpoint": tmp_path}
    wv.Supervised().fit(corpus(900, 0), on_epoch=lambda epoch: epoch.stop(), **how)
    assert pickle.dumps(wv.Supervised().fit(corpus(900, 0), **how)) == pickle.dumps(model)


def test_init_gives_unseen_words_their_side():
    init = wv.Vectors(["good", "fine", "bad", "poor"], [[1, 0], [1, 0], [0, 1], [0, 1]])
    fitted = wv.Supervised().fit(
        [["__label__up", "good"], ["__label__down", "bad"]] * 20, init=init
    )
    assert fitted.predict(["fine", "poor"]).labels[:, 0].tolist() == ["up", "down"]


def test_tuning_keeps_what_was_given_and_is_no_worse():
    train, valid = corpus(200, 0, 0.15), corpus(200, 1, 0.15)
    trainer = wv.Supervised(epochs=3)
    tuned = wv.tune(
        trainer, train, score=lambda c: c.test(valid).precision, seconds=0.3, threads=1
    ).model
    assert tuned.settings["epochs"] == 3
    assert tuned.test(valid).precision >= trainer.fit(train, threads=1).test(valid).precision


def test_the_estimator_cross_validates():
    texts, labels = texts_and_labels(300, 0)
    assert cross_val_score(TextClassifier(), [*texts, ""], [*labels, "ant"], cv=3).min() > 0.9


def test_the_commands_train_test_and_filter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(map("{},{}\n".format, *texts_and_labels(300, 0)))
    (tmp_path / "a.csv").write_text("text,kind\n" + rows)
    (tmp_path / "b.csv").write_text('id,Text\n1,"ant1\nant2"\n2,bee1\n')

    def run(command, stdin=None):
        program = [sys.executable, "-m", "wordvec", *command.split()]
        return subprocess.run(program, input=stdin, capture_output=True, text=True).stdout

    assert "3 labels" in run(
        "train a.csv -o m --model supervised --column text --label kind --size 30kB"
    )
    assert json.loads(run("test m a.csv --column text --label kind --json"))["precision"] > 0.95
    assert [line[:3] for line in run("predict m", "cow1\n\nbee1\n").splitlines()] == [
        "cow",
        "",
        "bee",
    ]
    assert run("predict m b.csv --column text --keep ant") == 'id,Text\n1,"ant1\nant2"\n'
    records = '{"t": "ant1"}\n{"t": "cow1 cow2"}\n'
    assert (
        run("predict m --column t --source-format jsonl --keep cow --threshold 0.5", records)
        == records[14:]
    )
