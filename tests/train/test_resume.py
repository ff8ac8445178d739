"""Checkpoints, and going on from earlier vectors."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import wordvec as wv

GOING_ON = [wv.SkipGram, wv.CBOW, wv.FastText, wv.GloVe, wv.NNLM]


def stop_after(number):
    return lambda epoch: epoch.stop() if epoch.number == number else None


def saved(vectors, path):
    vectors.save(path)
    return path.read_bytes()


@pytest.mark.parametrize("trainer", [*GOING_ON, wv.PPMI, wv.LSA])
def test_a_resumed_run_ends_with_the_same_bytes(trainer, sentences, tmp_path):
    model, seen, out = trainer(dim=8, epochs=4), [], tmp_path / "model.wv"
    whole = saved(model.fit(sentences, threads=1), out)
    model.fit(sentences, threads=1, checkpoint=tmp_path / "run", on_epoch=stop_after(2))
    for _ in range(2):
        v = model.fit(sentences, threads=1, checkpoint=tmp_path / "run", on_epoch=seen.append)
        assert saved(v, out) == whole
    assert [epoch.number for epoch in seen] == [3, 4]


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGKILL")
@pytest.mark.parametrize("model", ["SkipGram", "FastText", "GloVe"])
def test_twenty_kills_lose_nothing(python, corpus_file, tmp_path, model):
    # Each child is killed at a random moment after it has saved once, so each gets further.
    code = """
        import os, random, time, warnings
        warnings.simplefilter("ignore")
        corpus, state = wv.Corpus([sys.argv[1]] * 50), sys.argv[2] + "/checkpoint.state"
        trainer = getattr(wv, sys.argv[3])(dim=4, window=2, epochs=25)
        whole, rng = trainer.fit(corpus, threads=1), random.Random(0)
        saving = {"checkpoint": sys.argv[2], "checkpoint_seconds": 0}
        resume = lambda: trainer.fit(corpus, threads=1, **saving)
        stamp = lambda: os.path.exists(state) and os.stat(state).st_mtime_ns
        for _ in range(20):
            before, start = stamp(), time.monotonic()
            if not (child := os.fork()):
                resume()
                os._exit(0)
            while stamp() == before and time.monotonic() - start < 2:
                time.sleep(0.0002)
            time.sleep(rng.random() * min(0.02, (time.monotonic() - start) / 4))
            os.kill(child, 9)
            assert os.waitpid(child, 0)[1] in (0, 9)
        v = resume()
        print(v.matrix.tobytes() == whole.matrix.tobytes(), v.history == whole.history)
    """
    assert python(code, corpus_file, tmp_path, model) == "True True"
    assert {path.name for path in tmp_path.iterdir()} == {"checkpoint.lock", "checkpoint.state"}


def test_another_run_is_refused_with_the_cause(sentences, tmp_path):
    first = wv.SkipGram(dim=8, epochs=1).fit(sentences, checkpoint=tmp_path)
    for trainer, text, init, cause in [
        (wv.SkipGram(dim=9, epochs=1), sentences, None, "dim was 8, and is now 9"),
        (wv.GloVe(dim=8), sentences, None, 'model was "skipgram"'),
        (wv.SkipGram(dim=8, epochs=1), sentences[::-1], None, "another corpus"),
        (wv.SkipGram(dim=8, epochs=1), sentences, first, "another init"),
    ]:
        with pytest.raises(wv.SettingError, match=cause):
            trainer.fit(text, checkpoint=tmp_path, init=init)


def test_a_second_process_is_refused(corpus_file, tmp_path):
    def intrude(_):
        command = ["train", corpus_file, "-o", tmp_path / "out", "--checkpoint", tmp_path]
        done = subprocess.run(
            [sys.executable, "-m", "wordvec", *command], capture_output=True, text=True
        )
        assert (done.returncode, "another run is using it" in done.stderr) == (1, True)

    wv.SkipGram(dim=8, epochs=1).fit(corpus_file, checkpoint=tmp_path, on_epoch=intrude)


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")
def test_a_failed_write_keeps_the_previous_checkpoint(python, corpus_file, tmp_path):
    code = """
        import resource
        fill = lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        try:
            wv.SkipGram(dim=8, epochs=3).fit(sys.argv[1], checkpoint=sys.argv[2], on_epoch=fill)
        except wv.FileError as error:
            print(error)
    """
    assert str(tmp_path) in python(code, corpus_file, tmp_path)
    seen = []
    wv.SkipGram(dim=8, epochs=3).fit(corpus_file, checkpoint=tmp_path, on_epoch=seen.append)
    assert [epoch.number for epoch in seen] == [2, 3]


def test_a_checkpoint_of_format_version_1_still_resumes(tmp_path):
    shutil.copy(
        Path(__file__).parents[1] / "data" / "version-1.state", tmp_path / "checkpoint.state"
    )
    trainer, seen = wv.SkipGram(dim=2, min_count=1, epochs=2), []
    v = trainer.fit([["a", "b", "c"]], checkpoint=tmp_path, on_epoch=seen.append)
    assert [epoch.number for epoch in seen] == [2]
    # The first epoch is the file's, and the second moves its rows only a little.
    assert v.history[0].loss == 4.159623158593306
    np.testing.assert_allclose(
        v.matrix, [[0.04, 0.032], [-0.15, 0.311], [0.21, -0.256]], atol=0.005
    )


@pytest.mark.parametrize(
    ("trainer", "last_loss"),
    [
        (wv.CBOW(dim=4, epochs=4, sample=0), 2.3257),
        (wv.FastText(dim=4, epochs=4, sample=0, minn=4, maxn=4), 2.6156),
        (wv.GloVe(dim=4, epochs=4), 0.0285),
        (wv.NNLM(dim=4, epochs=4, hidden=2, window=1), 1.7907),
        (wv.Doc2Vec(dim=4, epochs=4, sample=0), 3.8563),
        (wv.Supervised(dim=4, epochs=4), 0.0015),
    ],
    ids=lambda value: type(value).__name__,
)
def test_each_trainer_resumes_its_checkpoint_of_format_version_1(trainer, last_loss, tmp_path):
    """Each file holds three epochs. `last_loss` is what the release that wrote it went on to."""
    stored = (
        Path(__file__).parents[1] / "data" / "checkpoints-1" / f"{type(trainer).__name__}.state"
    )
    shutil.copy(stored, tmp_path / "checkpoint.state")
    lines, seen = [["red", "green", "blue"], ["oak", "ash", "elm"]] * 30, []
    if isinstance(trainer, wv.Supervised):
        lines = [[f"__label__{line[0]}", *line] for line in lines]
    trainer.fit(lines, checkpoint=tmp_path, on_epoch=seen.append, threads=1)
    assert [(epoch.number, epoch.loss) for epoch in seen] == [
        (4, pytest.approx(last_loss, rel=0.03))
    ]


@pytest.mark.parametrize("trainer", GOING_ON)
def test_more_text_adds_words_and_sums_counts(trainer):
    old = trainer(dim=4, min_count=1).fit([list("abc")])
    still = trainer(dim=4, min_count=1, lr=1e-12).fit([list("cddd")], init=old)
    assert dict(zip(still.words, still.counts, strict=True)) == {"d": 3, "c": 2, "a": 1, "b": 1}
    np.testing.assert_allclose(still[list("abc")], old[list("abc")], atol=1e-6)
    new = trainer(dim=4, min_count=1).fit([list("cddd")], init=old)
    assert np.abs(new["d"] - still["d"]).max() > 1e-4
    np.testing.assert_allclose(new[list("ab")], old[list("ab")], atol=1e-6)


@pytest.mark.parametrize("trainer", GOING_ON)
def test_a_new_word_finds_its_place_among_frozen_ones(trainer, sentences, topics):
    mixed = [[a, b] for a in topics[0] for b in topics[1]]
    model = trainer(dim=8, epochs=10)
    old = model.fit(sentences + mixed, threads=1)
    text = [["zebu" if word == "animal3" else word for word in line] for line in sentences + mixed]
    new = model.fit(text, init=old, freeze=True, threads=1)
    assert new[list(old.words)].tobytes() == old.matrix.tobytes()
    assert new.similar("zebu", k=1)[0].word in topics[0]
    if trainer is wv.FastText:
        assert new["animal"].tobytes() == old["animal"].tobytes()
    if trainer is wv.NNLM:
        ranked = [[hit.word for hit in v.predict(["animal1"], k=41)] for v in (old, new)]
        assert ranked[0] == [word for word in ranked[1] if word != "zebu"]
    else:
        assert new.subset(old.words).context.tobytes() == old.context.tobytes()


@pytest.mark.parametrize("trainer", GOING_ON)
def test_a_little_text_does_not_undo_what_much_text_taught(trainer, sentences, topics):
    mixed = [[a, b] for a in topics[0] for b in topics[1]]
    old = trainer(dim=8).fit(sentences * 5 + mixed, threads=1)
    # In the new text, two words change sides, and a new one comes.
    swap = {"animal1": "colour1", "colour1": "animal1", "animal3": "zebu"}
    more = [[swap.get(word, word) for word in line] for line in sentences[:40]]
    kept, free = (trainer(dim=8).fit(more, init=old, init_weight=w, threads=1) for w in (1, 0))
    assert kept.similar("animal1", k=1)[0].word in [*topics[0], "zebu"]
    # CBOW's new word takes up whatever its neighbours mispredict, so its text has no such change.
    same = [[word.replace("animal3", "zebu") for word in line] for line in sentences[:40]]
    grown = trainer(dim=8).fit(same, init=old, threads=1) if trainer is wv.CBOW else kept
    assert grown.similar("zebu", k=1)[0].word in topics[0]
    moved = [np.linalg.norm(v[old.words] - old.matrix) for v in (kept, free)]
    assert moved[0] < moved[1] / 2


def test_an_extended_subword_model_exports_what_it_answers(fit, sentences, tmp_path):
    old = fit(sentences, wv.FastText, buckets=500)
    new = wv.FastText(dim=8, buckets=500, min_count=1).fit([["animal1", "zebu"]] * 9, init=old)
    new.save(tmp_path / "model.bin", format="fasttext")
    words = [*new.words, "zebus"]
    np.testing.assert_allclose(wv.load(tmp_path / "model.bin")[words], new[words], atol=1e-5)
    with pytest.raises(wv.SettingError, match="buckets=500"):
        wv.FastText(dim=8).fit(sentences, init=old)


@pytest.mark.parametrize("trainer", GOING_ON)
def test_vectors_without_context_go_on_with_a_warning(trainer, sentences):
    old = wv.Vectors(["zebu", "aardvark", "animal1"], np.eye(3))
    with pytest.warns(wv.WordvecWarning, match="start afresh"):
        new = trainer(dim=3).fit(sentences, init=old)
    assert (len(new), new.words[:3], new.counts) == (42, list(old.words), None)


def test_ngrams_that_no_kept_word_has_go_on_too(fit, sentences, topics):
    old = fit(sentences, wv.FastText).subset(topics[0])
    with pytest.warns(wv.WordvecWarning, match="start afresh"):
        new = wv.FastText(dim=8).fit([["animal1", "zebu"]] * 9, init=old.prune(), freeze=True)
    assert new["colour"].tobytes() == old["colour"].tobytes() != bytes(32)


def test_what_cannot_go_on_says_why(sentences):
    old = wv.Vectors(["a", "b"], np.eye(2))
    for trainer, options, message in [
        (wv.SkipGram(), {"init": old}, "set dim=2"),
        (wv.SkipGram(), {"freeze": True}, "freeze needs init"),
        (wv.SkipGram(), {"init_weight": 0}, "init_weight needs init"),
        (wv.SkipGram(dim=2), {"init": old, "init_weight": -1}, "init_weight (must|cannot) be"),
        (wv.SkipGram(dim=2), {"init": old, "init_weight": "1"}, "init_weight (must|cannot) be"),
        (wv.PPMI(dim=2), {"init": old}, "old and new text together"),
        (wv.SkipGram(), {"checkpoint_seconds": -1}, "checkpoint_seconds"),
    ]:
        with pytest.raises(wv.SettingError, match=message):
            trainer.fit(sentences, **options)
