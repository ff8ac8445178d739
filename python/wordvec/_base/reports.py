"""Results that print as tables and convert to JSON and data frames."""

import html
import json
from abc import ABC, abstractmethod
from typing import Any

from wordvec._base.errors import import_extra

Row = dict[str, Any]
_SHOWN_ROWS = 40


class Report(ABC):
    """A result with a caption and rows."""

    @abstractmethod
    def rows(self) -> list[Row]:
        """The table, as a dict for each row."""

    @abstractmethod
    def _caption(self) -> str: ...

    def to_json(self) -> str:
        """The caption, the result's plain fields and all rows, as JSON.

        Returns:
            One line of JSON.
        """
        return json.dumps({"caption": self._caption(), **self._facts(), "rows": self.rows()})

    def _facts(self) -> Row:
        def is_plain(value: object) -> bool:
            items = value if isinstance(value, list | tuple) else [value]
            return all(isinstance(item, str | int | float | None) for item in items)

        public = ((name, value) for name, value in vars(self).items() if name[0] != "_")
        return {name: value for name, value in public if is_plain(value)}

    def to_frame(self) -> Any:
        """All rows, as a pandas data frame.

        Returns:
            A `DataFrame`.

        Raises:
            MissingExtraError: pandas is not installed.
        """
        return import_extra("pandas", "pandas").DataFrame(self.rows())

    def _shown(self) -> tuple[list[Row], str]:
        rows, caption = self.rows(), self._caption()
        if len(rows) > _SHOWN_ROWS:
            caption += f" (the first {_SHOWN_ROWS} of {len(rows):,} rows)"
        return rows[:_SHOWN_ROWS], caption

    def __repr__(self) -> str:
        rows, caption = self._shown()
        lines = _lines(rows)
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligned = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join([caption, *aligned])

    def _repr_html_(self) -> str:
        return html_table(*self._shown())


def html_table(rows: list[Row], caption: str = "") -> str:
    """A table in which every cell stays text."""
    body = f"<caption>{html.escape(caption)}</caption>" if caption else ""
    for index, line in enumerate(_lines(rows)):
        tag = "td" if index else "th"
        body += f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in line)}</tr>"
    # The class keeps a notebook from typesetting a word such as $x^2$.
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'


def _lines(rows: list[Row]) -> list[list[str]]:
    return [list(rows[0]), *(list(map(_cell, row.values())) for row in rows)] if rows else []


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 5e-4 else f"{value:.0e}"
    if isinstance(value, tuple):
        return " to ".join(map(_cell, value))
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return "-" if value is None else str(value)


def plain_key(key: Any) -> Any:
    """A key as the core's JSON has it, where text that is not UTF-8 is a list of bytes."""
    return bytes(key["$bytes"]).decode(errors="surrogateescape") if isinstance(key, dict) else key
