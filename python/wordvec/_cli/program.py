"""How every command ends: one line for each error or warning, and the exit status."""

import io
import os
import sys
import warnings
from typing import Any, NoReturn

import click

import wordvec as wv

FAILURE, WRONG_USAGE, INTERRUPTED = 1, 2, 130


class Program(click.Group):
    """A group that shows no traceback for anything that a user can cause."""

    def main(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Run a command and exit. Click itself deals with a closed pipe."""
        kwargs["standalone_mode"] = False
        # Without a buffer, Python says nothing when a full disk takes only part of a write.
        if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
            sys.stdout = open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False)  # noqa: SIM115
        with warnings.catch_warnings():
            warnings.simplefilter("default", wv.WordvecWarning)
            warnings.showwarning = _show_warning
            try:
                sys.exit(super().main(*args, **kwargs) or 0)
            except click.exceptions.NoArgsIsHelpError as error:
                error.show()
                sys.exit(WRONG_USAGE)
            except click.ClickException as error:
                _fail(error.format_message(), error.exit_code)
            except (click.Abort, KeyboardInterrupt):
                _fail("interrupted", INTERRUPTED)
            except wv.SettingError as error:
                _fail(error, WRONG_USAGE)
            except wv.AmbiguousInputError as error:
                _fail(f"{error} (see --{error.argument.replace('_', '-')})", FAILURE)
            except (wv.Error, OSError, MemoryError) as error:
                _fail(str(error) or "out of memory", FAILURE)


def _say(kind: str, message: object) -> None:
    click.echo(f"{kind}: {' '.join(str(message).splitlines())}", err=True)


def _show_warning(message: object, *_place: object, **_more: object) -> None:
    _say("warning", message)


def _fail(message: object, status: int) -> NoReturn:
    _say("error", message)
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it ends, and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
