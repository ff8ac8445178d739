"""A whole audit: every measure before and after one remedy. The core decides what is done."""

import warnings
from typing import Any, Literal, TypeAlias, get_args

from wordvec import _native, evaluate
from wordvec._base.errors import DataError, WordvecWarning, warn
from wordvec._base.files import write_file
from wordvec._base.reports import plain_key
from wordvec._base.types import StrPath
from wordvec._model.vectors import Vectors, core
from wordvec.evaluate import _sets

from ._checks import AuditTable, Check
from ._lists import Lists, as_json, load_lists
from ._measures import LIMIT
from ._page import render
from ._results import Measure, Residual, Subspace, Weat

Method: TypeAlias = Literal["hard", "soft", "inlp"]
METHODS = get_args(Method)


class Audit(AuditTable):
    """What `audit` found. A pair holds the result before the remedy, and the one after it.

    Attributes:
        findings: The checks that exceed chance, allowing for their number.
        checks: Every figure beside its chance level, with a verdict.
        vectors: The pair of models.
        remedy: The remedy's name, for readers.
        lists: The words, as they were looked up.
        counts: How often the measured words occur, rarest first; empty if the model has no counts.
        subspace: The directions of the groups, in the original model.
        measures: A pair for each published measure of the neutral words.
        weat: A pair for each test.
        analogies: Pairs of words along the first direction, in the original model.
        residual: What the remedy left behind.
        quality: Similarity and analogy scores, on the sets that are cached.
        notes: What was skipped or doubtful, and why.
    """

    def save(self, path: StrPath) -> None:
        """Write the report atomically, as one HTML file that works offline. Needs matplotlib.

        Args:
            path: The file.

        Raises:
            FileError: The file cannot be written. An older one is left as it was.
            MissingExtraError: matplotlib is not installed.
        """
        write_file(path, render(self).encode("utf-8", "backslashreplace"))


def debias(
    vectors: Vectors,
    lists: Lists | StrPath | None = None,
    *,
    method: Method = "hard",
    strength: float | None = None,
    rounds: int | None = None,
    limit: int = LIMIT,
) -> Vectors:
    """Apply one remedy, with its words from `lists`.

    Args:
        vectors: The model.
        lists: `Lists`, or a TOML file of them; by default the built-in English gender lists.
        method: "hard", "soft" or "inlp".
        strength: That of `soft_debias`.
        rounds: Those of `inlp`, whose groups are the twentieth of the words at each end.
        limit: Only this many first words are ranked and tested. All words are treated.

    Returns:
        New vectors.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    plan = _native.Audit(_json_of(lists), method, strength, rounds, limit)
    return Vectors._wrap(plan.debias(core(vectors)))


def audit(
    vectors: Vectors,
    lists: Lists | StrPath | None = None,
    *,
    method: Method = "hard",
    strength: float | None = None,
    rounds: int | None = None,
    limit: int = LIMIT,
) -> Audit:
    """Measure a model before and after a remedy, offline, with each figure's chance level.

    The arguments are those of `debias`. The result's `findings` are the figures beyond chance.

    Args:
        vectors: The model.
        lists: Word lists, or the path of a TOML file of them. By default, gender in English.
        method: The remedy: "hard", "soft" or "inlp".
        strength: As for `soft_debias`.
        rounds: As for `inlp`.
        limit: Only so many first words are ranked and tested.

    Returns:
        Every check, and as `findings` those beyond chance.

    Raises:
        DataError: A list is empty, or has no known word.
    """
    plan = _native.Audit(_json_of(lists), method, strength, rounds, limit)
    report, debiased = plan.run(core(vectors))
    found = Audit(
        vectors=(vectors, Vectors._wrap(debiased)),
        lists=Lists(**report["lists"]),
        subspace=Subspace._of(report["subspace"]),
        measures={
            name: (Measure._of(before, name=name), Measure._of(after, name=name))
            for name, (before, after) in report["measures"]
        },
        weat={name: (Weat._of(a), Weat._of(b)) for name, (a, b) in report["weat"]},
        analogies=[(plain_key(x), plain_key(y), score) for x, y, score in report["analogies"]],
        residual=report["residual"] and Residual._of(report["residual"]),
        quality=None,
        notes=report["notes"],
        checks=list(map(_check, report["checks"])),
        counts=dict(report["counts"]),
        remedy=report["remedy"],
    )
    _add_quality(found, limit)
    return found


def _json_of(lists: Lists | StrPath | None) -> str:
    return as_json(lists if isinstance(lists, Lists) else load_lists(lists))


def _check(fields: dict[str, Any]) -> Check:
    intervals = {name: tuple(fields[name]) for name in ("interval", "chance_interval")}
    arguments: dict[str, Any] = fields | intervals
    return Check(**arguments)


def _add_quality(found: Audit, limit: int) -> None:
    """Score both models on the sets that are cached, and note what that lacked."""
    named = [_sets.ANALOGIES, _sets.SIMILARITIES]
    cached = [[name for name, entry in sets.items() if _sets.is_cached(entry)] for sets in named]
    if absent := [name for sets in named for name in sets if name not in cached[0] + cached[1]]:
        fix = "`wordvec evaluate MODEL` fetches them"
        found.notes.append(f"{', '.join(absent)} were skipped, because they are not cached: {fix}")
    if not any(cached):
        return
    models = dict(zip(("before", "after"), found.vectors, strict=True))
    with warnings.catch_warnings(record=True, action="always", category=WordvecWarning) as caught:
        try:
            found.quality = evaluate.side_by_side(models, cached[0], cached[1], limit=limit)
        except DataError as error:
            found.notes.append(f"Quality was skipped: {error}")
    for note in dict.fromkeys(f"Quality: {warning.message}" for warning in caught):
        found.notes.append(note)
        warn(note)
