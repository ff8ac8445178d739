"""The folder that sentence-transformers reads as a `StaticEmbedding`."""

import json
from typing import Any

import numpy as np

from wordvec import _native
from wordvec._base.errors import InputTypeError, warn
from wordvec._base.types import StrPath

from . import has_subwords, is_utf8
from .static_model import Pieces, pieces_of

_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}
_NORMALIZE = {
    "idx": 1,
    "name": "1",
    "path": "1_Normalize",
    "type": "sentence_transformers.models.Normalize",
}

# Unicode's word boundaries (UAX #29), in the classes that regular expressions have.
_MARKS = r"[\p{M}\p{Cf}&&[^\x{200B}]]*"
_KATAKANA = r"\p{Katakana}\x{30FC}\x{FF70}\x{3031}-\x{3035}\x{309B}\x{309C}\x{30A0}"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\p{{L}}\p{{Nl}}&&[^{_UNSPACED}{_KATAKANA}]]"
_AMID_EITHER = r".'\x{2018}\x{2019}\x{2024}\x{FE52}\x{FF07}\x{FF0E}"
_AMID_LETTERS = rf"[{_AMID_EITHER}:\x{{B7}}\x{{387}}\x{{55F}}\x{{5F4}}\x{{2027}}\x{{FF1A}}]"
_AMID_DIGITS = rf"[{_AMID_EITHER},;\x{{589}}\x{{60C}}\x{{66C}}\x{{2044}}\x{{FF0C}}\x{{FF1B}}]"
_WORD = (
    rf"(?:{_LETTER}{_MARKS}(?:{_AMID_LETTERS}{_MARKS}(?={_LETTER}))?"
    rf"|\p{{Nd}}{_MARKS}(?:{_AMID_DIGITS}{_MARKS}(?=\p{{Nd}}))?"
    rf"|[\p{{Pc}}\x{{202F}}]{_MARKS})+"
    rf"|(?:[{_KATAKANA}]{_MARKS})+"
    rf"|[\p{{L}}\p{{N}}]{_MARKS}"
)
_PICTURE = r"[\x{231A}-\x{23FF}\x{2600}-\x{27BF}\x{2B00}-\x{2BFF}\x{1F000}-\x{1FAFF}]"
_EMOJI = (
    r"|[\x{1F1E6}-\x{1F1FF}]{2}"
    rf"|{_PICTURE}(?:\x{{200D}}{_PICTURE}|[\p{{M}}\p{{Cf}}\x{{1F3FB}}-\x{{1F3FF}}])*"
)
_NOT_SPACE = r"[^ \t-\r]+"
# Hugging Face lowers one letter at a time, and so misses Greek's final sigma.
_FINAL_SIGMA = {
    "type": "Replace",
    "pattern": {"Regex": r"(?<=[\p{L}\p{M}])\x{3A3}(?!\p{L})"},
    "content": "\u03c2",
}


def save(vectors: _native.Vectors, folder: StrPath) -> None:
    """Token ids are rows; one more row, of zeros, stands for every unknown token."""
    if isinstance(vectors.word(0), int):
        raise InputTypeError("sentence-transformers embeds text, but these keys are integer ids")
    if pieces := pieces_of(vectors):
        return _save_pretrained(vectors, pieces, folder)
    options = _native.tokenization(vectors)
    if lost := _losses(vectors, options):
        warn(f"sentence-transformers will differ from embed: it cannot {'; or '.join(lost)}")
    files: dict[str, bytes] = {
        "model.safetensors": _weights(vectors),
        "tokenizer.json": _json(_tokenizer(vectors, options)),
        "config.json": _json({"normalize": False, "max_length": None}),
        "modules.json": _json([_MODULE]),
    }
    return _native.write_folder(folder, files)


def _save_pretrained(vectors: _native.Vectors, pieces: Pieces, folder: StrPath) -> None:
    """With the tokeniser that it came with. A token without a row gets zeros."""
    padded = np.vstack([vectors.matrix().reshape(-1, vectors.dim), np.zeros(vectors.dim, "f4")])
    rows = padded[np.minimum(pieces.rows, len(vectors))]
    normalize = pieces.description["normalize"]
    config = {"normalize": normalize, "max_length": pieces.description.get("length")}
    config["library"] = pieces.description["library"]
    files: dict[str, bytes] = {
        "model.safetensors": _native.safetensors_file("embeddings", rows),
        "tokenizer.json": pieces.description["tokenizer"].encode(),
        "config.json": _json(config),
        "modules.json": _json([_MODULE, _NORMALIZE] if normalize else [_MODULE]),
    }
    _native.write_folder(folder, files)


def _losses(vectors: _native.Vectors, options: dict[str, Any]) -> list[str]:
    lost = []
    if vectors.phrases():
        lost.append("join phrases")
    if has_subwords(vectors):
        lost.append("build unseen words from subwords")
    if isinstance(function := options["tokenizer"], dict):
        lost.append(f"run the tokenizer {function['custom']}, and cuts at white space instead")
    if raw := sum(not is_utf8(str(word)) for word in vectors.words()):
        lost.append(f"reach words that are not UTF-8 ({raw:,} here)")
    return lost


def _tokenizer(vectors: _native.Vectors, options: dict[str, Any]) -> dict[str, object]:
    def unused(name: str) -> str:
        while vectors.row(name) is not None:
            name += " "
        return name

    # No token holds a space, so a name with one keeps its row out of reach.
    stop_words = set(options["stop_words"])
    vocabulary = {
        word if is_utf8(word) and word not in stop_words else unused(f"[row {row}]"): row
        for row, word in enumerate(map(str, vectors.words()))
    }
    unknown = unused("[UNK]")
    vocabulary[unknown] = len(vectors)
    by_words = options["tokenizer"] == "words"
    steps = [_FINAL_SIGMA, {"type": "Lowercase"}] * options["lowercase"]
    steps += [{"type": "NFC"}] * by_words
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": steps} if steps else None,
        "pre_tokenizer": {
            "type": "Split",
            "pattern": {
                "Regex": (_WORD + _EMOJI * options["keeps_emoji"]) if by_words else _NOT_SPACE
            },
            "behavior": "Removed",
            "invert": True,
        },
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": unknown},
    }


def _weights(vectors: _native.Vectors) -> bytes:
    rows = np.zeros((len(vectors) + 1, vectors.dim), np.float32)
    rows[:-1] = vectors.matrix().reshape(-1, vectors.dim)
    return _native.safetensors_file("embeddings", rows)


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()
