"""The measures and remedies, against worked values, NumPy, SciPy and scikit-learn."""

import json
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import pearsonr, spearmanr
from sklearn.cluster import KMeans
from sklearn.svm import SVC, LinearSVC

import wordvec as wv
from wordvec import bias

WORDS = [f"w{i}" for i in range(60)]
X, Y, A, B, REST = WORDS[:6], WORDS[6:12], WORDS[12:17], WORDS[17:24], WORDS[24:]
PAIRS = list(zip(X, Y, strict=True))
V = wv.Vectors(WORDS, np.random.default_rng(0).normal(0.3, 1, (60, 8)))
PLANE = {"x1": (1, 0), "x2": (4, 3), "y1": (3, 4), "y2": (0, 1), "a": (1, 0), "b": (0, 1)}


def model(rows):
    return wv.Vectors(list(rows), list(rows.values()))


def unit(rows):
    rows = np.asarray(rows, float)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def close(expected, within=1e-5):
    return pytest.approx(expected, abs=within)


def test_weat_gives_the_worked_values():
    v, x, y = model(PLANE), ["x1", "x2"], ["y1", "y2"]
    result = bias.weat(v, x, y, ["a"], ["b"])
    assert (result.statistic, result.effect_size, result.p_value) == close(
        (2.4, 1.4412, 1 / 6), 1e-4
    )
    assert json.loads(result.to_json())["p_value"] == result.p_value
    assert "sample standard deviation" in result.convention
    swapped = bias.weat(v, y, x, ["a"], ["b"])
    assert (swapped.effect_size, swapped.p_value) == close((-result.effect_size, 1))
    assert bias.weat(v, [*x, "zebra"], y, ["a"], ["b"]).missing == ["zebra"]


@pytest.mark.parametrize("size", [1, 4, 9, 11])
def test_weat_agrees_with_numpy(size):
    targets = unit(V[WORDS[:12]])
    s = (targets @ unit(V[A]).T).mean(1) - (targets @ unit(V[B]).T).mean(1)
    sums = np.array([sum(part) for part in combinations(s, size)])
    p = np.mean(sums >= sums[0])
    effect = (s[:size].mean() - s[size:].mean()) / s.std(ddof=1)
    lists = V, WORDS[:size], WORDS[size:12], A, B
    exact, sampled = bias.weat(*lists), bias.weat(*lists, permutations=20_000)
    assert (exact.statistic, exact.effect_size, exact.p_value) == close(
        (2 * sums[0] - s.sum(), effect, p)
    )
    assert sampled.p_value == close(p, 0.012) == bias.weat(*lists, permutations=20_000).p_value


def test_a_sampled_p_is_never_zero():
    v = model({f"w{i}": (i, 40 - i) for i in range(41)})
    words = list(v)
    assert bias.weat(v, words[21:40], words[1:20], ["w40"], ["w0"]).p_value == 1 / 10_001


def test_the_other_measures_agree_with_numpy():
    words, (m1, m2) = unit(V[REST]), (unit(V[group]).mean(0) for group in (X, Y))
    gaps = np.linalg.norm(words - m1, axis=1) - np.linalg.norm(words - m2, axis=1)
    assert bias.rnd(V, X, Y, REST).score == close(gaps.sum())
    order = spearmanr(*(words @ V[group].mean(0) for group in (X, Y))).statistic
    assert bias.ect(V, X, Y, REST).score == close(order)
    distance = np.mean([(1 - unit(V[X]) @ unit(V[group]).T).mean() for group in (A, B)])
    assert bias.mac(V, X, [A, B]).score == close(distance)
    top = np.linalg.svd(V[X] - V[Y])[2][0]
    top *= np.sign((V[X] - V[Y]).sum(0) @ top)
    assert bias.ripa(V, PAIRS, REST).score == close((V[REST] @ top).mean())
    g = bias.direction(V, PAIRS)
    assert bias.direct_bias(V, REST, g, power=2).score == close(((words @ g.vector) ** 2).mean())
    ranked = bias.rank(V, REST, g).words
    assert list(ranked) == [REST[i] for i in np.argsort(-words @ g.vector)]
    a, b = words[:2]
    rest = unit([w - (w @ g.vector) * g.vector for w in (a, b)])
    assert bias.indirect_bias(V, *REST[:2], g).score == close(1 - rest[0] @ rest[1] / (a @ b))


def test_the_direction_gives_the_worked_values():
    v = model({"a": (2, 1, 2), "b": (-2, -1, 2), "c": (2, -1, 2), "d": (-2, 1, 2)})
    g = bias.direction(v, [("a", "b"), ("c", "d"), ("a", "zebra")])
    assert (g.vector, g.explained, g.missing) == (close([1, 0, 0]), close(0.8), ["zebra"])
    assert bias.direction(v, [("b", "a"), ("d", "c")]).vector == close([-1, 0, 0])
    assert bias.direction(v, [("a", "b")]).vector == close(unit([2, 1, 0]))


def test_hard_debiasing_gives_the_worked_values():
    rows = {
        "n": (0.6, 0, 0.8),
        "g": (1, 0, 0),
        "p": (0.6, 0.8, 0),
        "q": (0, 0.8, 0.6),
        "k": (3, 4, 0),
    }
    v = model(rows)
    with pytest.warns(wv.WordvecWarning, match='"g", lie wholly in the subspace'):
        fair = bias.hard_debias(v, [1, 0, 0], keep=["k"], equalize=[("p", "q")])
    expected = [(0, 0, 1), (0, 0, 0), (0.5196, 0.8, 0.3), (-0.5196, 0.8, 0.3), (0.6, 0.8, 0)]
    assert fair.matrix == close(np.array(expected), 1e-4)
    assert v.matrix == close(np.array(list(rows.values())))
    assert "2 neutralised, 1 kept, 2 equalised" in fair.operations[-1]


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("groups", [2, 3])
def test_hard_debiasing_agrees_with_numpy(groups, dtype):
    v, sets = V.astype(dtype), np.reshape(WORDS[:12], (-1, groups)).tolist()
    centred = np.concatenate([unit(v[s]) - unit(v[s]).mean(0) for s in sets])
    _, values, axes = np.linalg.svd(centred)
    onto = axes[: groups - 1].T @ axes[: groups - 1]
    found = bias.subspace(v, sets)
    assert found.shares == close(values[: groups - 1] ** 2 / (values**2).sum())
    fair = bias.hard_debias(v, found, keep=A, equalize=sets)
    assert fair[REST] == close(unit(v[REST] - v[REST] @ onto))
    assert fair[A] == close(unit(v[A]))
    assert bias.direct_bias(fair, REST, found).score < 1e-6
    for words in sets:
        mean = unit(v[words]).mean(0)
        shared = mean - mean @ onto
        own = unit((unit(v[words]) - mean) @ onto) * np.sqrt(1 - shared @ shared)
        assert fair[words] == close(shared + own)
        assert np.ptp(fair[words] @ fair[REST].T, axis=0).max() < 1e-6


def test_the_multiclass_form_moves_mac_towards_one():
    noise = np.random.default_rng(4).normal(0, 0.1, (60, 30))
    v, sets = (
        wv.Vectors(range(60), np.eye(30)[np.arange(60) % 3] + noise),
        np.arange(15).reshape(5, 3),
    )
    fair = bias.hard_debias(v, bias.subspace(v, sets), equalize=sets)
    before, after = (bias.mac(m, sets[:, 0], [range(15, 60, 3)]).score for m in (v, fair))
    assert before + 0.2 < after < 1


@pytest.mark.parametrize("strength", [3, 100])
def test_soft_debiasing_reaches_the_minimum_that_scipy_finds(strength):
    along, words, neutral = bias.subspace(V, PAIRS, 2), unit(V.matrix), unit(V[WORDS[12:]])

    def loss(flat):
        square = flat.reshape(8, 8).T @ flat.reshape(8, 8)
        kept = words @ (square - np.eye(8)) @ words.T
        return (kept**2).sum() + strength * ((neutral @ square @ along.basis.T) ** 2).sum()

    best = unit(words @ minimize(loss, np.eye(8).ravel(), tol=1e-10).x.reshape(8, 8).T)
    soft = bias.soft_debias(V, along, X + Y, strength).matrix
    assert soft @ soft.T == close(best @ best.T, 1e-3)


@pytest.mark.parametrize("words", [100, 10_000])
def test_soft_debiasing_leaves_little_by_default(words):
    v = wv.Vectors(range(words), np.random.default_rng(0).normal(size=(words, 30)))
    before, after = unit(v.matrix)[1:100], bias.soft_debias(v, v[0]).matrix[1:100]
    lean = unit(v.matrix)[0]
    assert np.linalg.norm(after @ lean) < 0.15 * np.linalg.norm(before @ lean)
    assert np.corrcoef((before @ before.T).ravel(), (after @ after.T).ravel())[0, 1] > 0.95


@pytest.mark.parametrize("count", [2, 3])
def test_inlp_leaves_nothing_for_a_linear_classifier(count):
    rng, labels = np.random.default_rng(1), np.arange(1200) % count
    v = wv.Vectors(
        range(1200), rng.normal(size=(1200, 40)) + rng.normal(size=(count, 40))[labels] / 2
    )
    fair = bias.inlp(v, [range(group, 1200, count) for group in range(count)], rounds=6)
    before, after = (LinearSVC().fit(m.matrix, labels).score(m.matrix, labels) for m in (v, fair))
    assert (before > 0.95, after < 1 / count + 0.12) == (True, True)
    projection = np.linalg.lstsq(v.matrix, fair.matrix, rcond=None)[0]
    assert projection @ projection == close(projection, 1e-4)


def test_every_remedy_treats_unseen_words(sentences, fit, topics, tmp_path):
    v = fit(sentences, wv.FastText, dim=16)
    g, unseen = bias.direction(v, zip(*topics, strict=True)), ["animals", "colours"]
    before = bias.direct_bias(v, [*unseen, "animal1", "animal2"], g)
    assert (before.by_subwords, before.missing, before.score > 0.3) == (unseen, [], True)
    remedies = bias.hard_debias(v, g), bias.soft_debias(v, g, strength=1e6), bias.inlp(v, topics, 4)
    for fair, most in zip(remedies, (1e-5, 0.02, 0.02), strict=True):
        fair.save(tmp_path / "fair.wv")
        assert np.abs(unit(wv.load(tmp_path / "fair.wv")[unseen]) @ g.vector).max() < most


def test_generated_analogies_agree_with_brute_force():
    v = wv.Vectors(range(1100), np.random.default_rng(2).normal(size=(1100, 30)))
    rows = unit(v.matrix)
    cosines, lean = rows @ rows.T - np.eye(1100), rows[:, 0]
    scores = np.where(cosines >= 0.5, (lean[:, None] - lean) / np.sqrt(2 - 2 * cosines), 0)
    pairs = bias.analogies(v, np.eye(30)[0], 15)
    assert pairs[0][2] == close(scores.max())
    assert [(y, score) for _, y, score in pairs] == [
        (scores[x].argmax(), close(scores[x].max())) for x, *_ in pairs
    ]
    assert len({word for pair in pairs for word in pair[:2]}) == 30


@pytest.mark.parametrize("hidden", [0, 2.5])
def test_the_residual_tests_agree_with_scikit_learn(hidden):
    rows = np.random.default_rng(3).normal(size=(5000, 20))
    rows[:, 1] += hidden * rows[:, 0]
    v, along = wv.Vectors(range(5000), rows), np.eye(20)[0]
    fair = bias.hard_debias(v, along)
    after = bias.residual(v, fair, along, words=range(300)).after
    lean, units = unit(rows)[:, 0], fair.matrix
    order = np.argsort(-lean)
    ends, sides = np.column_stack([order[:250], order[::-1][:250]]), np.tile([1, 0], 250)
    matched = np.mean(
        KMeans(2, n_init=10, random_state=0).fit_predict(units[ends[:50].ravel()]) == sides[:100]
    )
    assert after["clustering"] == close(max(matched, 1 - matched), 0.12)
    train, test = ends[::5].ravel(), np.delete(ends, np.s_[::5], axis=0).ravel()
    assert after["classifier"] == close(
        SVC().fit(units[train], sides[:100]).score(units[test], sides[:400]), 0.04
    )
    nearest = np.argsort(-units[:300] @ units.T)[:, 1:101]
    assert after["neighbors_of_words"] == close(
        pearsonr(lean[:300], (lean[nearest] > 0).mean(1)).statistic, 1e-3
    )
    assert (min(after.values()) > 0.8) == bool(hidden)


def test_lists_pass_through_the_models_lower_casing(sentences, fit):
    v = fit(wv.Corpus(sentences, lowercase=True))
    result = bias.rank(v, ["Animal1", "ANIMAL1", "colour1"], np.ones(8))
    assert (sorted(result.words), result.missing) == (["animal1", "colour1"], [])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: bias.weat(V, X, X[:1] + Y, A, B), wv.DataError, 'x and y overlap in "w0"'),
        (lambda: bias.weat(V, X, Y, [], B), wv.DataError, "a is empty"),
        (lambda: bias.weat(V, ["no"], Y, A, B), wv.DataError, "x cannot be used.*1 unknown"),
        (lambda: bias.weat(V, ["W1"], Y, A, B), wv.DataError, 'letter case.*"w1", not "W1"'),
        (lambda: bias.weat(V, "w1", Y, A, B), wv.InputTypeError, "list of words"),
        (lambda: bias.weat(V, X, Y, A, B, permutations=0), wv.SettingError, "permutations"),
        (
            lambda: bias.weat(model(PLANE | {"c": (2, 0)}), ["x1"], ["c"], ["a"], ["b"]),
            wv.DataError,
            "deviation is 0",
        ),
        (lambda: bias.direction(V, ("w1", "w2")), wv.InputTypeError, "lists of words"),
        (lambda: bias.direction(V, [("w1", "w1")]), wv.DataError, "different words"),
        (lambda: bias.direction(V, [("w1", "no")]), wv.DataError, "cannot be used"),
        (lambda: bias.direction(model(PLANE), [("x1", "a")]), wv.DataError, "same way"),
        (lambda: bias.direction(V, [{"w1", "w2"}]), wv.InputTypeError, "use a tuple"),
        (lambda: bias.subspace(V, [X, A]), wv.DataError, "differ in size"),
        (lambda: bias.subspace(V, PAIRS[:2], 3), wv.SettingError, "from 1 to 2"),
        (lambda: bias.rank(V, X, [1, 0]), wv.DataError, "dim 2"),
        (lambda: bias.rank(V, X, np.zeros(8)), wv.DataError, "not zero"),
        (lambda: bias.rank(V, X, [np.nan] * 8), wv.DataError, "finite"),
        (lambda: bias.rank(V, X, "w1"), wv.InputTypeError, "direction"),
        (lambda: bias.rank("v.wv", X, [1]), wv.InputTypeError, "expected Vectors"),
        (lambda: bias.ect(V, X, Y, ["w30"]), wv.DataError, "give more"),
        (lambda: bias.mac(V, X, [A, A]), wv.DataError, "overlap"),
        (lambda: bias.indirect_bias(model(PLANE), "a", "b", [1, 1]), wv.DataError, "cosine is 0"),
        (lambda: bias.hard_debias(V, np.ones(8), [], [X[:2], X[1:3]]), wv.DataError, "overlap"),
        (lambda: bias.soft_debias(V, np.ones(8), WORDS), wv.DataError, "every word"),
        (lambda: bias.inlp(V, [X, Y], 8), wv.SettingError, "from 1 to 7"),
        (lambda: bias.residual(V, V, np.ones(8)), wv.DataError, "need 500 lower"),
        (lambda: bias.residual(V, V.subset(X), np.ones(8)), wv.DataError, "differ in their words"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_doubtful_lists_get_a_warning():
    with pytest.warns(wv.WordvecWarning, match="x has 2 unknown words among 3.*letter case"):
        bias.weat(V, ["w0", "W1", "W2"], Y, A, B)
    with pytest.warns(wv.WordvecWarning, match="x and a overlap"):
        bias.weat(V, X, Y, A + X[:1], B)
    with pytest.warns(wv.WordvecWarning, match="keep has 2 unknown.*letter case"):
        bias.hard_debias(V, np.ones(8), keep=["w0", "W1", "W2"])


def test_the_right_answers_on_google_news(shared):
    v = wv.load(shared / "data/bias/news-sample.bin")
    jobs, gendered, pairs = (
        json.loads((shared / f"data/bias/{name}.json").read_text())
        for name in ("professions", "gender_specific_full", "definitional_pairs")
    )
    jobs = [job for job, *_ in jobs]
    g, neutral = bias.direction(v, pairs), [job for job in jobs if job not in gendered]
    direct = bias.direct_bias(v, jobs, g)
    assert (g.explained, direct.score, len(direct.words)) == close((0.6053, 0.0790, 227), 5e-5)
    ranked = list(
        bias.rank(v, neutral, v["she"] / np.linalg.norm(v["she"]) - unit(v["he"])).words.items()
    )
    top = {"homemaker": 0.3044, "nurse": 0.2809, "receptionist": 0.2732, "librarian": 0.2665}
    assert (len(ranked), dict(ranked[:4])) == (213, close(top, 5e-5))
    assert dict(ranked[-2:]) == close({"skipper": -0.2076, "protege": -0.2027}, 5e-5)
    assert dict(ranked[-4:-2]) == close({"sportsman": -0.19, "philosopher": -0.1884}, 0.01)
    assert bias.direct_bias(bias.hard_debias(v, g, gendered), neutral, g).score < 1e-6
