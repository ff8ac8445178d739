"""gensim's `KeyedVectors` for integer ids. Importing this module imports gensim."""

from typing import Any

from wordvec._base.errors import import_extra

KeyedVectors = import_extra("gensim.models", "gensim").KeyedVectors


class IdKeyedVectors(KeyedVectors):  # type: ignore[misc, valid-type]
    """Refuses an unknown id, which gensim would take for a row number."""

    def get_index(self, key: Any, default: int | None = None) -> int:
        """The row of an id."""
        row: int | None = self.key_to_index.get(key, default)
        if row is None:
            raise KeyError(f"Key '{key}' not present")
        return row
