"""Fixtures that several test files share."""

import os
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

import wordvec as wv
from wordvec._cli import stdlib_text

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Test corpora are small on purpose. `pytest.warns` still sees this warning.
    config.addinivalue_line("filterwarnings", "ignore:too little text")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there only absent data may skip one."""
    report = yield
    is_fault = report.skipped and os.environ.get("WORDVEC_NO_SKIPS")
    if is_fault and "../shared" not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the data folder ../shared beside the checkout")
    return folder


@pytest.fixture(scope="session")
def topics():
    """Two lists of 20 words."""
    return [[f"{topic}{i}" for i in range(20)] for topic in ("animal", "colour")]


@pytest.fixture(scope="session")
def sentences(topics):
    """2,000 sentences of 10 words, each sentence from one topic."""
    rng = random.Random(0)
    return [rng.choices(rng.choice(topics), k=10) for _ in range(2000)]


@pytest.fixture(scope="session")
def corpus_file(sentences, tmp_path_factory):
    """`sentences` as a text file."""
    path = tmp_path_factory.mktemp("corpus") / "topics.txt"
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences))
    return path


@pytest.fixture(scope="session")
def real_text(tmp_path_factory):
    """A file of real English, for the examples of the manual."""
    path = tmp_path_factory.mktemp("docs") / "corpus.txt"
    path.write_text("".join(" ".join(words) + "\n" for words in stdlib_text.sentences()))
    return path


@pytest.fixture(scope="session")
def fit():
    """Trains a tiny model on one thread that keeps every token, unless told otherwise."""

    def fit(source, trainer=wv.SkipGram, *, threads=1, memory=None, on_epoch=None, **changes):
        chosen = {"dim": 8, "min_count": 1, "sample": 0, "epochs": 2, **changes}
        return trainer(**chosen).fit(source, threads=threads, memory=memory, on_epoch=on_epoch)

    return fit


@pytest.fixture(scope="session")
def python():
    """Runs code in a new interpreter, with extra environment variables. Returns what it prints."""

    def python(code, *arguments, **environment):
        script = "import sys, wordvec as wv\n" + textwrap.dedent(code)
        done = subprocess.run(
            [sys.executable, "-c", script, *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return python
