"""The gensim adapter, against gensim itself and against the native trainers."""

import pickle

import gensim.models as real
import numpy as np
import pytest
from gensim.test.utils import datapath, lee_corpus_list
from gensim.utils import simple_preprocess

import wordvec as wv
from wordvec.compat.gensim import models, utils
from wordvec.compat.gensim.models.callbacks import CallbackAny2Vec
from wordvec.compat.gensim.models.doc2vec import TaggedDocument

SMALL = {"vector_size": 16, "sample": 0, "workers": 1}
LOSSES = [{}, {"hs": 1, "negative": 0}, {"hs": 1}]


def knows_its_topic(keyed, word="animal1"):
    return all(other[0] == word[0] for other, _ in keyed.most_similar(word))


def test_it_runs_without_gensim(python):
    code = """
        sys.modules["gensim"] = None
        from wordvec.compat.gensim.models import Word2Vec
        print(len(Word2Vec([["a", "b", "c"]] * 999).wv))
    """
    assert python(code) == "3"


@pytest.mark.parametrize("loss", LOSSES, ids=str)
def test_a_loop_of_single_epochs_learns_as_one_call_does(loss, sentences):
    whole = models.Word2Vec(sentences, epochs=4, compute_loss=True, **SMALL, **loss)
    model = models.Word2Vec(**SMALL, **loss)
    model.build_vocab(sentences)
    rates = np.linspace(0.025, 0.0001, 5)
    total = 0
    for at in range(4):
        how = {"start_alpha": rates[at], "end_alpha": rates[at + 1], "compute_loss": True}
        model.train(sentences, total_examples=len(sentences), epochs=1, **how)
        total += model.get_latest_training_loss()
    assert knows_its_topic(model.wv)
    assert total == pytest.approx(whole.get_latest_training_loss(), rel=0.02)


def test_both_losses_add_up(sentences, fit):
    losses = {
        loss: fit(sentences, loss=loss, lr=1e-9, epochs=1).history[0].loss
        for loss in ("negative", "hierarchical", "both")
    }
    assert losses["both"] == pytest.approx(losses["negative"] + losses["hierarchical"], rel=0.01)


def test_training_starts_from_what_was_written_and_updates_keep_rows(sentences):
    model = models.Word2Vec(sentences, **SMALL)
    before = list(model.wv.index_to_key)
    held = model.wv.vectors
    held[0] = 7
    model.train(sentences, total_examples=1, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    assert held is model.wv.vectors
    assert held[0] == pytest.approx(7)
    more = [["animal_new", *words] for words in sentences if words[0][0] == "a"]
    model.wv.vectors[0] = model.wv.vectors[1]
    model.build_vocab(more, update=True)
    model.train(more, total_examples=len(more), epochs=5, start_alpha=0.025)
    assert model.wv.index_to_key == [*before, "animal_new"]
    assert model.wv.similarity("animal_new", "animal2") > model.wv.similarity(
        "animal_new", "colour2"
    )


def test_callbacks_see_each_epoch(sentences):
    seen = []

    class Watcher(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append(model.wv["animal1"].copy())

    model = models.Word2Vec(sentences, epochs=3, callbacks=[Watcher()], **SMALL)
    assert len(np.unique(seen, axis=0)) == 3
    assert np.array_equal(seen[-1], model.wv["animal1"])


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "Doc2Vec"])
@pytest.mark.parametrize("loss", LOSSES, ids=str)
def test_a_saved_or_pickled_model_goes_on_alike(kind, loss, sentences, tmp_path):
    text = sentences[:300]
    if kind == "Doc2Vec":
        text = [
            TaggedDocument(words, [f"d{at}" if at % 2 else at]) for at, words in enumerate(text)
        ]
    model = getattr(models, kind)(text, **SMALL, **loss)
    model.save(tmp_path / "model")
    copies = [type(model).load(tmp_path / "model"), pickle.loads(pickle.dumps(model))]
    for own in model, *copies:
        own.train(text, total_examples=len(text), epochs=1)
    for copy in copies:
        assert copy.wv.index_to_key == model.wv.index_to_key
        assert np.array_equal(copy.wv.vectors, model.wv.vectors)
        assert kind != "Doc2Vec" or np.array_equal(copy.dv["d1"], model.dv["d1"])
        assert kind != "FastText" or np.array_equal(copy.wv["animals"], model.wv["animals"])
    assert wv.load(tmp_path / "model").dim == 16


@pytest.mark.parametrize("loss", LOSSES, ids=str)
def test_documents_with_several_tags_are_found_again(loss, sentences):
    text = [TaggedDocument(words, [at, words[0][0]]) for at, words in enumerate(sentences[:300])]
    model = models.Doc2Vec(text, dm=0, epochs=20, **SMALL, **loss)
    vector = model.infer_vector(["animal1", "animal2", "animal3"])
    near, far = model.dv.cosine_similarities(vector, model.dv[["a", "c"]])
    assert near > far + 0.3


def test_a_pickle_is_never_opened_and_the_error_converts_it(sentences, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    theirs = real.Word2Vec(sentences, **SMALL)
    theirs.save("old")
    with pytest.raises(wv.DataError, match="pickle") as error:
        models.Word2Vec.load("old")
    exec("\n".join(line.strip() for line in str(error.value).splitlines()[1:]))
    model = models.Word2Vec.load("converted.wv")
    assert np.array_equal(model.syn1neg, theirs.syn1neg)
    assert (model.sg, model.window, model.sample) == (0, 5, 0)


@pytest.mark.parametrize("option", [{"cbow_mean": 0}, {"null_word": 1}])
def test_what_cannot_be_honoured_is_refused(option, sentences):
    with pytest.raises(wv.SettingError, match="adapter has no"):
        models.Word2Vec(sentences, **option)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_queries_and_scores_equal_gensims():
    path = datapath("euclidean_vectors.bin")
    both = [own.KeyedVectors.load_word2vec_format(path, binary=True) for own in (models, real)]
    for name in "most_similar", "most_similar_cosmul":
        ours, theirs = (dict(getattr(keyed, name)(["war", "call"], ["israel"])) for keyed in both)
        assert ours == pytest.approx(theirs, abs=1e-5)
    ours, theirs = (k.evaluate_word_analogies(datapath("questions-words.txt")) for k in both)
    assert ours == theirs
    ours, theirs = (k.evaluate_word_pairs(datapath("wordsim353.tsv")) for k in both)
    assert (ours[1][0], ours[2]) == pytest.approx((theirs[1][0], theirs[2]), abs=1e-4)


def test_tokens_and_phrases_equal_gensims():
    text = "Élan, don't _x 2nd a_b supercalifragilisticexpialidocious Ωmega"
    assert utils.simple_preprocess(text, True) == simple_preprocess(text, True)
    how = {"connector_words": real.phrases.ENGLISH_CONNECTOR_WORDS, "threshold": 5}
    ours, theirs = (own.Phrases(lee_corpus_list, **how) for own in (models, real))
    assert dict(ours.vocab) == theirs.vocab
    assert list(ours.freeze()[lee_corpus_list]) == list(theirs.freeze()[lee_corpus_list])
    assert how["connector_words"] == models.phrases.ENGLISH_CONNECTOR_WORDS
