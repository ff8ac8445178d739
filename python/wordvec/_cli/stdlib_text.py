"""Real English that every Python has: the docstrings and comments of its standard library."""

import os
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

# A pattern, because Python's own tokeniser would take longer than the training.
PROSE = re.compile(r'"""(.*?)"""|(# [^\n]*(?:\n[ \t]*#[^\n]*)*)', re.DOTALL)
WORD = re.compile(r"\b[a-z]+(?:'[a-z]+)?\b")
# Other people's packages, and character tables.
SKIPPED_FOLDERS = {"site-packages", "dist-packages", "encodings", "__pycache__"}
FEWEST_WORDS = 4


def source_files() -> Iterator[Path]:
    """The standard library's source files, in a fixed order."""
    for folder, subfolders, names in os.walk(sysconfig.get_path("stdlib")):
        subfolders[:] = sorted(set(subfolders) - SKIPPED_FOLDERS)
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))


def sentences() -> Iterator[list[str]]:
    """Each distinct docstring or block of comments, as lower-case words."""
    seen = set()
    for path in source_files():
        for docstring, comment in PROSE.findall(path.read_text("utf-8", "replace")):
            passage = docstring or comment
            if passage not in seen:
                seen.add(passage)
                if len(words := WORD.findall(passage.lower())) >= FEWEST_WORDS:
                    yield words
