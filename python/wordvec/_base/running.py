"""How a long call runs: its threads, its memory and its progress bars."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NoReturn

from wordvec import _native
from wordvec._base.errors import SettingError, show

if TYPE_CHECKING:
    from tqdm import tqdm


@contextmanager
def running(
    *, threads: int | None = None, memory: int | str | None = None, progress: bool | None = None
) -> Iterator[None]:
    """Make the core's calls in this block obey these options. Outside one, no bar is drawn."""
    if progress is None:
        progress = _is_watched()
    elif progress not in (True, False):
        raise SettingError(f"progress must be True, False or None, not {show(progress)}")
    with closing(_Bars()) as bars, _native.Run(threads, memory, bars.update if progress else None):
        yield


def _is_watched() -> bool:
    in_notebook = "ipykernel" in sys.modules
    return in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


class _Bars:
    """One bar for each stage of the work."""

    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None
        self._stage = ("", "")

    def update(
        self, stage: str, unit: str, done: int, total: int | None, loss: float | None
    ) -> None:
        # The core also reports between stages, so that Ctrl-C is seen.
        if not stage:
            return
        if self._bar is None or (stage, unit) != self._stage:
            self.close()
            self._bar, self._stage = _open_bar(stage, unit, done, total), (stage, unit)
        elif total != self._bar.total or done < self._bar.n:
            self._bar.total = total
            self._bar.reset()
        if loss is not None:
            self._bar.set_postfix_str(f"loss {loss:.4f}", refresh=False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def _open_bar(stage: str, unit: str, done: int, total: int | None) -> "tqdm[NoReturn]":
    # In a notebook without widgets tqdm warns, then draws a text bar, which is good enough.
    with warnings.catch_warnings(action="ignore"):
        from tqdm.auto import tqdm

    unit = "B" if unit == "bytes" else f" {unit}"
    return tqdm(
        desc=stage, initial=done, total=total, unit=unit, unit_scale=True, dynamic_ncols=True
    )
