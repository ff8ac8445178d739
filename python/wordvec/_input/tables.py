"""Data frames, lists and Parquet files as tables, which the core reads like a file's rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from itertools import islice
from numbers import Number
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from wordvec._base.errors import DataError, InputTypeError, import_extra, show

_BATCH_ROWS = 1024


class Table(NamedTuple):
    """`batches` takes the positions of some columns. Each of its batches has a list for each."""

    names: list[str]
    batches: Callable[[list[int]], Iterable[list[list[Any]]]]
    path: Path | None = None


def is_frame(source: object) -> bool:
    """Whether it is a table or a column of pandas, polars, Arrow or the like."""
    protocols = ("__arrow_c_stream__", "__arrow_c_array__", "iloc", "collect_schema")
    return any(hasattr(type(source), name) for name in protocols)


def of_frame(frame: Any) -> Table:
    """Only the columns that are read are converted."""
    if hasattr(type(frame), "explain") and hasattr(frame, "collect"):
        names = frame.collect_schema().names()
        return Table(
            names, lambda places: _batches(frame.select(names[at] for at in places).collect())
        )
    if hasattr(type(frame), "columns"):
        return of_columns(named_columns(frame))
    if hasattr(frame, "__len__"):
        return of_columns([(str(getattr(frame, "name", None) or "text"), frame)])
    stream = import_extra("pyarrow", "arrow").RecordBatchReader.from_stream(frame)
    return Table(
        stream.schema.names,
        lambda places: (rows for batch in stream for rows in _batches(map(batch.column, places))),
    )


def named_columns(frame: Any) -> list[tuple[str, Any]]:
    """Each column of a table in memory, after its name."""
    if hasattr(type(frame), "items"):
        return [(str(name), column) for name, column in frame.items()]
    return [(name, frame[name]) for name in getattr(frame, "column_names", frame.columns)]


def of_columns(columns: list[tuple[str, Any]]) -> Table:
    """Each column is any iterable, and is read once."""
    names = [name for name, _ in columns]
    return Table(names, lambda places: _batches(columns[at][1] for at in places))


def of_parquet(path: Path) -> Table:
    """The core calls this for each Parquet file that it meets."""
    parquet = import_extra("pyarrow.parquet", "arrow")
    with _blaming(path):
        names = parquet.read_schema(path).names

    def batches(places: list[int]) -> Iterator[list[list[Any]]]:
        wanted = [names[at] for at in places]
        with _blaming(path), parquet.ParquetFile(path, buffer_size=1 << 20) as reader:
            for batch in reader.iter_batches(_BATCH_ROWS, columns=set(wanted), use_threads=False):
                yield [batch.column(name).to_pylist() for name in wanted]

    return Table(names, batches, path)


def _batches(columns: Iterable[Any]) -> Iterator[list[list[Any]]]:
    # A column that is asked for twice can be read only once.
    wanted = list(columns)
    parts = {id(column): _parts(column) for column in wanted}
    rows = 0
    while True:
        batch = {column: next(own, []) for column, own in parts.items()}
        shortest, longest = min(map(len, batch.values())), max(map(len, batch.values()))
        if shortest < longest:
            raise DataError(
                f"the lists differ in length, since one ends after {rows + shortest}: "
                "give one label and one id for each text"
            )
        if not longest:
            return
        rows += longest
        yield [batch[id(column)] for column in wanted]


def _parts(column: Any) -> Iterator[list[Any]]:
    """A column's values as Python's own, in lists of a batch's length."""
    if hasattr(getattr(column, "dtype", None), "time_zone"):
        # polars would cut its times to microseconds.
        column = column.dt.to_string("iso:strict")
    convert = next((name for name in ("to_pylist", "to_list") if hasattr(column, name)), None)
    if convert is None:
        values = iter(column)
        return iter(lambda: list(islice(values, _BATCH_ROWS)), [])
    rows, starts = getattr(column, "iloc", column), range(0, len(column), _BATCH_ROWS)
    return (getattr(rows[start : start + _BATCH_ROWS], convert)() for start in starts)


def plain(value: Any) -> str | float | list[Any] | None:
    """The core calls this for a cell of another type. Times become text, as a file has them."""
    if isinstance(value, np.timedelta64):
        value = np.datetime64(0, "s") + value
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind not in "mM":
        return value.tolist()  # type: ignore[no-any-return]
    if isinstance(value, timedelta):
        value = datetime(2000, 1, 1) + value
    if hasattr(value, "start_time"):
        value = value.start_time
    if isinstance(value, date):
        return value.isoformat() if isinstance(value, datetime) else f"{value}T00:00"
    if isinstance(value, Sequence | set | frozenset):
        return list(value)
    if not isinstance(value, Number | UUID | time | PurePath):
        raise InputTypeError(f"a cell must hold text, a number or a list, not {show(value)}")
    return str(value)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (import_extra("pyarrow", "arrow").ArrowException, OSError, ValueError) as error:
        raise DataError(f"{path}: cannot be read as Parquet: {error}") from error
