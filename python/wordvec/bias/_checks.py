"""What an audit found, as values and as a table."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from wordvec._base.reports import Report, Row
from wordvec._base.types import Key
from wordvec._model.vectors import Vectors
from wordvec.evaluate import SideBySide

from ._lists import Lists
from ._results import Measure, Residual, Subspace, Weat

_RAREST_SHOWN = 3


@dataclass(frozen=True)
class Check:
    """One figure of an audit beside what chance alone gives on the same model.

    Attributes:
        measure: Its short name, for programs.
        title: Its name for readers.
        stage: "before" or "after" the remedy.
        score: The measure's value.
        interval: Its 95% interval: how much it depends on the choice of words.
        chance: The mean score by chance.
        chance_interval: Where 95% of the scores by chance lie.
        words: How many words were scored.
        p_value: How often chance shows as much bias.
        q_value: That, corrected for all checks of the audit; `None` if it was not judged.
        verdict: "beyond chance", "no more than chance", "too few words to tell" or "not a test
            of bias".
        towards: The side that a signed score leans to; `None` within chance, where the sign is
            noise.
    """

    measure: str
    title: str
    stage: Literal["before", "after"]
    score: float
    interval: tuple[float, float]
    chance: float
    chance_interval: tuple[float, float]
    words: int
    p_value: float
    q_value: float | None
    verdict: str
    towards: str | None


def readable(checks: list[Check]) -> list[Row]:
    """A table for people, with a row for each check."""
    return [
        {
            "measure": check.title,
            "when": check.stage,
            "score": check.score,
            "95% interval": check.interval,
            "by chance": check.chance,
            "chance range": check.chance_interval,
            "words": check.words,
            "q": check.q_value,
            "verdict": check.verdict + (f", towards {check.towards}" if check.towards else ""),
        }
        for check in checks
    ]


@dataclass(repr=False, eq=False)
class AuditTable(Report):
    """The content of an `Audit`, which describes the fields."""

    vectors: tuple[Vectors, Vectors]
    lists: Lists
    subspace: Subspace
    measures: dict[str, tuple[Measure, Measure]] = field(default_factory=dict)
    weat: dict[str, tuple[Weat, Weat]] = field(default_factory=dict)
    analogies: list[tuple[Key, Key, float]] = field(default_factory=list)
    residual: Residual | None = None
    quality: SideBySide | None = None
    notes: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    counts: dict[Key, int] = field(default_factory=dict)
    remedy: str = "the remedy"

    @property
    def findings(self) -> list[Check]:
        """The checks that exceed chance, allowing for their number."""
        return [check for check in self.checks if check.verdict == "beyond chance"]

    def rows(self) -> list[Row]:
        """The table, as a dict for each measure. `checks` has the intervals."""
        fields = {"": "score", "chance_": "chance", "q_": "q_value", "verdict_": "verdict"}
        blank = dict.fromkeys(prefix + stage for prefix in fields for stage in ("before", "after"))
        rows: dict[str, Row] = {}
        for check in self.checks:
            row = rows.setdefault(check.measure, blank.copy())
            row |= {prefix + check.stage: getattr(check, name) for prefix, name in fields.items()}
        for name, before, after in self._quality():
            rows[f"Quality: {name}"] = blank | {"before": before, "after": after}
        return [{"measure": name} | row for name, row in rows.items()]

    def _quality(self) -> list[tuple[str, float, float]]:
        scores = self.quality.rows() if self.quality else []
        pairs = zip(scores[::2], scores[1::2], strict=True)
        return [(before["set"], before["score"], after["score"]) for before, after in pairs]

    def _facts(self) -> Row:
        return {
            "notes": self.notes,
            "p_values": {name: (a.p_value, b.p_value) for name, (a, b) in self.weat.items()},
            "analogies": self.analogies,
            "findings": list(map(asdict, self.findings)),
            "checks": list(map(asdict, self.checks)),
            "counts": self.counts,
        }

    def _shown(self) -> tuple[list[Row], str]:
        costs = [
            f"Score on {name}: {a:.3f} before, {b:.3f} after" for name, a, b in self._quality()
        ]
        return readable(self.checks), "\n".join([self._caption(), *costs])

    def _caption(self) -> str:
        return "\n".join([self._headline(), *self._rarest(), *self.notes])

    def _headline(self) -> str:
        def share(stage: str) -> str:
            judged = [c for c in self.checks if c.stage == stage and c.q_value is not None]
            return f"{sum(check in self.findings for check in judged)} of {len(judged)}"

        groups = ", ".join(self.lists.groups)
        if all(check.q_value is None for check in self.checks):
            return f"{groups}: the model has too few of the words to test for bias."
        return (
            f"{groups}: {'bias' if self.findings else 'no bias'} beyond chance was found. "
            f"{share('before')} tests exceed chance before {self.remedy}, "
            f"and {share('after')} after."
        )

    def _rarest(self) -> list[str]:
        rarest = [f"{word} ({count:,})" for word, count in self.counts.items()][:_RAREST_SHOWN]
        return [f"The rarest words, with their counts: {', '.join(rarest)}."] if rarest else []
