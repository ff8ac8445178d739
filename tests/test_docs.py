"""The Python and shell examples of the README and the manual run, and their links lead somewhere.

A page's blocks share one namespace, in a folder that holds real text as `corpus.txt`.
A block after `<!-- not run: reason -->` is left out.
"""

import gzip
import lzma
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import matplotlib
import pytest

from wordvec._cli import stdlib_text

matplotlib.use("agg")
ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: [^\n]+ -->\s*)?^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:tr .*\| )?wordvec [a-z]+ .*\.(?:wv|bin)\b.*$", re.MULTILINE)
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
        if '__name__ == "__main__"' in code:  # Worker processes import it.
            Path("example.py").write_text(code)
            subprocess.run([sys.executable, "example.py"], check=True, timeout=120)
        else:
            exec(compile(code, str(page), "exec"), namespace)


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
def test_shell_examples_run(sentences, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = ["she", "he", "man", "woman", "king", "bank", "nurse", "pilot", "judge", "poet"]
    text = "\n".join(" ".join([*line, named[at % 10]]) for at, line in enumerate(sentences[:200]))
    Path("news").mkdir()
    for name in ("corpus.txt", "news/1.txt"):
        Path(name).write_text(text)
    Path("books.txt.gz").write_bytes(gzip.compress(text.encode()))
    Path("speeches.csv.xz").write_bytes(lzma.compress(f"text\n{text}".encode()))
    with zipfile.ZipFile("glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.300d.txt", "the 0.1 0.2 0.3\n")
    program = f'wordvec() {{ "{sys.executable}" -m wordvec "$@"; }}; '
    for page in PAGES:
        for command in COMMAND.findall(page.read_text("utf-8")):
            if "--scheduler" not in command:  # The cluster's own tests cover that.
                subprocess.run(["sh", "-c", program + command], check=True, timeout=120)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = LINK.findall(page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
