"""Columns of Parquet files or of a data frame, streamed through pyarrow."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise, repeat, tee
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from ._errors import DataError, InputTypeError, import_extra, show

_BATCH_ROWS = 1024
_SUFFIXES = (".parquet", ".pq")
_TEXT_TYPES = ("string", "large_string", "string_view")
_MAGIC = b"PAR1"


class Column(NamedTuple):
    """A column that can be read once, and by their role the values that stand beside it."""

    name: str
    arrays: Iterator[Any]
    beside: dict[str, Iterator[object]]
    place: str

    def cells(self) -> Iterator[Any]:
        """Each is a text, tokens or None."""
        place = f"{self.place}column {self.name!r}"
        return (cell for array in self.arrays for cell in _cells(array, place))

    def values(self) -> Iterator[object]:
        """Each as Python has it."""
        return _values(self.arrays)


def parquet_files(paths: Sequence[str], *, declared: bool) -> list[str]:
    """The Parquet files that `paths` name or hold; none if they are other sources."""
    if not all(map(os.path.exists, paths)):
        return []  # The core names what is missing.
    files = [file for path in paths for file in _files(path)]
    found = [file for file in files if declared or _is_parquet(file, sniff=file in paths[:1])]
    if found and len(found) < len(files):
        other = min(set(files) - set(found))
        raise DataError(f"{found[0]} is Parquet, but {other} is not: name files of one kind")
    return found


def read_parquet(files: Sequence[str], column: str | None, beside: dict[str, str]) -> Column:
    """Every file is checked first, so that a fault in the last costs no time."""
    parquet = import_extra("pyarrow.parquet", "arrow")
    wanted = [column, *beside.values()]
    names = []
    for file in files:
        with _blaming(file):
            present = parquet.read_schema(Path(file)).names
            names.append([_choose(present, name, file) for name in wanted])

    def batches() -> Iterator[list[Any]]:
        for file, own in zip(files, names, strict=True):
            with _blaming(file), parquet.ParquetFile(Path(file), buffer_size=1 << 20) as reader:
                for batch in reader.iter_batches(
                    _BATCH_ROWS, columns=list(set(own)), use_threads=False
                ):
                    yield [batch.column(name) for name in own]

    place = files[0] if len(files) == 1 else "the files"
    return _column(names[0][0], _apart(batches(), len(wanted)), beside, f"{place}: ")


def read_frame(frame: Any, column: str | None, beside: dict[str, str]) -> Column:
    """Only the named columns are converted, since others may hold what Arrow cannot."""
    arrow = import_extra("pyarrow", "arrow")
    wanted = [column, *beside.values()]
    if isinstance(frame, arrow.RecordBatchReader):
        names = [_choose(frame.schema.names, name, "the table") for name in wanted]
        arrays = _apart(([batch.column(name) for name in names] for batch in frame), len(names))
    elif hasattr(type(frame), "columns"):
        headings = frame.column_names if hasattr(type(frame), "column_names") else frame.columns
        by_name = {str(heading): heading for heading in headings}
        names = [_choose(list(map(str, headings)), name, "the table") for name in wanted]
        arrays = [_arrays(frame[by_name[name]]) for name in names]
    elif beside:
        raise InputTypeError("label, id and group name columns, but this source is a single column")
    else:
        names = [column or "values"]
        arrays = [_arrays(frame)]
    return _column(names[0], arrays, beside, "")


def _apart(batches: Iterator[list[Any]], width: int) -> list[Iterator[Any]]:
    """Each column's arrays, from batches that can be read only once."""
    return [map(itemgetter(at), copy) for at, copy in enumerate(tee(batches, width))]


def _column(name: str, arrays: list[Iterator[Any]], beside: dict[str, str], place: str) -> Column:
    return Column(name, arrays[0], dict(zip(beside, map(_values, arrays[1:]), strict=True)), place)


def _values(arrays: Iterator[Any]) -> Iterator[object]:
    for array in arrays:
        yield from array if isinstance(array, list) else array.to_pylist()


def _arrays(series: Any) -> Iterator[Any]:
    arrow = import_extra("pyarrow", "arrow")
    for start in range(0, len(series), _BATCH_ROWS):
        rows = slice(start, start + _BATCH_ROWS)
        if hasattr(series, "iloc") and series.dtype == object:
            # Python's own objects need no conversion, and Arrow would refuse ids above 2**63.
            yield series.iloc[rows].where(series.iloc[rows].notna(), None).tolist()
            continue
        part = series.iloc[rows] if hasattr(series, "iloc") else series[rows]
        part = part.to_arrow() if hasattr(part, "to_arrow") else part
        if not isinstance(part, arrow.Array | arrow.ChunkedArray):
            part = arrow.array(part)
        yield from getattr(part, "chunks", [part])


def _cells(array: Any, place: str) -> Iterator[Any]:
    if isinstance(array, list):
        yield from array
        return
    if array.null_count == len(array):
        yield from repeat(None, len(array))
        return
    types = import_extra("pyarrow.types", "arrow")
    is_coded = types.is_dictionary(array.type)
    # Texts are not decoded first, since Arrow cannot do that for a dictionary of `string_view`.
    if str(array.type.value_type if is_coded else array.type) in _TEXT_TYPES:
        yield from array.to_pylist()
    elif is_coded:
        yield from _cells(array.dictionary_decode(), place)
    elif hasattr(array, "value_lengths"):
        yield from _lists(array, place)
    else:
        raise InputTypeError(
            f"{place} holds {array.type}, not text or lists of tokens: "
            "choose another, or set group= to the column that joins these rows"
        )


def _lists(array: Any, place: str) -> Iterator[Any]:
    types = import_extra("pyarrow.types", "arrow")
    values = array.flatten()
    if types.is_integer(values.type) and not values.null_count:
        ids = values.cast("uint64" if types.is_uint64(values.type) else "int64").to_numpy()
        ends = array.value_lengths().fill_null(0).to_numpy().cumsum().tolist()
        return (ids[start:end] for start, end in pairwise([0, *ends]))
    if types.is_floating(values.type) and len(values) > values.null_count:
        raise InputTypeError(f"{place} holds lists of {values.type}: ids must be integers")
    return ([token for token in cell or () if token is not None] for cell in array.to_pylist())


def _choose(names: Sequence[str], wanted: str | None, place: str) -> str:
    """The column of that name, or else of that name in another letter case, or the only one."""
    exact = [name for name in names if wanted in (name, None)]
    found = exact or [name for name in names if name.casefold() == str(wanted).casefold()]
    if len(found) == 1:
        return found[0]
    fault = f"has {len(found) or 'no'} column{'s' * bool(found)} {show(wanted)}"
    if wanted is None:
        fault = "needs column= to say where the text is"
    raise DataError(f"{place} {fault}; its columns are {', '.join(map(repr, names)):.2000}")


def _files(path: str) -> Iterator[str]:
    """In order of name, without hidden files or markers such as Spark's `_SUCCESS`."""
    if not os.path.isdir(path):
        yield path
        return
    for folder, folders, names in os.walk(path, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "_")))
        visible = sorted(name for name in names if not name.startswith((".", "_")))
        yield from (os.path.join(folder, name) for name in visible)


def _is_parquet(path: str, *, sniff: bool) -> bool:
    named = path.lower().endswith(_SUFFIXES)
    if not (named or sniff) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    if named:
        return True
    with open(path, "rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            return False
        file.seek(-len(_MAGIC), os.SEEK_END)
        return file.read() == _MAGIC


@contextmanager
def _blaming(file: str) -> Iterator[None]:
    try:
        yield
    except (import_extra("pyarrow", "arrow").ArrowException, OSError, UnicodeError) as error:
        raise DataError(f"{file}: cannot be read as Parquet: {error}") from error
