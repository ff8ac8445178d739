"""Every public name is documented, with its arguments and result, and its examples run."""

import doctest
import inspect
import re
import shutil
from pathlib import Path

import pytest

import wordvec as wv
import wordvec.sklearn

ROOT = Path(__file__).resolve().parents[2]
MODULES = wv, wv.bias, wv.evaluate, wv.plot, wordvec.sklearn


def public_objects():
    for module in MODULES:
        for name in module.__all__:
            if not inspect.ismodule(value := getattr(module, name)):
                yield f"{module.__name__}.{name}", value


def members():
    """Each once, under the first name that has it."""
    found = {}
    for path, value in public_objects():
        found[value] = path
        for base in getattr(value, "__mro__", ()):
            for name, member in vars(base).items() if base.__module__.startswith("wordvec") else ():
                member = getattr(member, "__func__", member)
                if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, property)):
                    found.setdefault(member, f"{path}.{name}")
    return {path: value for value, path in found.items()}


def faults_of(value):
    doc = value.__doc__ or ""
    if not doc:
        yield "no docstring"
    if inspect.isfunction(value) and value.__name__ != "rows":
        signature = inspect.signature(value)
        for name in signature.parameters.keys() - {"self", "cls"}:
            if not re.search(rf"^\s+\**{name}: ", doc, re.MULTILINE):
                yield f"nothing on {name}"
        if signature.return_annotation is not None and "Returns:" not in doc:
            yield "no result"


def test_each_name_is_documented():
    faults = {path: list(faults_of(value)) for path, value in members().items()}
    assert {path: own for path, own in faults.items() if own} == {}


def test_each_name_is_on_a_page_of_the_reference():
    pages = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/reference/*.md"))
    shown = set(re.findall(r"^::: (\S+)", pages, re.MULTILINE))
    assert [
        path for path, _ in public_objects() if not {path, path.rpartition(".")[0]} & shown
    ] == []


@pytest.mark.parametrize(
    "path", [p for p, value in members().items() if ">>>" in (value.__doc__ or "")]
)
def test_its_example_runs(path, real_text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(real_text, tmp_path)
    example = doctest.DocTestParser().get_doctest(
        members()[path].__doc__, {"wv": wv}, path, None, 0
    )
    assert doctest.DocTestRunner().run(example).failed == 0
