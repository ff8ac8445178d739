"""The matrix as a PyTorch layer or a pandas frame."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._errors import import_extra
from . import is_utf8

if TYPE_CHECKING:
    from .._vectors import Key, Vectors


def to_torch(vectors: "Vectors", freeze: bool, padding: bool) -> tuple[Any, dict["Key", int]]:
    """See `Vectors.to_torch`."""
    torch = import_extra("torch", "torch")
    rows = len(vectors)
    weights = np.zeros((rows + bool(padding), vectors.dim), np.float32)
    weights[:rows] = vectors.matrix
    embedding = torch.nn.Embedding.from_pretrained(
        torch.from_numpy(weights), freeze=bool(freeze), padding_idx=rows if padding else None
    )
    return embedding, {word: row for row, word in enumerate(vectors)}


def to_frame(vectors: "Vectors") -> Any:
    """See `Vectors.to_frame`."""
    pandas = import_extra("pandas", "pandas")
    words = list(vectors)
    # pandas' own string type holds only valid UTF-8.
    has_raw_bytes = any(isinstance(word, str) and not is_utf8(word) for word in words)
    index = pandas.Index(words, dtype=object if has_raw_bytes else None, name="word")
    return pandas.DataFrame(vectors.matrix, index=index, copy=True)
