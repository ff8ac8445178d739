"""The Python examples of the README and the manual run, and their links lead somewhere.

A page's blocks share one namespace, in a folder that holds real text as `corpus.txt`.
A block after `<!-- not run: reason -->` is left out.
"""

import re
import shutil
from pathlib import Path

import matplotlib
import pytest

from wordvec._cli import stdlib_text

matplotlib.use("agg")
ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: [^\n]+ -->\s*)?^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)")


def examples(page):
    """Each block to run, after enough blank lines that a traceback gives the page's line."""
    text = page.read_text("utf-8")
    blocks = (block for block in BLOCK.finditer(text) if not block[1])
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in blocks]


@pytest.fixture(scope="module")
def real_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("docs") / "corpus.txt"
    path.write_text("".join(" ".join(words) + "\n" for words in stdlib_text.sentences()))
    return path


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, real_text, tmp_path, monkeypatch):
    shutil.copy(real_text, tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for code in examples(page):
        exec(compile(code, str(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = LINK.findall(page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
