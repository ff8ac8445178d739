"""Files of each format version give the answers that they gave when they were written."""

from pathlib import Path

import pytest

import wordvec as wv

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize(
    ("version", "expected", "tokens"),
    [(1, [0.997991, 0.998421], ["tea"]), (2, [0.999746, 0.999772], ["tea", "😀"])],
)
def test_classifiers(version, expected, tokens):
    model = wv.load_classifier(DATA / f"version-{version}.classifier")
    found = model.predict(["tea 😀", "soap"])
    assert found.labels[:, 0].tolist() == ["a", "b"]
    assert found.probabilities[:, 0] == pytest.approx(expected, abs=1e-5)
    assert model.vectors.tokenize("tea 😀") == tokens


def test_vectors_and_counts_of_version_2():
    v = wv.load(DATA / "version-2.wv")
    assert v["tea"] == pytest.approx([-0.312678, -0.949859], abs=1e-6)
    with pytest.raises(wv.SettingError, match="context"):
        v.recommend([["tea"]])
    assert wv.Cooccurrence.load(DATA / "version-2.counts")["hot", "tea"] == 10


@pytest.mark.filterwarnings("ignore:too little text")
def test_vectors_of_version_2_with_sides_and_spelling():
    v = wv.load(DATA / "version-2-spelt.wv")
    assert v["tea"][:2] == pytest.approx([-0.434743, -0.221185], abs=1e-6)
    assert v["teat"][:2] == pytest.approx([-0.187169, -0.084054], abs=1e-6)
    later = wv.train([["hot", "broth"]] * 10, init=v, progress=False)
    assert later["soap"] == pytest.approx(v["soap"], abs=0.2 * float(abs(v["soap"]).max()))


def test_items_and_weighted_events_of_version_2():
    stored = wv.load(DATA / "version-2-items.wv")
    again = wv.Recommender(dim=2).fit(DATA / "version-2-weighted.corpus")
    for v in stored, again:
        assert v.recommend([["tea"]], k=2).words.tolist() == [["pot", "mug"]]
    assert stored.recommend([["tea"]], k=2).scores[0] == pytest.approx([15.4951, 11.5511], abs=1e-3)


def test_documents_of_version_2():
    hits = wv.load(DATA / "version-2-documents.wv").find(["roaring cats"])
    assert hits.words.tolist() == [[2, 1, 0]]
    assert hits.scores[0] == pytest.approx([1, 0.615805, 0.572701], abs=1e-5)


def test_a_classifier_of_version_2_with_sets_of_labels():
    model = wv.load_classifier(DATA / "version-2-sets.classifier")
    found = model.predict(["hot tea"], threshold="auto")
    assert found.labels.tolist() == [["h", "a"]]
    assert found.probabilities[0] == pytest.approx([0.986601, 0.947491], abs=1e-5)
