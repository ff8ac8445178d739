"""Pictures of vectors. They need matplotlib; each draws on `ax`, or new axes, and returns it."""

from ._charts import along, changes, loss
from ._maps import analogies, neighbors, words

__all__ = ["along", "analogies", "changes", "loss", "neighbors", "words"]
