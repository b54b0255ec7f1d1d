"""Which very device took a photo."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from forensics.errors import UsageError
from forensics.photos.variants import ORIGINAL
from forensics.tasks.task import Task

if TYPE_CHECKING:
    from forensics.recipes.recipe import Recipe


class DeviceTask(Task):
    name = "device"
    shortcut = (
        "Fingerprints read none of those, but this score does not show that two devices of one "
        "model are told apart."
    )
    fewest_labels = 1
    gate_rates = (("right_verdicts", +1), ("wrong_verdicts", -1))

    def recipe(self, name: str | None = None) -> "Recipe":
        recipe = super().recipe(name)
        if (recipe.judge, recipe.features, recipe.tiling) != (self.name, ("sensor",), ORIGINAL):
            raise UsageError(
                f'{name}: a device recipe needs judge = "device", features = ["sensor"] and no '
                "tiling. Other features tell camera models apart, not devices."
            )
        return recipe

    def columns(
        self, results: pd.DataFrame, photos: pd.DataFrame, cameras: Mapping[str, Sequence[str]]
    ) -> pd.DataFrame:
        return results.assign(score=results.evidence_score)

    def ranked(self, results: pd.DataFrame) -> pd.DataFrame:
        return super().ranked(results.sort_values("score", ascending=False, kind="stable"))
