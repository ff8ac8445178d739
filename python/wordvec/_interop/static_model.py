"""Static models of model2vec and sentence-transformers, which the `tokenizers` library cuts for."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from wordvec import _native
from wordvec._base.errors import DataError, Error, InputTypeError, import_extra, require, show, warn
from wordvec._base.files import file_errors

_MODEL2VEC_LENGTH = 512
_NO_ROW = 2**32 - 1
_PIECES: "WeakKeyDictionary[_native.Vectors, Pieces | None]" = WeakKeyDictionary()


def load(folder: Path) -> _native.Vectors:
    """Each token's finished row, with the tokeniser and how its library uses it."""
    inner = folder / "0_StaticEmbedding"
    home = inner if inner.is_dir() else folder
    if not ((home / "model.safetensors").is_file() and (home / "tokenizer.json").is_file()):
        raise DataError(
            f"{folder} is a folder, but no static model with model.safetensors and "
            "tokenizer.json: name a file of vectors"
        )
    tensors = import_extra("safetensors.numpy", "static")
    import_extra("tokenizers", "static")
    try:
        with file_errors("read"):
            description = _describe(folder, home)
            rows = _rows(tensors.load_file(home / "model.safetensors"))
        ids = _tokenizer(json.loads(description["tokenizer"])).get_vocab()
        return _native.with_pretrained_tokenizer(
            _native.Vectors(sorted(ids, key=ids.get), rows[sorted(ids.values())]),
            json.dumps(description),
        )
    except Error:
        raise
    except Exception as error:  # Both libraries raise this base class itself.
        raise DataError(f"{folder} is damaged, or no static model: {error}") from error


def _describe(folder: Path, home: Path) -> dict[str, Any]:
    def read(name: str) -> Any:
        return json.loads((folder / name).read_bytes()) if (folder / name).exists() else None

    description: dict[str, Any] = {"tokenizer": (home / "tokenizer.json").read_text("utf-8")}
    modules = [module["type"].rpartition(".")[2] for module in read("modules.json") or []]
    if others := set(modules) - {"StaticEmbedding", "Normalize"}:
        raise DataError(f"{folder} is no static model: it has the module {min(others)}")
    config = read("config.json")
    if config is not None and config.get("library") != "sentence-transformers":
        length = config.get("max_length", _MODEL2VEC_LENGTH)
        own = {"library": "model2vec", "normalize": bool(config.get("normalize")), "length": length}
        return description | own
    options = read("config_sentence_transformers.json") or {}
    unmet = [name for name in ("default_prompt_name", "truncate_dim") if options.get(name)]
    if (json.loads(description["tokenizer"]).get("truncation") or {}).get("direction") == "Left":
        unmet.append("truncation from the left")
    if unmet:
        raise DataError(f"{folder} asks for {unmet[0]}, which embed lacks: use its own library")
    return description | {"library": "sentence-transformers", "normalize": "Normalize" in modules}


def _rows(tensors: dict[str, Any]) -> NDArray[np.float32]:
    rows = tensors.get("embeddings", tensors.get("embedding.weight"))
    if rows is None:
        raise ValueError("it has no table of embeddings, so it may be a transformer")
    if "mapping" in tensors:
        rows = rows[tensors["mapping"]]
    weights = tensors["weights"][:, None] if "weights" in tensors else 1
    return np.ascontiguousarray(rows.astype(np.float32) * weights, np.float32)


def _tokenizer(layout: dict[str, Any]) -> Any:
    """One that neither pads nor cuts. From version 1 on, the library compiles it first."""
    plain = json.dumps(layout | {"padding": None, "truncation": None})
    tokenizer = import_extra("tokenizers", "static").Tokenizer.from_str(plain)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _is_word_by_word(layout: dict[str, Any]) -> bool:
    """Whether what stands between two spaces is cut the same whatever is around it."""
    return (
        (layout.get("pre_tokenizer") or {}).get("type") in ("BertPreTokenizer", "Whitespace")
        and (layout.get("normalizer") or {}).get("type") in ("BertNormalizer", "Lowercase", None)
        and not any(" " in token["content"] for token in layout.get("added_tokens", []))
    )


def pieces_of(vectors: _native.Vectors) -> "Pieces | None":
    """The pretrained tokeniser of these vectors, if they have one."""
    if vectors not in _PIECES:
        kind = _native.tokenization(vectors)["tokenizer"]
        stored = kind.get("pretrained") if isinstance(kind, dict) else None
        _PIECES[vectors] = stored and Pieces(json.loads(stored), vectors)
    return _PIECES[vectors]


class Pieces:
    """A tokeniser, and how its model's library pools what it gives."""

    def __init__(self, description: dict[str, Any], vectors: _native.Vectors) -> None:
        self.description = description
        layout = json.loads(description["tokenizer"])
        self._tokenizer = _tokenizer(layout)
        ids = self._tokenizer.get_vocab()
        self.rows = [_NO_ROW] * (max(ids.values()) + 1)
        for token, number in ids.items():
            if (row := vectors.row(token)) is not None:
                self.rows[number] = row
        rules = {
            "is_word_by_word": _is_word_by_word(layout),
            "normalize": description["normalize"],
            "most_pieces": (layout.get("truncation") or {}).get("max_length"),
        }
        # model2vec leaves out the unknown token, and cuts a long text by characters, then tokens.
        if description["library"] == "model2vec":
            model = layout["model"]
            if (unknown := model.get("unk_id", ids.get(model.get("unk_token")))) is not None:
                self.rows[unknown] = _NO_ROW
            rules["most_pieces"] = length = description["length"]
            rules["most_characters"] = length and length * int(np.median(list(map(len, ids))))
        self._core = _native.Pieces(json.dumps(rules))

    def tokenize(self, text: str) -> list[str]:
        """The pieces of a text."""
        require(text, str, "a string")
        (ids,) = self._encode([text.encode(errors="replace").decode()])
        return list(map(self._tokenizer.id_to_token, ids))

    def embed(self, vectors: _native.Vectors, texts: Any) -> NDArray[np.float32]:
        """The vectors that the model's own library gives."""
        is_list = isinstance(texts, Iterable) and not isinstance(texts, str | bytes | Mapping)
        if not is_list or hasattr(type(texts), "columns"):
            raise InputTypeError(f"texts must be a list, such as ['a red fox'], not {show(texts)}")
        out = self._core.embed(vectors, list(texts), self._cut).reshape(-1, vectors.dim)
        suspects = np.flatnonzero(out[:, 0] == 0)
        if len(empty := suspects[~out[suspects].any(axis=1)]):
            place = f"{len(empty)} of {len(out)} texts, first at index {empty[0]}"
            warn(f"no known word in {place}: their vectors are zeros")
        return out

    def _encode(self, texts: list[str]) -> list[list[int]]:
        encode = getattr(self._tokenizer, "encode_batch_fast", self._tokenizer.encode_batch)
        return [encoding.ids for encoding in encode(texts, add_special_tokens=False)]

    def _cut(self, words: list[str]) -> list[list[int]]:
        return [[self.rows[number] for number in ids] for ids in self._encode(words)]
