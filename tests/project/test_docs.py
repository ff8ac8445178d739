"""The Python and shell examples of the README and the manual run. `mkdocs build` checks the links.

A page's blocks share one namespace, in a folder that holds real text as `corpus.txt` and the public
data that the page names. A block that is marked as needing a large library runs under `-m heavy`.
"""

import hashlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import matplotlib
import pytest

import wordvec as wv

matplotlib.use("agg")
ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LARGE = "<!-- needs a large library -->"
BLOCK = re.compile(r"(<!-- needs .*? -->\s*)?^```python\n((?s:.*?))^```", re.MULTILINE)
PUBLIC_FILE = re.compile(r'"([\w.-]+\.xz|news-sample\.bin|wordsim353\.tsv)"')
COMMAND = re.compile(r"^(?:tr .*\| )?wordvec [a-z]+ .*\.(?:wv|bin)\b.*$", re.MULTILINE)
PROGRAM = f'wordvec() {{ "{sys.executable}" -m wordvec "$@"; }}; '
# The warnings that a page tells its reader to expect.
WARNINGS = {
    "bias.md": ".* unknown words among",
    "documents.md": "no known word in",
    "fasttext.md": ".* unknown to the model",
}
needs_shell = pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")


def examples(page, large=False):
    """Each block to run, after enough blank lines that a traceback gives the page's line."""
    text = page.read_text("utf-8")
    blocks = (
        block for block in BLOCK.finditer(text) if not block[1] or (large and LARGE in block[1])
    )
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in blocks]


@pytest.fixture
def glove_zip(tmp_path, monkeypatch):
    """A stand-in for the published file, in a new working folder."""
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile("glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.300d.txt", "the 0.1 0.2 0.3\n")
    return tmp_path / "glove.6B.zip"


def runs():
    heavy = [pytest.mark.heavy, pytest.mark.filterwarnings("default")]
    for page in filter(examples, PAGES):
        expected = [f"ignore:{WARNINGS[page.name]}"] if page.name in WARNINGS else []
        marks = [pytest.mark.filterwarnings(rule) for rule in expected]
        yield pytest.param(page, False, id=page.name, marks=marks)
        if LARGE in page.read_text("utf-8"):
            yield pytest.param(page, True, id=f"{page.name}-large", marks=heavy)


def copy_public_files(page, request):
    for name in set(PUBLIC_FILE.findall(page.read_text("utf-8"))):
        shutil.copy(next(request.getfixturevalue("shared").glob(f"data/*/{name}")), name)
    if "cranfield/" in page.read_text("utf-8"):
        shutil.copytree(request.getfixturevalue("shared") / "data/search/cranfield", "cranfield")


@pytest.mark.parametrize(("page", "large"), list(runs()))
def test_examples_run(page, large, real_text, glove_zip, tmp_path, monkeypatch, request):
    shutil.copy(real_text, tmp_path)
    copy_public_files(page, request)
    for name in "fasttext", "fasttext.FastText":  # An example redirects these.
        monkeypatch.setitem(sys.modules, name, None)
    # The cache already holds the file that is asked for by address, so nothing is fetched.
    pinned = hashlib.sha256(glove_zip.read_bytes()).hexdigest()
    shutil.copy(glove_zip, pinned)
    monkeypatch.setenv("WORDVEC_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    namespace = {"__name__": "__main__", "pinned": pinned}
    for code in examples(page, large):
        if '__name__ == "__main__"' in code:  # Worker processes import it.
            Path("example.py").write_text(code)
            subprocess.run([sys.executable, "example.py"], check=True, timeout=120)
        else:
            exec(compile(code, str(page), "exec"), namespace)
    for command in COMMAND.findall(page.read_text("utf-8")) if os.name == "posix" else ():
        if "--scheduler" not in command:
            if not Path("model.wv").exists():
                wv.CBOW(epochs=1).fit("corpus.txt").save("model.wv")
            subprocess.run(["sh", "-c", PROGRAM + command], check=True, timeout=120)


@needs_shell
@pytest.mark.parametrize("block", [0, 1], ids=["two machines", "SLURM"])
def test_cluster_scripts_run_on_loopback(block, corpus_file, tmp_path):
    page = (ROOT / "docs/cluster.md").read_text("utf-8")
    script = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[block]
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = str(unused.getsockname()[1])
    here = {"10.0.0.1": "127.0.0.1", "8786": port, "/data/text": str(corpus_file), "(8)": "(1)"}
    for there, instead in here.items():
        script = script.replace(there, instead)
    wait = f"import distributed; distributed.Client('127.0.0.1:{port}').wait_for_workers(1)"
    script = re.sub(r" +# on .*", " &", re.sub("# Once .*", f'python -c "{wait}"', script))
    stand_ins = f"""set -e; {PROGRAM}
        python() {{ "{sys.executable}" "$@"; }}
        srun() {{ "$@"; }}
        dask() {{
            if [ "$1" = scheduler ]; then set -- "$@" --port {port}; fi
            python -m dask "$@" --host 127.0.0.1 --dashboard-address 127.0.0.1:0
        }}
    """
    with subprocess.Popen(["sh", "-c", stand_ins + script], cwd=tmp_path, process_group=0) as shell:
        try:
            assert shell.wait(timeout=120) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    assert len(wv.load(tmp_path / "model.wv")) == len(set(corpus_file.read_text().split()))
