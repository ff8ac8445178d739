"""Pictures of vectors. They need matplotlib; each draws on `ax`, or new axes, and returns it."""

from ._charts import along, changes, confusion, loss
from ._maps import analogies, neighbors, words

__all__ = ["along", "analogies", "changes", "confusion", "loss", "neighbors", "words"]
