"""Vectors by key that can be changed, as gensim's can."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

import wordvec as wv
from wordvec import _native

from .. import utils
from .._storage import Stored, refuse
from ._queries import KEY_TYPES, unit
from ._scores import Scores

REAL = np.float32


def pseudorandom_weak_vector(size: int, seed_string: str | None = None, hashfxn: Any = None) -> Any:
    """A small random vector, which is the same for the same string."""
    hashed = seed_string and (hashfxn(seed_string) if hashfxn else zlib.crc32(seed_string.encode()))
    rng = np.random.default_rng(hashed % 2**32 if isinstance(hashed, int) else None)
    return (rng.random(size, REAL) - REAL(0.5)) / REAL(size)


class KeyedVectors(Scores, Stored):
    """A matrix, `vectors`, with a key for each row. An integer that is no key is a row's number."""

    _apart: tuple[str, ...] = ("vectors", "norms", "index_to_key", "key_to_index", "expandos")

    def __init__(
        self, vector_size: int, count: int = 0, dtype: Any = REAL, mapfile_path: object = None
    ) -> None:
        self.vector_size = vector_size
        self.index_to_key = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self.next_index = 0
        self.vectors = np.zeros((count, vector_size), dtype)
        self.norms = None
        self.expandos: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __setitem__(self, keys: Any, weights: Any) -> None:
        self.add_vectors(keys if isinstance(keys, list) else [keys], weights, replace=True)

    def get_index(self, key: Any, default: int | None = None) -> int:
        """A key's row."""
        row = self.key_to_index.get(key)
        if row is None and isinstance(key, int | np.integer) and 0 <= key < len(self):
            return int(key)
        if row is not None:
            return row
        if default is None:
            raise KeyError(f"Key '{key}' not present")
        return default

    def has_index_for(self, key: Any) -> bool:
        """Whether the key has a row."""
        return self.get_index(key, -1) >= 0

    def get_vector(self, key: Any, norm: bool = False) -> Any:
        """A key's vector, read-only."""
        vector = self.vectors[self.get_index(key)]
        vector = unit(vector) if norm else vector
        vector.flags.writeable = False
        return vector

    word_vec = get_vector

    def allocate_vecattrs(self, attrs: Any = None, types: Any = None) -> None:
        """Give these attributes, or all, an array as long as the keys."""
        for name, kind in zip(attrs or (), types or (), strict=True):
            self.expandos.setdefault(name, np.zeros(0, object if kind is str else kind))
        for name, old in self.expandos.items():
            if len(old) != len(self):
                self.expandos[name] = np.zeros(len(self), old.dtype)
                self.expandos[name][: len(old)] = old[: len(self)]

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        """Set an attribute of a key, such as "count"."""
        self.allocate_vecattrs([attr], [type(val)])
        self.expandos[attr][self.get_index(key)] = val

    def get_vecattr(self, key: Any, attr: str) -> Any:
        """An attribute of a key, such as "count"."""
        return self.expandos[attr][self.get_index(key)]

    def resize_vectors(self, seed: int = 0) -> None:
        """Give each key that has no row yet a small random one."""
        missing = max(len(self) - len(self.vectors), 0), self.vector_size
        rows = np.random.default_rng(seed).random(missing, REAL)
        rows -= 0.5
        rows *= 2 / self.vector_size
        self.vectors = np.vstack([self.vectors[: len(self)], rows.astype(self.vectors.dtype)])
        self.norms = None
        self.allocate_vecattrs()

    def _append_keys(self, keys: Iterable[Any]) -> None:
        for key in keys:
            self.key_to_index[key] = len(self)
            self.index_to_key.append(key)
        self.next_index = len(self)

    def add_vector(self, key: Any, vector: Any) -> int:
        """Put a vector in the next reserved row, or else append it. Returns its row."""
        row = self.next_index
        if row >= len(self) or self.index_to_key[row] is not None:
            self.add_vectors([key], [vector])
            return self.get_index(key)
        self.index_to_key[row] = key
        self.key_to_index[key] = row
        self.vectors[row] = vector
        self.next_index += 1
        self.norms = None
        return row

    def add_vectors(
        self, keys: Any, weights: Any, extras: Any = None, replace: bool = False
    ) -> None:
        """Append the keys that are new. The others keep their vectors, unless `replace` is set."""
        keys = [keys] if isinstance(keys, KEY_TYPES) else list(keys)
        weights = np.asarray(weights, self.vectors.dtype).reshape(len(keys), self.vector_size)
        places = [at for at, key in enumerate(keys) if replace or key not in self.key_to_index]
        self._append_keys(key for key in dict.fromkeys(keys) if key not in self.key_to_index)
        if len(self) > len(self.vectors):
            self.resize_vectors()
        rows = [self.key_to_index[keys[at]] for at in places]
        self.vectors[rows] = weights[places]
        self.norms = None
        for name, values in (extras or {}).items():
            self.allocate_vecattrs([name], [np.asarray(values).dtype])
            self.expandos[name][rows] = np.asarray(values)[places]

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """New `KeyedVectors` for those of the keys that have a vector."""
        known = self if allow_inference else self.key_to_index
        kept = [key for key in dict.fromkeys(keys) if key in known]
        other = KeyedVectors(self.vector_size, dtype=self.vectors.dtype)
        other.add_vectors(kept, [self[key] for key in kept])
        other.expandos["count"] = np.arange(len(kept), 0, -1)
        for name in self.expandos if copy_vecattrs else ():
            for key in filter(self.has_index_for, kept):
                other.set_vecattr(key, name, self.get_vecattr(key, name))
        return other

    def unit_normalize_all(self) -> None:
        """Scale all vectors to length 1, in place."""
        self.vectors[:] = unit(self.vectors)
        self.norms = None

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, as `unit_normalize_all`."""
        if replace:
            self.unit_normalize_all()

    def sort_by_descending_frequency(self) -> None:
        """Put the commonest keys first."""
        rows = np.argsort(-self.expandos["count"], kind="stable")
        self.vectors = self.vectors[rows]
        self.expandos = {name: values[rows] for name, values in self.expandos.items()}
        self._set_keys([self.index_to_key[row] for row in rows])

    def _set_keys(self, keys: list[Any]) -> None:
        self.index_to_key = keys
        self.key_to_index = {key: row for row, key in enumerate(keys) if key is not None}
        self.norms = None

    @classmethod
    def load_word2vec_format(
        cls,
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = REAL,
        no_header: bool = False,
    ) -> Self:
        """Read word2vec's or GloVe's format. Whether it is binary is told from the file."""
        try:
            native = wv.load(utils._expanded(fname), header=not no_header, limit=limit or None)
        except wv.DataError as error:
            raise _DamagedError(str(error)) from None
        keyed = cls(native.dim)
        raw = (str(word).encode(errors="surrogateescape") for word in native)
        keyed._set_keys([word.decode(encoding, unicode_errors) for word in raw])
        keyed.vectors = native.matrix.astype(datatype)
        keyed.next_index = len(keyed)
        keyed.expandos["count"] = np.arange(len(keyed), 0, -1)
        if fvocab is not None:
            with utils.open(fvocab, encoding=encoding, errors=unicode_errors) as file:
                counts = dict(line.rsplit(maxsplit=1) for line in file if line.strip())
            keyed.expandos["count"][:] = [int(counts.get(key, 0)) for key in keyed.index_to_key]
        return keyed

    def intersect_word2vec_format(
        self,
        fname: Any,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take over a file's vectors for the keys that are here."""
        if lockf != 1:
            refuse("locked vectors", "set lockf=1.0, or use wordvec's fit(init=v, freeze=True)")
        other = KeyedVectors.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
        shared = [key for key in self.key_to_index if key in other.key_to_index]
        self.add_vectors(shared, [other[key] for key in shared], replace=True)

    def save_word2vec_format(
        self,
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's format, by falling `sort_attr` if the keys have it."""
        values = self.expandos.get(sort_attr)
        if values is None and fvocab is not None:
            raise ValueError(f"the keys have no {sort_attr} to write to fvocab")
        rows = range(len(self)) if values is None else np.argsort(-values, kind="stable")

        def lines() -> Iterator[bytes]:
            if write_header:
                yield f"{total_vec or len(self)} {self.vector_size}\n".encode()
            for row in rows:
                vector = self.vectors[row]
                word = f"{prefix}{self.index_to_key[row]} ".encode()
                if binary:
                    yield word + vector.astype("<f4").tobytes()
                else:
                    yield word + f"{' '.join(map(str, vector))}\n".encode()

        utils._write(fname, lines(), append)
        if values is not None and fvocab is not None:
            counts = (f"{prefix}{self.index_to_key[row]} {values[row]}\n".encode() for row in rows)
            utils._write(fvocab, counts, append)

    def _has_plain_keys(self) -> bool:
        """Whether native vectors can have them: all strings or all integers, and distinct."""
        kinds = {
            isinstance(k, str) if isinstance(k, KEY_TYPES) else None for k in self.index_to_key
        }
        return kinds in ({True}, {False}) and len(self.key_to_index) == len(self)

    def _to_native(self, context: Any = None, tree: Any = None) -> wv.Vectors:
        if not len(self):
            return wv.Vectors([0], np.zeros((1, self.vector_size)))
        keys = self.index_to_key if self._has_plain_keys() else range(len(self))
        counts = np.maximum(self.expandos["count"], 1) if "count" in self.expandos else None
        native = wv.Vectors(keys, self.vectors, counts=counts, context=context)
        if tree is None or len(self) < 2:
            return native
        return wv.Vectors._wrap(
            _native.with_tree(native._core, np.ascontiguousarray(tree[:-1], REAL))
        )

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        if self.vectors.dtype.itemsize > 4 and (self.vectors != self.vectors.astype(REAL)).any():
            refuse("file for float64", "cast vectors to float32, or use save_word2vec_format")
        state["dtype"] = self.vectors.dtype.name
        # Native counts are whole, and at least 1.
        is_native = {"count": np.all(self.expandos.get("count", 0) >= 1)}
        state["expandos"] = {k: v for k, v in self.expandos.items() if not is_native.get(k)}
        if not self._has_plain_keys():
            state["keys"] = self.index_to_key
            state["looked_up"] = sorted(self.key_to_index.values())
        return state

    def _restore(self, native: wv.Vectors, state: dict[str, Any]) -> None:
        self._set_keys(state["keys"] if "keys" in state else list(native))
        if "looked_up" in state:
            self.key_to_index = {self.index_to_key[row]: row for row in state["looked_up"]}
        self.vectors = native.matrix[: len(self)].astype(state.get("dtype", REAL))
        self.expandos = {} if native.counts is None else {"count": native.counts.astype(np.int64)}
        self.expandos |= {name: np.array(own) for name, own in state.get("expandos", {}).items()}

    @classmethod
    def _adopt(cls, native: wv.Vectors) -> Any:
        keyed = cls(native.dim)
        keyed._restore(native, {})
        return keyed


class _DamagedError(wv.DataError, EOFError):
    """gensim raises `EOFError` for a file that is cut short, and `ValueError` for other faults."""


Word2VecKeyedVectors = Doc2VecKeyedVectors = EuclideanKeyedVectors = KeyedVectors
