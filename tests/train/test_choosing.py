"""What a classifier chooses on held-out texts."""

import random

import numpy as np
import pytest

import wordvec as wv

CHOSEN = ["loss", "lr", "word_ngrams", "maxn", "selectivity"]


def corpus(make, count=1500, seed=0):
    rng = random.Random(seed)
    labels = [rng.randrange(2) for _ in range(count)]
    filler = lambda: " ".join(f"w{rng.randrange(50)}" for _ in range(5))  # noqa: E731
    return wv.Corpus.from_texts([f"{make(rng, own)} {filler()}" for own in labels], labels=labels)


def by_word(rng, label):
    return ["tea", "soap"][label]


def by_order(rng, label):
    return ["dog bites man", "man bites dog"][label]


def by_ending(rng, label):
    return "".join(rng.choices("bcdfgh", k=8)) + ["ing", "ous"][label]


@pytest.mark.parametrize(
    ("make", "ngrams"), [(by_word, (1, 0)), (by_order, (2, 0)), (by_ending, (1, 4))]
)
def test_the_ngrams_are_those_that_the_labels_need(make, ngrams):
    model = wv.Supervised().fit(corpus(make))
    assert (model.settings["word_ngrams"], model.settings["maxn"]) == ngrams
    assert model.test(corpus(make, seed=1)).precision > 0.98


def test_a_given_setting_is_obeyed():
    given = {"word_ngrams": 1, "loss": "softmax", "lr": 3.0, "selectivity": 0.1}
    model = wv.Supervised(**given).fit(corpus(by_order))
    assert model.settings.items() >= given.items()
    assert model.test(corpus(by_order, seed=1)).precision < 0.55


def test_the_choice_is_the_same_on_any_threads_and_memory_and_repeats_the_model():
    train = corpus(lambda rng, label: by_ending(rng, label ^ (rng.random() < 0.3)))
    first = wv.Supervised().fit(train, threads=1)
    other = wv.Supervised().fit(train, threads=7, memory="1MB")
    assert [first.settings[name] for name in CHOSEN] == [other.settings[name] for name in CHOSEN]
    again = wv.Supervised(**first.settings).fit(train, threads=1)
    assert again.explain("bcding").score == first.explain("bcding").score


def test_selectivity_is_the_divergence_of_a_words_labels():
    texts = ["tea cup"] * 30 + ["soap cup"] * 5 + ["soap tea"] * 5
    train = wv.Corpus.from_texts(texts, labels=[0] * 30 + [1] * 10)
    model = wv.Supervised(selectivity=0.5, word_ngrams=1).fit(train)
    shares = np.array([0.75, 0.25])

    def weight(counts):
        own = (counts + 1.5 * shares) / (sum(counts) + 1.5)
        told = own @ np.log(own / shares) / -(shares @ np.log(shares)) + 0.03
        return told**0.5 * (1 + np.log(41 / (1 + sum(counts))))

    found = dict(model.explain("tea soap", label=1).shares)
    tea, soap = (found[word] / model.vectors[word][1] for word in ("tea", "soap"))
    assert tea / soap == pytest.approx(weight([30, 5]) / weight([0, 10]), rel=1e-3)


def test_the_labels_that_trials_leave_out_are_still_learnt():
    rng = random.Random(0)
    labels = [rng.sample(range(1300), 12) for _ in range(1500)]
    texts = [" ".join(f"w{label}" for label in own) for own in labels]
    model = wv.Supervised(maxn=0).fit(wv.Corpus.from_texts(texts, labels=labels))
    assert set(model.labels) == set().union(*labels)


def test_a_file_that_is_sorted_by_topic_gives_as_good_a_model():
    def topics(seed):
        rng = random.Random(seed)
        own = sorted(rng.randrange(20) for _ in range(4000))
        texts = [f"t{topic}w{rng.randrange(9)} any{rng.randrange(50)}" for topic in own]
        return wv.Corpus.from_texts(texts, labels=[topic % 2 for topic in own]), texts

    model, (test, texts) = wv.Supervised().fit(topics(0)[0]), topics(1)
    assert model.test(test).precision == 1
    assert model.predict(texts).probabilities.mean() > 0.98
