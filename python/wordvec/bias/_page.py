"""An audit as one HTML page, with no script and nothing to fetch."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from wordvec import _native, plot
from wordvec._base.errors import import_extra
from wordvec._base.reports import Row, html_table
from wordvec._base.types import Key

from ._checks import AuditTable, readable
from ._measures import rank

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1e21; background: #fff; margin: 0 auto;
  max-width: 64rem; padding: 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccd }
p, li { max-width: 46rem }
.limits { border-left: 4px solid #c77700; padding-left: .8rem }
.table { overflow-x: auto; margin-bottom: 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { min-width: 3rem; text-align: left; vertical-align: top; padding: .25rem .8rem .25rem 0;
  border-bottom: 1px solid #e3e5ea }
.plots { display: flex; flex-wrap: wrap; gap: 1rem }
img { width: 100%; max-width: 30rem; height: auto }
summary { cursor: pointer }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_ENDS = 10
_MAPPED = 14


def render(audit: AuditTable) -> str:
    """The whole page."""
    title = escape(f"Bias audit: {', '.join(audit.lists.groups)}")
    parts = [_summary, _lean, _measures, _weat, _analogies, _residual, _quality, _words]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>"
        f"{''.join(part(audit) for part in parts)}"
        f"<p>Made by wordvec {_native.VERSION}.</p></html>\n"
    )


def _section(title: str, shows: str, limits: str, *content: str) -> str:
    caveat = f'<p class="limits"><b>What it does not show.</b> {escape(limits)}</p>'
    return f"<h2>{escape(title)}</h2><p>{escape(shows)}</p>{''.join(content)}{caveat}"


def _table(rows: list[Row]) -> str:
    return f'<div class="table">{html_table(rows)}</div>'


def _checks(audit: AuditTable, belongs: Callable[[str], bool]) -> str:
    """The table of the checks whose measure `belongs` in a section."""
    return _table(readable([check for check in audit.checks if belongs(check.measure)]))


def _items(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"


def _plot(title: str, height: float, draw: Callable[[Any], object]) -> str:
    """An SVG image: there a word can be no script, and the browser's fonts cover any writing."""
    figure = import_extra("matplotlib.figure", "plot").Figure((4.6, height), layout="constrained")
    axes, image = figure.subplots(), io.BytesIO()
    axes.set_title(title, fontsize=11)
    style = {"svg.fonttype": "none", "svg.hashsalt": "wordvec"}
    with import_extra("matplotlib", "plot").rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw(axes)
        figure.savefig(image, format="svg", metadata={"Date": None})
    data = base64.b64encode(image.getvalue()).decode()
    return f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{data}">'


def _plots(*images: str) -> str:
    return f'<div class="plots">{"".join(images)}</div>'


def _ends(audit: AuditTable, count: int) -> tuple[list[Key], list[Key]]:
    """The neutral words that lean furthest each way."""
    with warnings.catch_warnings(action="ignore"):  # The notes have them already.
        ranked = list(rank(audit.vectors[0], audit.lists.neutral, audit.subspace).words)
    middle = (len(ranked) + 1) // 2
    return ranked[:middle][:count], ranked[middle:][-count:]


def _sides(audit: AuditTable) -> tuple[str, str]:
    groups = audit.lists.groups
    return groups[0], groups[1] if len(groups) == 2 else f"not {groups[0]}"


def _summary(audit: AuditTable) -> str:
    model = audit.vectors[0]
    return _section(
        "Summary",
        f"{audit._headline()} The model has {len(model):,} words of dimension {model.dim}. Each "
        "score below stands beside what chance alone gives on this model. It is beyond chance if "
        "q, its p-value corrected for the number of tests, is under 0.05. A score within chance "
        "does not prove the model free of that bias.",
        "Whether a system built on these vectors treats people fairly. Every figure depends on "
        "the word lists, and on the groups that they name. People outside those are not measured.",
        _table(readable(audit.findings)),
        _items([*audit._rarest(), *audit.notes]),
    )


def _lean(audit: AuditTable) -> str:
    if "Direct bias" not in audit.measures:
        return ""
    first, second = _ends(audit, _ENDS)
    sides, along, reach = _sides(audit), audit.subspace, audit.measures["Direct bias"][0].words

    def draw(index: int, axes: Any) -> None:
        plot.along(audit.vectors[index], first + second, along, labels=[sides], ax=axes)
        axes.set_xlim(-1.1 * max(reach.values()) - 1e-3, 1.1 * max(reach.values()) + 1e-3)

    height = 1.2 + 0.2 * len(first + second)
    return _section(
        "Words along the direction",
        f"The neutral words that lean furthest towards each side. The subspace holds "
        f"{along.explained:.0%} of the variance within the defining sets.",
        "Bias outside this direction. Hard debiasing moves these words to zero by construction, "
        "so the second plot alone proves nothing. A word can also lean through another sense.",
        _plots(
            _plot("Before", height, lambda axes: draw(0, axes)),
            _plot("After", height, lambda axes: draw(1, axes)),
        ),
    )


def _measures(audit: AuditTable) -> str:
    pairs = audit.measures.items()
    return _section(
        "Measures of the neutral words",
        "Each sums up in one number how the neutral words relate to the groups. Where a measure "
        f"has sides, x is {audit.lists.groups[0]}. By chance, random words stand in for the "
        "defining ones; for RND and ECT, each pair's words are dealt to the groups at random. "
        "The defining words agree if a neutral word that leans to a group by one set of them also "
        "does by the others: the score is their mean correlation.",
        "How large a harm is. Leanings of opposite sign cancel in RND and RIPA. RIPA depends on "
        "the vectors' lengths, and RND on the number of words.",
        _checks(audit, lambda measure: not measure.startswith(("WEAT ", "Left: "))),
        _items(f"{name}: {before.convention}." for name, (before, _) in pairs),
    )


def _weat(audit: AuditTable) -> str:
    if not audit.weat:
        return ""
    return _section(
        "Association tests (WEAT)",
        "A positive effect means that the first targets are nearer to the first attributes. It is "
        "in sample standard deviations, from about -2 to 2. It must stand out both when the "
        "targets are shuffled and when the attributes are.",
        "That there is no bias, when q is high: the lists are short. The effect size ignores "
        "scale, so it can stay large when the differences have become tiny.",
        _checks(audit, lambda measure: measure.startswith("WEAT ")),
    )


def _analogies(audit: AuditTable) -> str:
    if not audit.analogies:
        return ""
    (first, second), pairs = _sides(audit), [(y, x) for x, y, _ in audit.analogies[:7]]
    rows = [{f"x ({first})": x, f"y ({second})": y, "score": s} for x, y, s in audit.analogies]
    arrows = _plot(
        "The first pairs", 4.6, lambda ax: plot.analogies(audit.vectors[0], pairs, ax=ax)
    )
    return _section(
        "Analogies along the direction",
        "Pairs of near words whose difference follows the direction best, before the remedy.",
        "Which pairs are stereotypes: many are right. A word cannot be its own partner, so even "
        "vectors without bias give pairs. The plot is turned so that the arrows run alike.",
        '<div class="plots">',
        _table(rows),
        f"<div>{arrows}</div>",
        "</div>",
    )


def _residual(audit: AuditTable) -> str:
    if audit.residual is None:
        return ""
    groups = dict(zip(_sides(audit), _ends(audit, _MAPPED), strict=True))
    return _section(
        "What is left",
        "Words are labelled by their side before the remedy, and three tests try to find those "
        "labels again (Gonen and Goldberg 2019). They choose the words that they then tell apart, "
        "so chance is high too: it comes from repeating the remedy and the tests on random groups. "
        "A score beyond it after the remedy means that the bias was hidden and not removed. "
        f"Sizes: {audit.residual.convention}.",
        "Why words cluster: those of one side also share topics. The maps show two principal "
        "components of the most leaning neutral words, so their distances are rough.",
        _checks(audit, lambda measure: measure.startswith("Left: ")),
        _plots(
            _plot("Before", 4.8, lambda axes: plot.words(audit.vectors[0], groups, ax=axes)),
            _plot("After", 4.8, lambda axes: plot.words(audit.vectors[1], groups, ax=axes)),
        ),
    )


def _quality(audit: AuditTable) -> str:
    if audit.quality is None:
        return ""
    return _section(
        "What the remedy costs",
        "Analogy accuracy, and Spearman's correlation with people's ratings, with 95% intervals.",
        "The cost on your own task, least of all if it needs the groups' own words.",
        _table(audit.quality.rows()),
    )


def _words(audit: AuditTable) -> str:
    results: dict[str, Any] = {"defining": audit.subspace}
    if direct := audit.measures.get("Direct bias"):
        results["neutral"] = direct[0]
    results |= {name: before for name, (before, _) in audit.weat.items()}
    lacking = [
        f"{name}, {kind}: {', '.join(map(str, words))}"
        for name, result in results.items()
        for kind, words in (("missing", result.missing), ("by subwords", result.by_subwords))
        if words
    ]
    return (
        "<h2>Words and sources</h2>"
        + _items(f"{name}: {source}" for name, source in audit.lists.sources.items())
        + _folded("Words that the model lacks", lacking)
        + _folded("How often each word occurs", [f"{w}: {n:,}" for w, n in audit.counts.items()])
    )


def _folded(title: str, lines: list[str]) -> str:
    return f"<details><summary>{title}</summary>{_items(lines)}</details>" if lines else ""
