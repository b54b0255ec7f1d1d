"""Whether something was pasted into a photo."""

from collections.abc import Mapping, Sequence

import pandas as pd

from forensics.datasets.labels import splice_labels
from forensics.datasets.rates import Rate, auc, chances_of
from forensics.photos.variants import MATCH
from forensics.tasks.task import Tally, Task
from forensics.verdicts import AUTHENTIC, NOTHING_FOUND, SPLICED


class SpliceTask(Task):
    name = "splice"
    shortcut = (
        "This is a shortcut, not forgery detection: the two classes were saved differently, so a "
        "high score on these files as they are may only measure the saving."
    )
    can_name_forged = True
    # Otherwise a model that has learnt how the forgeries were saved would win.
    gate_variant = MATCH
    gate_rates = (("balanced_accuracy", +1), ("right_verdicts", +1), ("false_alarms", -1))

    def labels(self, names: pd.Series, forged: str | None, known: Sequence[str] = ()) -> pd.Series:
        return splice_labels(names, forged)

    def named_labels(self, verdicts: pd.Series) -> pd.Series:
        return verdicts.replace(NOTHING_FOUND, AUTHENTIC)

    def tallies(self, verdicts: pd.DataFrame) -> dict[str, Tally]:
        forged, called = ((verdicts[name] == SPLICED).to_numpy() for name in ("label", "verdict"))
        sides = {"forgeries_caught": forged, "false_alarms": ~forged}
        own = {name: Tally(called, side / side.sum()) for name, side in sides.items() if side.any()}
        return super().tallies(verdicts) | own

    def rates(self, verdicts: pd.DataFrame) -> dict[str, Rate | None]:
        forged, area = (verdicts.label == SPLICED).to_numpy(), None
        if forged.any() and not forged.all():
            area = auc(forged, chances_of(verdicts, SPLICED), verdicts.group.to_numpy())
        return super().rates(verdicts) | {"auc": area}

    def columns(
        self, results: pd.DataFrame, photos: pd.DataFrame, cameras: Mapping[str, Sequence[str]]
    ) -> pd.DataFrame:
        bare = (results.verdict == SPLICED) & (results.reason == "")
        reason = "Its features are more like those of the training forgeries than of their hosts."
        return results.assign(reason=results.reason.mask(bare, reason))

    def ranked(self, results: pd.DataFrame) -> pd.DataFrame:
        ordered = results.sort_values("p_spliced", ascending=False, kind="stable")
        return ordered.assign(probability=ordered.p_spliced)
