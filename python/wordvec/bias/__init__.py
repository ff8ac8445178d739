"""Measure the stereotypes in vectors, reduce them, and test what is left."""

from ._audit import Audit, audit, debias
from ._checks import Check
from ._lists import Lists, load_lists
from ._measures import (
    analogies,
    direct_bias,
    direction,
    ect,
    indirect_bias,
    mac,
    rank,
    residual,
    ripa,
    rnd,
    subspace,
    weat,
)
from ._remedies import hard_debias, inlp, soft_debias
from ._results import Measure, Residual, Subspace, Weat

__all__ = [
    "Audit",
    "Check",
    "Lists",
    "Measure",
    "Residual",
    "Subspace",
    "Weat",
    "analogies",
    "audit",
    "debias",
    "direct_bias",
    "direction",
    "ect",
    "hard_debias",
    "indirect_bias",
    "inlp",
    "load_lists",
    "mac",
    "rank",
    "residual",
    "ripa",
    "rnd",
    "soft_debias",
    "subspace",
    "weat",
]
