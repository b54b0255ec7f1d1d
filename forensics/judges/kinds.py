"""Each kind of judge by name. Predicting imports one judge, and none of the code that fits it."""

import pkgutil
from collections.abc import Sequence
from typing import TYPE_CHECKING

from forensics.judges.judge import Judge, Learnt

if TYPE_CHECKING:
    from forensics.datasets.stored_rows import TrainingRows
    from forensics.recipes.recipe import Recipe

# By kind and version, which is all that a saved model says of its judge's code.
_JUDGES = {
    ("camera", 1): "camera.judge:CameraJudge",
    ("camera", 2): "camera.shortlist:ShortlistJudge",
    ("device", 1): "device.judge:DeviceJudge",
    ("pipeline", 1): "pipeline.judge:PipelineJudge",
    ("splice", 1): "splice.judge:SpliceJudge",
}


def judge_class(kind: str, version: int) -> type[Judge] | None:
    place = _JUDGES.get((kind, version))
    return pkgutil.resolve_name(f"forensics.judges.{place}") if place else None


def learn(recipe: "Recipe", choices: Sequence["TrainingRows"]) -> Learnt:
    """Fit the recipe's judge. `choices` has the rows of each of its choices of features."""
    return pkgutil.resolve_name(f"forensics.judges.{recipe.judge}.fitting:learn")(recipe, choices)
