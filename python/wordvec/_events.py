"""The rows of a data frame as events, and the pause that ends a sequence."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import repeat
from numbers import Real

from ._errors import SettingError, show

_UNITS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_UNITS |= {"d": 86_400, "day": 86_400, "w": 604_800, "week": 604_800, "": 1}


def seconds(gap: object) -> float | None:
    """A gap such as "30min" as a number."""
    if gap is None:
        return None
    if isinstance(gap, timedelta):
        return gap.total_seconds()
    if isinstance(gap, Real):
        return float(gap)
    parts = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]*?)((?<=[a-z]{3})s)?", str(gap).strip().lower())
    if parts is None or parts[2] not in _UNITS:
        raise SettingError(f"gap must be a number, or like '30min', '2h' or '1d', not {show(gap)}")
    return float(parts[1]) * _UNITS[parts[2]]


def events(
    items: Iterator[object],
    groups: Iterator[object],
    orders: Iterator[object] | None = None,
    **_refused_by_the_core: object,
) -> Iterator[tuple[object, str, str | None]]:
    """Each row with its group and order as a file would have them."""
    written = repeat(None) if orders is None else map(as_text, orders)
    return zip(items, map(as_text, groups), written, strict=False)


def as_text(value: object) -> str:
    """Empty for a missing value. pandas turns a column of integers into floats if one is."""
    if value is None or value != value:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()
