"""The stub that shows editors each trainer's settings is current. Run this file to write it."""

import inspect
import textwrap
from pathlib import Path

from wordvec._train.fitting import MODELS, describe

STUB = Path(__file__).resolve().parents[2] / "python/wordvec/_train/trainers.pyi"
HEAD = """\
# Written by tests/project/test_stubs.py from the settings that the core declares.
from typing import Literal

from wordvec._model.classifier import Classifier

from .fitting import Fitter, Trainer
"""


def parameter(setting):
    # A long list of names would not fit on a line.
    kind = f"Literal{setting['choices']}" if 0 < len(setting["choices"]) < 8 else setting["kind"]
    if setting["default"] is None:
        kind += " | None"
    return f"        {setting['name']}: {kind} = {setting['default']!r},\n".replace("'", '"')


def stub():
    text = HEAD
    for model, trainer in MODELS.items():
        # The site's reference takes the class's own docstring from the source, and adds this one.
        summary, _, arguments = inspect.getdoc(trainer).partition("\n\nArgs:")
        own = textwrap.indent(
            f'"""{summary}\n"""' if "\n" in summary else f'"""{summary}"""', " " * 4
        )
        doc = textwrap.indent(f'"""All settings are optional.\n\nArgs:{arguments}\n"""', " " * 8)
        parameters = "".join(map(parameter, describe(model)))
        base = "Fitter[Classifier]" if model == "supervised" else "Trainer"
        text += f"\nclass {trainer.__name__}({base}):\n{own}\n\n"
        text += f"    def __init__(\n        self,\n        *,\n{parameters}    ) -> None:\n{doc}\n"
    return text


def test_the_stub_has_the_settings_of_the_core():
    assert STUB.read_text("utf-8") == stub()


if __name__ == "__main__":
    STUB.write_text(stub(), "utf-8")
