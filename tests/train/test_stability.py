"""The defaults on data that is not prose: few words, skewed counts, random walks."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import wordvec as wv

TRAINERS = [
    wv.SkipGram(),
    wv.CBOW(),
    wv.FastText(),
    wv.FastText(architecture="cbow"),
    wv.SkipGram(loss="hierarchical"),
    wv.GloVe(),
    wv.NNLM(),
]


def zipf_text(words, exponent, tokens):
    shares = np.arange(1.0, words + 1) ** -exponent
    ids = np.random.default_rng(words).choice(words, tokens, p=shares / shares.sum())
    return [["w0", "w1"] * 5] + [[f"w{word}" for word in line] for line in ids.reshape(-1, 50)]


@pytest.mark.parametrize("trainer", TRAINERS, ids=repr)
@settings(max_examples=6)
@given(digits=st.floats(np.log10(2), 5), exponent=st.floats(0, 3))
@example(digits=np.log10(2), exponent=3)
@example(digits=np.log10(8), exponent=0)
@example(digits=5, exponent=2)
def test_no_trainer_diverges_at_its_defaults(trainer, digits, exponent):
    v = trainer.fit(zipf_text(round(10**digits), exponent, 10_000))
    assert np.abs(v.matrix).max() < 20
    assert v.history[-1].loss <= 1.05 * v.history[0].loss + 0.05


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("own", [{}, {"window": 10, "sample": 0, "epochs": 2, "lr": 0.05}])
def test_the_karate_club_is_learnt_as_well_as_gensim_learns_it(loss, own):
    import networkx as nx
    from gensim.models import Word2Vec

    graph, rng = nx.karate_club_graph(), np.random.default_rng(0)
    pairs = np.triu_indices(len(graph), 1)
    links = nx.to_numpy_array(graph, weight=None)[pairs]
    nodes = [str(node) for node in graph]

    def walk(node):
        return [str(node := rng.choice(list(graph[node]))) for _ in range(80)]

    def auc(rows):
        unit = rows / np.linalg.norm(rows, axis=1)[:, None]
        return roc_auc_score(links, (unit @ unit.T)[pairs])

    walks = [walk(node) for _ in range(10) for node in graph]
    theirs = {"alpha" if name == "lr" else name: value for name, value in own.items()}
    theirs |= {"hs": 1, "negative": 0} if loss == "hierarchical" else {}
    gaps = [
        auc(wv.SkipGram(loss=loss, seed=seed, **own).fit(walks, threads=1)[nodes])
        - auc(Word2Vec(walks, sg=1, seed=seed, workers=1, **theirs).wv[nodes])
        for seed in range(3)
    ]
    assert np.mean(gaps) > -0.03


def test_shortcuts_are_left_out_only_where_few_words_fill_the_text():
    def sharing(words, exponent):
        trainer = wv.SkipGram(dim=2, epochs=1, min_count=0)
        return trainer.fit(zipf_text(words, exponent, 100_000)).settings["negative_sharing"]

    assert [sharing(30, 0), sharing(100_000, 1.5), sharing(5000, 1)] == ["pair", "pair", "pool"]


def test_text_without_rare_words_takes_fewer_epochs():
    def epochs(words, exponent):
        return wv.CBOW(dim=2).fit(zipf_text(words, exponent, 100_000)).settings["epochs"]

    assert [epochs(100, 0), epochs(1000, 0), epochs(10_000, 1)] == [1, 8, 40]


def test_two_threads_learn_a_short_run_as_far_as_one():
    rng = np.random.default_rng(1)
    kinds = rng.integers(0, 850, (10, 60))
    sets = [np.union1d(rng.choice(own, 6), rng.integers(0, 850, 20)) for own in [*kinds] * 100]
    corpus = wv.Corpus([own.tolist() for own in sets])
    trainer = wv.CBOW(dim=300, window=500, sample=1e-3, epochs=30, lr=0.025, final_lr=0.0175)
    one, two = (np.linalg.norm(trainer.fit(corpus, threads=n).matrix) for n in (1, 2))
    assert two > 0.9 * one
