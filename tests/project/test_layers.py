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
    page = (ROOT / "docs/architecture.md").read_text("utf-8").split("\n## ")[0]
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


def test_the_crate_keeps_to_its_documented_layers():
    allowed = documented_layers()
    wrong = set()
    for file in CRATE.rglob("*.rs"):
        module = file.relative_to(CRATE).parts[0].removesuffix(".rs")
        if module != "lib":
            used = names_after("crate", code_of(file))
            wrong |= {
                f"{file.name} in {module} uses {m}" for m in used - allowed[module] - {module}
            }
    assert wrong == set()


FOLDERS = sorted({file.parent for file in ROOT.glob("rust/**/src/*/**/*.rs")})


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: str(folder.relative_to(ROOT)))
def test_rust_files_side_by_side_form_no_circle(folder):
    files = [file for file in folder.glob("*.rs") if file.stem not in ("mod", "lib")]
    TopologicalSorter({file.stem: names_after("super", code_of(file)) for file in files}).prepare()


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
