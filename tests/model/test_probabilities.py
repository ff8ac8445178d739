"""A classifier's probabilities mean what they say, and its file keeps no rare word."""

import json
import lzma
import pickle
from multiprocessing.reduction import ForkingPickler
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import wordvec as wv
from wordvec.sklearn import TextClassifier

LOSSES = ["softmax", "hierarchical", "negative", "one-vs-all", "hinge"]


def planted(count, seed, labels=3, signal=0.15, words=40):
    """Texts of ten words, of which a share `signal` belong to their label."""
    rng = np.random.default_rng(seed)
    own = np.arange(count) % labels
    topics = np.where(rng.random((count, 10)) < signal, own[:, None], -1)
    numbers = rng.integers(np.where(topics < 0, 3000, words))
    rows = zip(topics.tolist(), numbers.tolist(), strict=True)
    return [" ".join(map("w{}x{}".format, *row)).replace("-", "") for row in rows], own.tolist()


def fit(texts, labels, **settings):
    return wv.Supervised(**settings).fit(wv.Corpus.from_texts(texts, labels=labels), threads=1)


def calibration_error(model, texts, labels):
    found = model.predict(texts)
    stated = found.probabilities[:, 0]
    gaps = (found.labels[:, 0] == np.array(labels, object)) - stated
    return np.abs(np.bincount(np.minimum(10 * stated, 9).astype(int), gaps)).sum() / len(texts)


@pytest.mark.parametrize("loss", LOSSES)
def test_stated_probabilities_are_met_also_after_shrinking(loss):
    model, test = fit(*planted(4000, 0), loss=loss), planted(6000, 1)
    assert calibration_error(model, *test) < 0.04
    assert calibration_error(model.quantize("150kB"), *test) < 0.05


def test_the_error_shows_without_calibration():
    model = fit(*planted(4000, 0), lr=4.0, epochs=25, calibrate=False)
    assert calibration_error(model, *planted(6000, 1)) > 0.06


@pytest.mark.parametrize("settings", [{}, {"loss": "hinge"}, {"weighting": "mean"}], ids=str)
def test_unknown_words_get_the_prior(settings):
    texts, _ = planted(1000, 0, labels=4, signal=0.5)
    model = fit(texts, ["rare", "common", "common", "common"] * 250, **settings)
    assert model.predict(["zzzz qqqq"], k=2).probabilities[0] == pytest.approx([0.75, 0.25])
    assert model.predict(texts, k=2).probabilities.max() <= 1


def test_copies_of_texts_do_not_inflate_confidence():
    texts, labels = planted(2000, 0)
    assert calibration_error(fit(texts * 3, labels * 3), *planted(6000, 1)) < 0.04


def test_near_copies_do_not_inflate_confidence():
    texts, labels = planted(3000, 0)
    model = fit(texts + [f"{text} again" for text in texts], labels * 2)
    assert calibration_error(model, *planted(6000, 1)) < 0.05


def test_labels_of_one_text_each_are_believed():
    texts = [f"how do i key{n} the thing{n}" for n in range(50)]
    assert fit(texts, range(50)).predict(texts).probabilities.min() > 0.5


def test_noise_gets_no_confidence():
    model = fit(*planted(3000, 0, signal=0))
    assert np.quantile(model.predict(planted(1000, 1, signal=0)[0]).probabilities, 0.99) < 0.45


@pytest.mark.parametrize("name", ["ohsumed", "newsgroups"])
def test_probabilities_on_real_texts(name, shared):
    def read(part):
        if name == "ohsumed":
            rows = pd.read_csv(shared / f"data/labels/ohsumed-{part}.csv.xz")
        else:
            lines = lzma.open(shared / f"data/labels/newsgroups-{part}.jsonl.xz")  # noqa: SIM115
            with lines:
                rows = pd.DataFrame(map(json.loads, lines))
        return rows.text.tolist(), rows.label.tolist()

    model, test = fit(*read("train")), read("test")
    assert calibration_error(model, *test) < 0.03
    assert calibration_error(model.quantize("2MB"), *test) < 0.03
    starts = [" ".join(text.split()[:12]) for text in test[0]]
    assert calibration_error(model, starts, test[1]) < 0.17


@pytest.mark.parametrize(
    ("labels", "count"),
    [(100, 1000), (101, 1010), (2500, 20_000), (4097, 32_776), (3, 99_999), (3, 100_000)],
)
def test_precision_is_level_where_the_method_switches(labels, count):
    model = fit(*planted(count, 0, labels, 0.6, words=6), epochs=5)
    texts, truth = planted(1000, 1, labels, 0.6, words=6)
    assert model.test(wv.Corpus.from_texts(texts, labels=truth)).precision > 0.97
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.predict(texts).probabilities == model.predict(texts).probabilities).all()


@pytest.mark.parametrize("settings", [{}, {"weighting": "mean"}, {"maxn": 4}], ids=str)
def test_a_number_in_one_text_is_not_in_the_file(settings, tmp_path):
    texts, labels = planted(300, 0)
    texts[0] += " my card is 4111111111111111, yes 4111111111111111"
    fit(texts, labels, **settings).save(tmp_path / "model")
    assert b"4111111111111111" not in (tmp_path / "model").read_bytes()


def test_emoji_are_told_apart():
    model = fit(["the film 😀", "the film😡"] * 50, ["glad", "cross"] * 50)
    assert model.predict(["Oh 😀!", "😡😡"]).labels[:, 0].tolist() == ["glad", "cross"]
    assert model.vectors.tokenize("\u2764\ufe0f \u2764") == ["\u2764"] * 2


def test_a_threshold_gives_every_label_of_a_text_that_may_have_several():
    model = fit(["tea cake", "tea", "cake", "soap"] * 50, [["t", "c"], ["t"], ["c"], ["s"]] * 50)
    found = model.predict(["tea cake", "tea"], threshold=0.3)
    assert (set(found.labels[0]), found.found.tolist()) == ({"t", "c"}, [2, 1])


def tagged(count, seed):
    """Texts with one to three of eight labels."""
    rng = np.random.default_rng(seed)
    labels = [rng.choice(8, rng.integers(1, 4), replace=False).tolist() for _ in range(count)]
    topics = [np.where(rng.random(12) < 0.3, rng.choice(own, 12), 9) for own in labels]
    return [" ".join(f"w{t}x{rng.integers(60)}" for t in own) for own in topics], labels


def test_the_chosen_threshold_gives_a_text_its_own_labels():
    model, (texts, labels) = fit(*tagged(4000, 0)), tagged(4000, 1)
    test = wv.Corpus.from_texts(texts, labels=labels)
    best = max(model.test(test, threshold=own).f1 for own in np.arange(0.1, 1, 0.1))
    assert model.test(test, threshold="auto").f1 > max(best - 0.005, model.test(test).f1 + 0.05)
    found = pickle.loads(pickle.dumps(model)).predict(texts, threshold="auto")
    assert set(found.found) >= {1, 2, 3}
    assert found.found.min() == 1
    later = found.probabilities[:, 1:]
    assert later[later > 0].min() == pytest.approx(model.settings["threshold"], abs=0.005)
    right = [own in true for own, true in zip(found.labels[:, 0], labels, strict=True)]
    assert found.probabilities[:, 0].mean() == pytest.approx(np.mean(right), abs=0.025)
    strict = fit(*tagged(400, 0), threshold=1.0)
    assert strict.predict(texts, threshold="auto").found.max() == 1


def test_balancing_finds_a_rare_label_and_keeps_its_probability():
    def unequal(seed):
        texts, labels = planted(16_000, seed, labels=2)
        rows = [at for at, label in enumerate(labels) if label == 0 or at % 30 == 1]
        return [texts[at] for at in rows], [labels[at] for at in rows]

    models = [fit(*unequal(0), class_weight=weight) for weight in (None, "balanced")]
    texts, labels = unequal(1)
    plain, balanced = (own.test(wv.Corpus.from_texts(texts, labels=labels)) for own in models)
    assert balanced.by_label[1].recall > plain.by_label[1].recall + 0.05
    assert calibration_error(models[1], texts, labels) < 0.02
    guesses = models[1].predict(texts).labels[:, 0].astype(int)
    assert balanced.macro_f1 == pytest.approx(f1_score(labels, guesses, average="macro"))
    with pytest.raises(wv.SettingError, match="class_weight needs"):
        wv.Supervised(class_weight="balanced", calibrate=False)


def test_a_checkpoint_knows_its_labels(tmp_path):
    def run(labels):
        corpus = wv.Corpus.from_texts(["a b", "c d"] * 20, labels=labels * 20)
        wv.Supervised().fit(corpus, checkpoint=tmp_path)

    run(["x", "y"])
    with pytest.raises(wv.SettingError, match="another corpus"):
        run(["y", "x"])


def test_a_file_that_is_replaced_on_the_way_to_a_worker(tmp_path):
    fit(*planted(90, 0)).save(tmp_path / "model")
    sent = ForkingPickler.dumps(wv.load_classifier(tmp_path / "model"))
    assert pickle.loads(sent).labels == [0, 1, 2]
    fit(*planted(90, 1)).save(tmp_path / "model")
    with pytest.raises(wv.DataError, match="replaced"):
        pickle.loads(sent).predict(["w1x1"])


@pytest.mark.skipif(not Path("/proc").exists(), reason="uses Linux's resource limits")
def test_more_answers_than_fit_in_memory_are_an_error(python):
    code = """
        import resource, pytest
        corpus = wv.Corpus.from_texts([f"w{n}" for n in range(2000)] * 2, labels=[*range(2000)] * 2)
        model = wv.Supervised(calibrate=False, maxn=0).fit(corpus, threads=1)
        size = int(open("/proc/self/statm").read().split()[0]) * 4096 + 2**29
        resource.setrlimit(resource.RLIMIT_AS, (size, size))
        with pytest.raises(wv.OutOfMemoryError):
            model.predict(["w1"] * 100_000, k=-1, threads=2)
    """
    python(code)


@pytest.mark.parametrize("targets", [np.linspace(0, 1, 90), [0, 1, np.nan] * 30])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_the_estimator_refuses_targets_that_are_no_classes(targets):
    with pytest.raises(ValueError, match=r"continuous|NaN"):
        TextClassifier().fit(planted(90, 0)[0], targets)
