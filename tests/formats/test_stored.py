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
