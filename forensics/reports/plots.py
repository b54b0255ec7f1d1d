"""Each plot takes a run's record and gives a PNG."""

import io
from collections.abc import Iterator, Mapping
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forensics.records import Fit, LabelScores, Scores, Summary
from forensics.verdicts import AUTHENTIC, NOTHING_FOUND

_INK, _SECOND = "#1f5f8b", "#d9822b"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A label with dollar signs stays text.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
}
_MOST_NAMED = 12


def _axes(height: float = 4.0) -> Axes:
    return Figure((5.4, height), layout="constrained").subplots()


def _short(name: str) -> str:
    return name if len(name) <= 28 else name[:27] + "…"


def _confusion(record: Scores) -> Axes:
    truth = list(record["confusion"])
    given = {verdict for row in record["confusion"].values() for verdict in row}
    right = [NOTHING_FOUND if t == AUTHENTIC and NOTHING_FOUND in given else t for t in truth]
    verdicts = right + sorted(given - set(right))
    counts = np.array([[record["confusion"][t].get(v, 0) for v in verdicts] for t in truth])
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes = _axes(4.0 if len(truth) < 6 else 4.8)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    size = min(9, 180 / len(verdicts))
    names = list(map(_short, verdicts))
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right", fontsize=size)
    axes.set_yticks(range(len(truth)), list(map(_short, truth)), fontsize=size)
    for row, column in zip(*np.nonzero(counts), strict=True):
        ink = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=ink, size=size)
    axes.set(xlabel="Verdict", ylabel="True label")
    return axes


def _roc(curves: dict[str, LabelScores]) -> Axes:
    axes = _axes()
    axes.set_prop_cycle(color=[*matplotlib.color_sequences["tab10"], "navy", "black"])
    rocs = filter(None, (row["roc"] for row in curves.values()))
    lines = [axes.plot(roc["false_positive"], roc["true_positive"])[0] for roc in rocs]
    axes.plot([0, 1], [0, 1], ":", color="grey")
    if len(curves) <= _MOST_NAMED:
        names = [f"{_short(name)} (AUC {row['auc']:.3f})" for name, row in curves.items()]
        axes.legend(lines, names, loc="lower right", fontsize=7.5)
    axes.set(xlabel="False-positive rate", ylabel="True-positive rate")
    return axes


def _spread(fit: Fit) -> Axes:
    axes = _axes(3.2)
    for values, name, ink in (
        (fit["spread_before"], "As extracted", _INK),
        (fit.get("spread_after", []), "As the classifier sees them", _SECOND),
    ):
        if spread := sorted((value for value in values if value > 1e-9), reverse=True):
            axes.plot(range(1, len(spread) + 1), np.log10(spread), color=ink, label=name)
    axes.set(xlabel="Feature, widest first", ylabel="Standard deviation (log10)")
    axes.legend()
    return axes


def _bars(rows: Mapping[str, Scores]) -> Axes:
    axes = _axes(1.0 + 0.26 * len(rows))
    scores = np.array([row["balanced_accuracy"] for row in rows.values()])
    ends = np.array([row["intervals"]["balanced_accuracy"] for row in rows.values()]).T
    axes.barh(range(len(rows)), scores, xerr=np.abs(ends - scores), color=_INK, ecolor=_SECOND)
    axes.set_yticks(range(len(rows)), list(map(_short, rows)))
    axes.set(xlim=(0, 1), xlabel="Balanced accuracy, with its 95% interval")
    axes.invert_yaxis()
    return axes


def _curves(record: Scores) -> dict[str, LabelScores]:
    # With two classes one curve mirrors the other.
    rows = (row for row in record["per_label"] if row["roc"] and row["label"] != AUTHENTIC)
    return {row["label"]: row for row in rows}


def _drawn(record: Scores, variants: Mapping[str, Scores]) -> Iterator[tuple[str, Axes]]:
    if record["confusion"]:
        yield "Confusion matrix", _confusion(record)
    if curves := _curves(record):
        yield "ROC curves", _roc(curves)
    if len(variants) > 1:
        yield "Accuracy per variant", _bars(variants)
    if record["fit"]["spread_before"]:
        yield "Spread of the features", _spread(record["fit"])


def _compared(record: Summary) -> Iterator[tuple[str, Axes]]:
    best = record["best"]
    named = {f"{protocol}: {row['features']}": row for protocol, row in best.items()}
    yield "The best row of each protocol", _bars(named)
    each = {name: list(_curves(row).values()) for name, row in named.items()}
    if curves := {name: found[0] for name, found in each.items() if len(found) == 1}:
        yield "ROC curves of those rows", _roc(curves)
    protocol, row = list(best.items())[-1]
    for title, axes in _drawn(row, {}):
        yield f"{title}: the best '{protocol}' row", axes


def plots(record: Summary) -> dict[str, bytes]:
    """PNGs by title."""
    images, variants = {}, cast(dict[str, Scores], record.get("variants"))
    with matplotlib.rc_context(_STYLE):
        for title, axes in _compared(record) if "best" in record else _drawn(record, variants):
            file = io.BytesIO()
            axes.figure.savefig(file, format="png", dpi=130, metadata={"Software": None})  # type: ignore[union-attr]
            images[title] = file.getvalue()
    return images
