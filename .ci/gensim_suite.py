"""Runs gensim's own installed tests against the adapter, and fails if a passing one stops passing.

`gensim_suite.toml` gives the reason for each test that is left out or fails.
"""

import fnmatch
import importlib
import os
import pkgutil
import sys
import tempfile
import tomllib
import warnings
from contextlib import chdir
from itertools import chain
from pathlib import Path

import pytest

FILES = ["word2vec", "keyedvectors", "fasttext", "doc2vec", "phrases"]
LEAST_SHARE = 0.9
# The test files import these, but only tests that are left out use them.
ABSENT = {"models.fasttext": ["_unpack"], "models.phrases": ["_PhrasesTransformation"]}


def redirect() -> Path:
    """Put the adapter's modules in the place of gensim's. Its test helpers stay its own."""
    gensim = importlib.import_module("gensim")
    importlib.import_module("gensim.test.utils")
    adapter = importlib.import_module("wordvec.compat.gensim")
    for name, stand_ins in ABSENT.items():
        vars(sys.modules[f"{adapter.__name__}.{name}"]).update(dict.fromkeys(stand_ins, object))
    for module in pkgutil.iter_modules(adapter.models.__path__):
        if not module.name.startswith("_"):
            ours = sys.modules[f"gensim.models.{module.name}"] = getattr(
                adapter.models, module.name
            )
            setattr(gensim.models, module.name, ours)
    vars(gensim.models).update(
        {name: getattr(adapter.models, name) for name in adapter.models.__all__}
    )
    return Path(gensim.__path__[0], "test")


class Judge:
    """A pytest plugin that keeps each test's outcome."""

    def __init__(self) -> None:
        reasons = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
        self.patterns = {kind: list(chain(*own.values())) for kind, own in reasons.items()}
        self.outcomes: dict[str, str] = {}

    def is_listed(self, kind: str, test: str) -> bool:
        """Whether a reason of this kind is given for the test."""
        return any(fnmatch.fnmatch(test, f"*{pattern}") for pattern in self.patterns[kind])

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Leave out the listed tests, and a class that one file imports from another."""
        items[:] = [i for i in items if i.obj.__module__.endswith(i.path.stem)]
        self.outcomes = dict.fromkeys((item.nodeid for item in items), "excluded")
        items[:] = [item for item in items if not self.is_listed("excluded", item.nodeid)]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Keep the first outcome that is no pass."""
        if self.outcomes[report.nodeid] in ("excluded", "passed"):
            self.outcomes[report.nodeid] = report.outcome


def main() -> int:
    """The exit status."""
    warnings.simplefilter("ignore")
    folder = redirect()
    judge = Judge()
    files = [str(folder / f"test_{name}.py") for name in FILES]
    options = ["-q", "--tb=line", "-p", "no:cacheprovider", "-c", os.devnull, "-W", "ignore"]
    with tempfile.TemporaryDirectory() as tempfile.tempdir, chdir(tempfile.tempdir):
        pytest.main([*files, *options, "--rootdir", str(folder), *sys.argv[1:]], [judge])
    outcomes = list(judge.outcomes.values())
    counts = {kind: outcomes.count(kind) for kind in ("passed", "failed", "skipped", "excluded")}
    share = counts["passed"] / max(counts["passed"] + counts["failed"], 1)
    print(f"{len(outcomes)} tests: {counts}; {share:.1%} of those that ran passed")
    failed = [test for test, outcome in judge.outcomes.items() if outcome == "failed"]
    unexplained = [test for test in failed if not judge.is_listed("failing", test)]
    print(*(f"error: {test} no longer passes" for test in unexplained), sep="\n")
    return int(bool(unexplained) or share < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
