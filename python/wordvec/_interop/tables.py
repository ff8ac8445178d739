"""The matrix as a PyTorch layer or a pandas frame."""

from typing import Any

import numpy as np

from wordvec import _native
from wordvec._base.errors import import_extra

from . import is_utf8


def to_torch(
    vectors: _native.Vectors, freeze: bool, padding: bool
) -> tuple[Any, dict[str | int, int]]:
    """See `Vectors.to_torch`."""
    torch = import_extra("torch", "torch")
    rows = len(vectors)
    weights = np.zeros((rows + bool(padding), vectors.dim), np.float32)
    weights[:rows] = vectors.matrix().reshape(rows, vectors.dim)
    embedding = torch.nn.Embedding.from_pretrained(
        torch.from_numpy(weights), freeze=bool(freeze), padding_idx=rows if padding else None
    )
    return embedding, {word: row for row, word in enumerate(vectors.words())}


def to_frame(vectors: _native.Vectors) -> Any:
    """See `Vectors.to_frame`."""
    pandas = import_extra("pandas", "pandas")
    words = vectors.words()
    # pandas' own string type holds only valid UTF-8.
    has_raw_bytes = any(isinstance(word, str) and not is_utf8(word) for word in words)
    index = pandas.Index(words, dtype=object if has_raw_bytes else None, name="word")
    matrix = vectors.matrix().reshape(-1, vectors.dim)
    return pandas.DataFrame(matrix, index=index, copy=True)
