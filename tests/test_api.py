"""The public names of Python, the command line and Rust are those in `data/api.txt`.

A line may be added, by running this file. One that has been released may never go.
"""

import inspect
import re
from pathlib import Path

import wordvec as wv
import wordvec.sklearn
from wordvec._cli import main

ROOT = Path(__file__).resolve().parents[1]
LISTING = ROOT / "tests/data/api.txt"


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [
        p.replace(annotation=p.empty) for p in parameters if p.name != "self" and p.name[0] != "_"
    ]
    return str(inspect.Signature(bare))


def python_names(module):
    for name in module.__all__:
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.ismodule(value):
            yield from python_names(value)
        elif not inspect.isclass(value):
            yield path + signature(value)
        elif issubclass(value, BaseException):
            yield f"{path}: {', '.join(base.__name__ for base in value.__bases__)}"
        else:
            own = [base for base in value.__mro__ if base.__module__.startswith("wordvec")]
            members = {m for base in own for m in [*vars(base), *inspect.get_annotations(base)]}
            is_result = members & {"_fields", "__dataclass_fields__"}
            yield path + ("" if is_result else signature(value))
            for member in (member for member in members if member[0] != "_"):
                found = getattr(value, member, None)
                yield f"{path}.{member}" + (signature(found) if inspect.isroutine(found) else "")


def command_names():
    for name, command in main.commands.items():
        for parameter in command.params:
            yield from (
                f"$ wordvec {name} {flag}" for flag in parameter.opts + parameter.secondary_opts
            )


def visible(file):
    return re.sub(r"#\[doc\(hidden\)\]\s*pub", "", file.read_text("utf-8"))


def rust_names():
    """The exported items, with the public functions and fields of those that are types."""
    source, exported = ROOT / "rust/src", {}
    for prefix, file in {
        "": "lib.rs",
        "bias::": "bias/mod.rs",
        "evaluate::": "evaluate/mod.rs",
    }.items():
        text = visible(source / file)
        uses = " ".join(re.findall(r"^pub use (.*?);", text, re.MULTILINE | re.DOTALL))
        names = re.findall(r"\b(\w+)\b(?!::)", uses) + re.findall(
            r"^pub (?:fn|struct) (\w+)", text, re.MULTILINE
        )
        exported |= {name: f"wordvec::{prefix}{name}" for name in names}
    yield from exported.values()
    for file in source.rglob("*.rs"):
        pattern = r"^(?:impl(?:<.*?>)?|pub struct|pub enum) (\w+)(?:<[^>]*>)? \{\n(.*?)^\}"
        for name, body in re.findall(pattern, visible(file), re.MULTILINE | re.DOTALL):
            # The run loop has a `Tally` of its own.
            if name in exported and (name, file.parent.name) != ("Tally", "run"):
                members = re.findall(
                    r"^    (?:pub (?:fn |const )?(\w+)|([A-Z]\w+))", body, re.MULTILINE
                )
                yield from (f"{exported[name]}::{''.join(member)}" for member in members)


def listing():
    names = [*python_names(wv), *python_names(wordvec.sklearn), *command_names(), *rust_names()]
    return sorted(set(names))


def test_the_public_names_are_those_listed():
    assert listing() == LISTING.read_text("utf-8").splitlines()


def test_the_manual_names_each_python_name():
    page = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text("utf-8")))
    modules = wv, wv.bias, wv.evaluate, wv.plot, wordvec.sklearn
    assert {name for module in modules for name in module.__all__} - page == set()


if __name__ == "__main__":
    LISTING.write_text("\n".join(listing()) + "\n", "utf-8")
