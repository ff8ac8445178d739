"""The public names of Python and the command line are those in `data/api.txt`.

Run this file to write the listing. `.ci/api` holds it, and the crate, against the last release.
"""

import inspect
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
                yield f"{path}.{member}" + (signature(found) if callable(found) else "")


def command_names():
    for name, command in main.commands.items():
        for parameter in command.params:
            yield from (
                f"$ wordvec {name} {flag}" for flag in parameter.opts + parameter.secondary_opts
            )


def listing():
    names = [*python_names(wv), *python_names(wordvec.sklearn), *command_names()]
    return sorted(set(names))


def test_the_public_names_are_those_listed():
    assert listing() == LISTING.read_text("utf-8").splitlines()


if __name__ == "__main__":
    LISTING.write_text("\n".join(listing()) + "\n", "utf-8")
