"""What is made of a trained model's rows: the blend, the sides and the spelling."""

import random

import numpy as np
import pytest

import wordvec as wv

SETTINGS = {"dim": 64, "side_dim": 8, "context_weight": 1.0, "epochs": 10, "sample": 0.0}
STEMS = ["walk", "jump", "cook", "paint", "climb", "build", "drink", "count", "shout", "frown"]


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


@pytest.fixture(scope="module")
def verbs():
    """Each verb has a topic, and its ending shows in the word before it. Twins share no topic."""
    rng = random.Random(1)
    lines = []
    for _ in range(6000):
        topic = rng.randrange(len(STEMS))
        before, ending = rng.choice([("is", "ing"), ("has", "ed"), ("he", "s")])
        is_rare = (topic, ending) == (0, "ing")
        around = [f"{rng.randrange(20)}{chr(0x4E00 + topic)}" for _ in range(4)]
        twin = {1: ["zorblaxa"], 2: ["zorblaxo"]}.get(topic, [])
        if not is_rare or rng.random() < 0.03:
            lines.append([*around[:2], before, STEMS[topic] + ending, *around[2:], *twin])
    return lines


@pytest.fixture(scope="module")
def spelt(verbs):
    return wv.CBOW(**SETTINGS, spelling_weight=1.0, min_count=1).fit(verbs, threads=1)


def test_the_context_is_added_as_documented(sentences, fit):
    plain, blended = (fit(sentences, wv.FastText, context_weight=w) for w in (None, 0.5))
    weights = np.asarray(plain.counts) ** 0.75
    words, context = (rows - np.average(rows, 0, weights) for rows in (plain.matrix, plain.context))
    spreads = [np.linalg.norm(rows, axis=1).mean() for rows in (words, context)]
    assert blended.matrix == pytest.approx(
        words + 0.5 * context * spreads[0] / spreads[1], abs=1e-5
    )
    assert blended.similar("animals", k=1)[0].word.startswith("animal")
    assert blended.context is None


def test_only_sides_tell_a_word_before_from_a_word_after():
    rng = random.Random(1)
    orders = [["early{}", "pivot"], ["pivot", "late{}"]]
    lines = [[word.format(rng.randrange(10)) for word in rng.choice(orders)] for _ in range(30_000)]

    def gap(side_dim):
        v = wv.CBOW(**SETTINGS | {"side_dim": side_dim}).fit(lines, threads=1)
        assert v.dim == 64
        early, late = (unit(v[[f"{kind}{at}" for at in range(10)]]) for kind in ("early", "late"))
        return (early[:5] @ early[5:].T).mean() - (early @ late.T).mean()

    assert abs(gap(0)) < 0.05
    assert gap(8) > 0.2


def test_spelling_joins_forms_of_a_word_but_not_words_that_only_look_alike(verbs, spelt):
    plain = wv.CBOW(**SETTINGS, min_count=1).fit(verbs, threads=1)
    assert spelt.similarity("walking", "walked") > plain.similarity("walking", "walked") + 0.05
    twins = [v.similarity("zorblaxa", "zorblaxo") for v in (plain, spelt)]
    assert twins[1] < twins[0] + 0.02


def test_spelt_vectors_do_not_lean_with_their_counts():
    rng = np.random.default_rng(1)
    shares = 1 / np.arange(1, 8001)
    lines = rng.choice(8000, (20_000, 20), p=shares / shares.sum()).astype(str).tolist()

    def lean(**spelling):
        v = wv.CBOW(**SETTINGS | {"epochs": 3}, **spelling).fit(lines, threads=1)
        line = np.polyfit(np.log(v.counts), v.matrix, 1, w=np.asarray(v.counts) ** 0.375)
        return np.linalg.norm(line[0]) / np.linalg.norm(v.matrix, axis=1).mean()

    assert lean(spelling_weight=1.0) < lean() / 2


def test_an_unseen_word_is_near_its_spelling_and_of_a_usual_length(spelt):
    for slip, word in [
        ("paintted", "painted"),
        ("climbimg", "climbing"),
        ("zorblaxaa", "zorblaxa"),
    ]:
        assert word in [hit.word for hit in spelt.similar(slip, k=3)]
        assert 0.2 < np.linalg.norm(spelt[slip]) / np.linalg.norm(spelt[word]) < 2


def test_spelling_gives_the_same_bits_on_any_number_of_threads(verbs):
    trainer = wv.CBOW(**SETTINGS | {"epochs": 1}, spelling_weight=1.0)
    one, many = (trainer.fit(verbs, threads=n, deterministic=True) for n in (1, 5))
    assert np.array_equal(one.matrix, many.matrix)
    assert np.array_equal(one["paintted"], many["paintted"])


def test_a_saved_model_goes_on_with_its_words_in_place(verbs, spelt, tmp_path):
    spelt.save(tmp_path / "m.wv")
    loaded = wv.load(tmp_path / "m.wv")
    assert np.array_equal(loaded["paintted"], spelt["paintted"])
    more = [[word.replace("cook", "sizzl") for word in line] for line in verbs[:600]]
    later, again = (wv.CBOW(dim=64).fit(more, init=v, threads=1) for v in (spelt, loaded))
    assert np.array_equal(later.matrix, again.matrix)
    assert (later.settings["side_dim"], later.settings["spelling_weight"]) == (8, 1.0)
    assert np.median((unit(later[spelt.words]) * unit(spelt.matrix)).sum(axis=1)) > 0.99
    assert later.similarity("sizzled", "cooked") > later.similarity("sizzled", "jumps") + 0.2
    frozen = wv.train(more, init=spelt, freeze=True, progress=False)
    assert np.array_equal(frozen[spelt.words], spelt.matrix)


def test_text_of_another_kind_leaves_the_words_that_it_lacks_in_place():
    def text(seed, letters):
        rng = np.random.default_rng(seed)
        words = np.array(["".join(rng.choice(list(letters), 6)) for _ in range(3000)])
        topics = rng.integers(30, size=(6000, 1))
        return words[100 * topics + rng.integers(100, size=(6000, 12))].tolist()

    first = wv.train(text(1, "abcdefgh"), progress=False)
    frozen = wv.train(text(2, "efghijkl"), init=first, freeze=True, progress=False)
    later = wv.train(text(3, "abcdmnop"), init=frozen, progress=False)
    moved = np.linalg.norm(later[first.words] - first.matrix, axis=1)
    assert np.quantile(moved / np.linalg.norm(first.matrix, axis=1), 0.95) < 1e-4


def test_a_tree_goes_on_from_the_blended_rows(verbs):
    blended = wv.SkipGram(dim=16, context_weight=1.0).fit(verbs)
    with pytest.warns(UserWarning, match="start afresh"):
        later = wv.SkipGram(dim=16, loss="hierarchical").fit(verbs[:50], init=blended)
    assert later.settings["context_weight"] is None
    assert (unit(later[blended.words]) * unit(blended.matrix)).sum(axis=1).min() > 0.9


def test_other_trainers_and_derived_vectors_go_on_from_the_finished_rows(verbs, spelt):
    for trainer, init in (wv.SkipGram(dim=64).fit, spelt), (wv.train, spelt.astype("float16")):
        with pytest.warns(UserWarning, match="start afresh"):
            later = trainer(verbs[:300], init=init, progress=False)
        assert np.median((unit(later[spelt.words]) * unit(spelt.matrix)).sum(axis=1)) > 0.9
    assert later.similar("paintted", k=1)[0].word.startswith("paint")


@pytest.mark.parametrize(
    "other", [{"context_weight": 0.5}, {"side_dim": 4}, {"side_dim": 0}, {"spelling_weight": 2.0}]
)
def test_going_on_with_another_finish_is_refused(verbs, spelt, other):
    with pytest.raises(wv.SettingError, match=f"{next(iter(other))}=.* would move"):
        wv.CBOW(dim=64, **other).fit(verbs, init=spelt)
    if other != {"side_dim": 0}:
        with pytest.raises(wv.SettingError, match=f"{next(iter(other))}=.* would move"):
            wv.CBOW(dim=64, **other).fit(verbs, init=spelt.prune())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"side_dim": 16}, "takes 64 of the 64 numbers"),
        ({"context_weight": None}, "need context_weight"),
        ({"loss": "softmax"}, "needs negative sampling"),
        ({"spelling_weight": 1.0, "dim": 5000}, "at most 4096"),
    ],
)
def test_settings_that_do_not_fit_together_are_refused(verbs, settings, message):
    with pytest.raises(wv.SettingError, match=message):
        wv.CBOW(**SETTINGS | settings).fit(verbs)


def test_integer_ids_have_no_spelling():
    with pytest.raises(TypeError, match="no spelling"):
        wv.CBOW(**SETTINGS, spelling_weight=1.0).fit([[1, 2, 3]] * 9)
