"""Raw text: tokenisers, stop words, where windows end, and hints."""

import pickle
import random
import unicodedata
from collections import Counter

import pytest

import wordvec as wv

from_texts = wv.Corpus.from_texts
BOOK = "We sat on\nthe bank. It was\r\nlate.\n \nOwls flew\nhome.\n"
JAPANESE = "私 は 東京 の 大学 で コンピューターサイエンス を 勉強 し て い ます 。"
THAI = "ฉัน กำลัง เรียน ภาษา ไทย ที่ มหาวิทยาลัย"


@pytest.fixture
def write(tmp_path):
    def write(text, name="corpus.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def neighbours(corpus):
    return list(corpus.pairs(window=1))


def test_words_drop_punctuation_and_case():
    text = "The bank, the BANK's 3.5 well-known banks: “Bank!”"
    expected = ["the", "bank", "the", "bank's", "3.5", "well", "known", "banks", "bank"]
    assert neighbours(from_texts([text])) == neighbours(wv.Corpus([expected]))
    assert from_texts([text], lowercase=False).counts["Bank"] == 1


def test_nfd_equals_nfc():
    text = "Hyvää päivää, Élodie! Việt 한국어 ज़रूर"
    nfc, nfd = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert nfc != nfd
    assert dict(from_texts([nfd]).counts) == dict(from_texts([nfc]).counts)
    assert "päivää" in from_texts([nfd]).counts


def test_hindi_vowel_signs_and_long_finnish_words_stay_whole():
    finnish = "lentokonesuihkuturbiinimoottoriapumekaanikkoaliupseerioppilas"
    words = ["मैं", "हिन्दी", "किताबें", "पढ़ती", "हूँ", finnish[:40], finnish]
    assert set(from_texts([" ".join(words) + "।"]).counts) == set(words)


@pytest.mark.parametrize(
    ("split", "lines"),
    [
        ("line", "we sat on|the bank it was|late|owls flew|home"),
        ("paragraph", "we sat on the bank it was late|owls flew home"),
        ("sentence", "we sat on the bank|it was late|owls flew home"),
        ("document", "we sat on the bank it was late owls flew home"),
    ],
)
@pytest.mark.parametrize("tokenizer", ["words", lambda text: text.replace(".", "").split()])
def test_split_on_hard_wrapped_text(write, split, lines, tokenizer):
    expected = neighbours(wv.Corpus(line.split() for line in lines.split("|")))
    options = {"split": split, "tokenizer": tokenizer, "lowercase": True}
    assert neighbours(from_texts([BOOK], **options)) == expected
    assert neighbours(wv.Corpus(write(BOOK), **options)) == expected


@pytest.mark.parametrize(("split", "each"), [("line", 2), ("paragraph", 1), ("sentence", 3)])
@pytest.mark.parametrize("tokenizer", ["words", str.split])
def test_long_documents_split_alike_wherever_blocks_end(write, split, each, tokenizer):
    rng = random.Random(0)
    text = "".join(f"A{'a' * rng.randrange(5)}. Bb\ncc. Dd.\n\n" for _ in range(150_000))
    options = {"split": split, "tokenizer": tokenizer}
    for corpus in (from_texts([text], **options), wv.Corpus(write(text), **options)):
        assert (corpus.tokens, corpus.lines) == (600_000, 150_000 * each)


@pytest.mark.parametrize("split", ["line", "paragraph", "sentence", "document"])
@pytest.mark.parametrize("tokenizer", ["words", "whitespace", str.split])
def test_windows_never_cross_documents(write, split, tokenizer):
    options = {"split": split, "tokenizer": tokenizer}
    files = [write("a b", "1.txt"), write("c d", "2.txt")]
    for corpus in (from_texts(["a b", "", "c d"], **options), wv.Corpus(files, **options)):
        assert list(corpus.pairs(window=9)) == [("a", "b"), ("b", "a"), ("c", "d"), ("d", "c")]


def test_stop_words_go_before_windows_form():
    expected = [("bank", "river"), ("river", "bank")]
    assert neighbours(from_texts(["The bank of THE river"], stop_words={"The", "of"})) == expected
    assert neighbours(wv.Corpus([["bank", "of", "river"]], stop_words=["of"])) == expected


def test_token_lists_are_not_cut_again():
    assert set(wv.Corpus([["New York", "a,b"]]).counts) == {"New York", "a,b"}
    assert set(wv.Corpus([["New York", "a,b"]], tokenizer="words").counts) == {"new york", "a,b"}


def letters(text):
    return iter(text)


def test_a_function_sees_each_part_and_the_model_keeps_its_name(fit, tmp_path):
    seen = []
    from_texts(["a b\n\n c\n", "d"], tokenizer=lambda text: seen.append(text) or [text])
    assert seen == ["a b", "c", "d"]
    corpus = from_texts(["Ab 東京"], tokenizer=letters)
    assert dict(corpus.counts) == Counter("Ab東京")
    fit(corpus).save(tmp_path / "model.wv")
    assert b"test_text.letters" in (tmp_path / "model.wv").read_bytes()


def test_a_functions_exception_passes_through(write):
    error = OSError("no dictionary")

    def broken(text):
        raise error

    for read in (from_texts, lambda texts, **how: wv.Corpus(write(texts[0]), **how).tokens):
        with pytest.raises(OSError, match="no dictionary") as caught:
            read(["a b"], tokenizer=broken)
        assert caught.value is error


@pytest.mark.parametrize("result", ["a b", None, [1], [b"a"]], ids=repr)
def test_a_function_must_return_strings(result):
    with pytest.raises(wv.InputTypeError, match="tokenizer must return a list of str"):
        from_texts(["a b"], tokenizer=lambda text: result)


def test_a_pickle_holds_the_options(write):
    corpus = wv.Corpus(write("AB c"), tokenizer=letters, lowercase=True, stop_words=iter("c"))
    assert dict(pickle.loads(pickle.dumps(corpus)).counts) == {"a": 1, "b": 1}


@pytest.mark.parametrize(
    "option",
    [
        {"tokenizer": "word"},
        {"split": "lines"},
        {"lowercase": "yes"},
        {"stop_words": "english"},
        {"format": "xml"},
        {"column": 3.5},
        {"phrases": "yes"},
    ],
    ids=str,
)
def test_a_bad_option_is_named_at_once(option):
    with pytest.raises(wv.SettingError, match=next(iter(option))):
        wv.Corpus("not read yet.txt", **option)


@pytest.mark.parametrize("texts", ["a b", [{"a": 1}], ["a", 3], 7], ids=repr)
def test_texts_must_be_strings(texts):
    with pytest.raises(wv.InputTypeError, match="text"):
        from_texts(texts)


@pytest.mark.parametrize(
    ("text", "fault"),
    [("a\udcff", "Unicode"), ("a" * 2**21, "white space")],
    ids=["surrogate", "endless"],
)
def test_an_unusable_text_is_located(text, fault):
    with pytest.raises(wv.DataError, match=f"text 1 .*{fault}"):
        from_texts(["fine", text])


def test_raw_prose_is_cut_into_words_unless_a_tokeniser_is_named(write):
    path = write(BOOK * 20)
    assert wv.Corpus(path).counts == wv.Corpus(path, tokenizer="words").counts
    assert set(wv.Corpus(path, tokenizer="whitespace").counts) == set(BOOK.split())


@pytest.mark.parametrize("text", [JAPANESE, THAI, "我们 坐 在 河边 看 日落"])
@pytest.mark.parametrize("tokenizer", ["whitespace", "words"])
def test_unsegmented_text_warns_once(text, tokenizer):
    with pytest.warns(wv.WordvecWarning, match="unsegmented.*tokenizer=") as caught:
        from_texts([text.replace(" ", "")] * 9, tokenizer=tokenizer)
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", [JAPANESE, THAI, "we sat , then left . " * 9 + "mr. fox"])
def test_tokenised_text_gives_no_warning(write, text):
    for source in (write(f"{text}\n" * 20), [text.split()] * 20):
        assert wv.Corpus(source).tokens == 20 * len(text.split())
