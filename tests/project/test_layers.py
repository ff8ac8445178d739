"""Imports point one way: as the table in docs/architecture.md has it, and in no circle."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CRATE = ROOT / "rust/src"


def documented_layers():
    """Each module of the crate, with all that it may import."""
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    below = {}
    for modules, bases in re.findall(r"^\| (`.*?) \|.*\|(.*)\|$", page, re.MULTILINE):
        direct = set(re.findall(r"\w+", bases))
        for module in re.findall(r"\w+", modules):
            below[module] = direct.union(*(below[base] for base in direct))
    return below


def code_of(file):
    """Without comments and tests, which may use anything."""
    code = re.split(r"#\[cfg\(test\)\]\nmod \w+ \{", file.read_text("utf-8"))[0]
    return "" if file.name == "tests.rs" else re.sub(r"//.*", "", code)


def names_after(prefix, code):
    """The first name of each path that starts with `prefix`, in `use` lists too."""
    names = set(re.findall(rf"\b{prefix}::(\w+)", code))
    for listed in re.findall(rf"\b{prefix}::\{{(.*?)\}};", code, re.DOTALL):
        flat = re.sub(r"\{.*?\}", "", listed, flags=re.DOTALL)
        names |= set(re.findall(r"(?:^|,)\s*(\w+)", flat))
    return names


def homes(root_file):
    """The module behind each name that a root file imports or exports."""
    uses = re.findall(r"^(?:pub\S* )?use (\w+)::(.*?);", code_of(root_file), re.M | re.DOTALL)
    return {name: module for module, names in uses for name in re.findall(r"\w+\b(?!::)", names)}


def test_the_crate_keeps_to_its_documented_layers():
    allowed, home = documented_layers(), homes(CRATE / "lib.rs")
    wrong = set()
    for file in CRATE.rglob("*.rs"):
        module = file.relative_to(CRATE).parts[0].removesuffix(".rs")
        if module != "lib":
            used = {home.get(name, name) for name in names_after("crate", code_of(file))}
            wrong |= {
                f"{file.name} in {module} uses {m}" for m in used - allowed[module] - {module}
            }
    assert wrong == set()


FOLDERS = sorted({file.parent for file in CRATE.glob("*/**/*.rs")} | {ROOT / "rust/bindings/src"})


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_rust_files_side_by_side_form_no_circle(folder):
    prefix = "crate" if folder.parent.name == "bindings" else "super"
    files = [file for file in folder.glob("*.rs") if file.stem not in ("mod", "lib")]
    TopologicalSorter({file.stem: names_after(prefix, code_of(file)) for file in files}).prepare()


def test_python_modules_form_no_circle():
    package = ROOT / "python"
    files = {
        ".".join(file.relative_to(package).with_suffix("").parts).removesuffix(".__init__"): file
        for file in package.rglob("*.py")
    }
    graph = {module: set() for module in files}
    for module, file in files.items():
        parents = file.parent.relative_to(package).parts
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                start = parents[: len(parents) - node.level + 1] if node.level else ()
                base = ".".join([*start, *filter(None, [node.module])])
                for name in (f"{base}.{alias.name}" for alias in node.names):
                    is_module = name in files or name.endswith("._native")
                    graph[module].add(name if is_module else base)
    TopologicalSorter(graph).prepare()
    outside = (names for module, names in graph.items() if not module.startswith("wordvec.compat"))
    assert not any(name.startswith("wordvec.compat") for names in outside for name in names)
