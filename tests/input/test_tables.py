"""Corpora in tables as pandas, R and Excel save them, and cells that are not prose."""

import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest

import wordvec as wv

CAT_AND_DOG = {"the": 1, "cat": 1, "a": 1, "dog": 1}


@pytest.fixture
def counts(tmp_path):
    def counts(content, name="a.csv", **options):
        (tmp_path / name).write_bytes(content.encode())
        return dict(wv.Corpus(tmp_path / name, **{"column": "text", **options}).counts)

    return counts


@pytest.mark.parametrize("separator", ",;|\t ")
@pytest.mark.parametrize("options", [{}, {"index": False}, {"index_label": False}, {"quoting": 1}])
@pytest.mark.parametrize("others", [{}, {"year": [1, 2, 3]}])
def test_what_pandas_writes(counts, separator, options, others):
    frame = pd.DataFrame({**others, "text": ["the cat", None, "a dog"]})
    assert counts(frame.to_csv(sep=separator, **options)) == CAT_AND_DOG


@pytest.mark.parametrize(
    "content",
    [
        "\ttext\n0\tthe cat\n1\ta dog\n",
        "sep=;\n;text\n0;the cat\n1;a dog\n",
        '\ufeff"sep=;"\r\nid;text\r\n0;the, cat\r\n1;#N/A\r\n2;a dog\r\n',
        '"","text"\n"1","the cat"\n"2",NA\n"3","a dog"\n',
        '"text"\n"1" "the \\"cat\\""\n"2" NA\n"3" "a dog"\n',
        '"text"\t"year"\n"x"\t"the cat"\t1990\n"y"\t"a dog"\tNA\n',
        "text\tyear\n1\tthe cat\t1990\n2\ta dog\t1991\n",
        'id\ttext\n1\t"the cat\n2\ta dog\n',
        "text\nthe, cat\na, dog\n",
    ],
)
def test_what_r_and_excel_write(counts, content):
    assert counts(content) == CAT_AND_DOG


def test_a_missing_mark_in_quotes_is_text(counts):
    assert counts('id,text\n1,NA\n2,"NA"\n') == {"na": 1}


def test_separator_and_header(counts):
    assert counts("id^text\n1^the, cat\n2^a dog\n", separator="^") == CAT_AND_DOG
    assert counts("7\tthe cat\n8\ta dog\n", column=1, header=False) == CAT_AND_DOG
    assert counts("the,cat\na,dog\n", column=0, header=False, separator="\n") == CAT_AND_DOG
    with pytest.raises(wv.DataError, match="set separator or header"):
        counts("7,the cat\n8,a dog\n")
    with pytest.raises(wv.DataError, match=r"line 1: both .* set separator"):
        counts("a,b;c\nd,e;f\n", column=0, header=False)


@pytest.mark.parametrize(
    "options",
    [{"separator": '"'}, {"separator": 9}, {"header": 0}, {"missing": 3}],
)
def test_bad_table_options(counts, options):
    with pytest.raises(wv.SettingError, match=next(iter(options))):
        counts("text\na\n", **options)


def test_the_command_line_takes_separator_and_header(tmp_path):
    (tmp_path / "a.csv").write_text("7^the cat\n8^a dog\n" * 5)
    options = ["--column", "1", "--no-header", "--separator", "^", "--dim", "2", "-o", "a.wv"]
    command = [sys.executable, "-m", "wordvec", "train", "a.csv", *options]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=60)
    assert set(wv.load(tmp_path / "a.wv").words) == set(CAT_AND_DOG)


@pytest.mark.parametrize(
    ("cell", "tokens"),
    [
        ("['New York', 'C++']", ["New York", "C++"]),
        ('["a", "b"]', "ab"),
        ("[1 2]", "12"),
        ('c("a", "b")', "ab"),
    ],
)
def test_lists_written_into_cells_are_tokens(counts, cell, tokens):
    frame = pd.DataFrame({"text": [cell]})
    assert counts(frame.to_csv()) == wv.Corpus(frame).counts == dict.fromkeys(tokens, 1)


@pytest.mark.parametrize("codes", [["85123A", "85123a"], ["AB-12", "AB-13"], ["item-1", "item-2"]])
def test_codes_are_kept_as_they_are_written(counts, codes):
    assert list(counts("\n".join(["text", *codes]))) == codes


def test_white_space_outside_ascii(counts):
    assert list(counts("a\xa0b c\u3000d\n" * 9, "a.txt", column=None)) == list("abcd")


def test_a_dictionary_of_string_views():
    texts = pa.array(["the cat", "a dog"], pa.string_view())
    column = pa.DictionaryArray.from_arrays([1, None, 0], texts)
    assert dict(wv.Corpus(pa.table({"text": column}), column="text").counts) == CAT_AND_DOG
