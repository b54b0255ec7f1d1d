"""Which camera model took a photo."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from forensics.datasets.labels import maker_of, quoted
from forensics.datasets.rates import Rate, balanced_weights
from forensics.errors import UsageError
from forensics.judges.camera.frames import FEATURES
from forensics.judges.camera.shortlist import common_maker
from forensics.photos.variants import ORIGINAL
from forensics.records import Fit
from forensics.tasks.exif_check import exif_checks
from forensics.tasks.task import Tally, Task
from forensics.verdicts import INCONCLUSIVE, UNKNOWN

if TYPE_CHECKING:
    from forensics.recipes.recipe import Recipe

# For a judge that has only probabilities: a label is out if another is this many times as likely.
_DECISIVE = 10


def _with_shortlists(results: pd.DataFrame, cameras: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The columns that the default judge gives, from another judge's probabilities."""
    labels = np.array(list(cameras))
    makers = {name: common_maker(set(map(maker_of, seen))) for name, seen in cameras.items()}
    shortlists, ruled_out = [], []
    chances = results[[f"p_{label}" for label in labels]].to_numpy(float)
    for verdict, own in zip(results.verdict, chances, strict=True):
        order = np.argsort(-own, kind="stable")
        is_open = own[order] * _DECISIVE >= own.max()
        is_named = verdict not in ("", UNKNOWN, INCONCLUSIVE)
        shortlist = labels[order[is_open]].tolist() if verdict == INCONCLUSIVE else []
        shortlists.append([verdict] if is_named else shortlist)
        ruled_out.append(frozenset(labels[order[~is_open]].tolist() if is_named else ()))
    words = {
        "candidates": ["|".join(shortlist) for shortlist in shortlists],
        "maker": [common_maker({makers[name] for name in each}) for each in shortlists],
    }
    return results.assign(**words, ruled_out=ruled_out)


class CameraTask(Task):
    name = "camera"
    shortcut = (
        "This is a shortcut: the labels differ in how their files were saved, so a high score on "
        "unaltered files may not survive re-saving or another quality setting."
    )
    can_label_from_exif = has_kaggle_format = True
    gate_rates = (("balanced_accuracy", +1), ("wrong_verdicts", -1))

    def recipe(self, name: str | None = None) -> "Recipe":
        recipe = super().recipe(name)
        if recipe.judge != self.name:
            return recipe
        if recipe.features[0] == "traces":
            # A copy of the first default recipe. Its tiles are now pooled by the feature sets.
            features = (*FEATURES, *recipe.features[1:])
            recipe = recipe.model_copy(update={"features": features, "tiling": ORIGINAL})
        if recipe.features[: len(FEATURES)] != FEATURES or "tiles" in "".join(
            [recipe.tiling, *recipe.variants]
        ):
            raise UsageError(
                f"{name}: the camera judge needs {quoted(FEATURES)} first among the features, in "
                "that order, and no tiles."
            )
        return recipe

    def tallies(self, verdicts: pd.DataFrame) -> dict[str, Tally]:
        found = super().tallies(verdicts)
        if "candidates" in verdicts:
            pairs = zip(verdicts.label, verdicts.candidates.fillna(""), strict=True)
            covered = np.array([f"|{label}|" in f"|{names}|" for label, names in pairs])
            found["among_candidates"] = Tally(covered, balanced_weights(verdicts.label))
        return found

    def rates(self, verdicts: pd.DataFrame) -> dict[str, Rate | None]:
        found = super().rates(verdicts)
        if "candidates" in verdicts and len(verdicts):
            counts = verdicts.candidates.fillna("").astype("str").str.count(r"[^|]+")
            means = counts.groupby(verdicts.group.to_numpy()).mean().to_numpy()
            mean, doubt = float(means.mean()), float(1.96 * means.std() / np.sqrt(len(means)))
            found["candidates"] = mean, [max(mean - doubt, 0), mean + doubt]
        return found

    def findings(self, fit: Fit, kept_apart: str) -> list[str]:
        found = []
        if "shoots" in kept_apart or "photos" in kept_apart:
            found.append(
                "The held-out photos may come from the very devices that were trained on, so the "
                "scores do not hold for another owner's: among phones, expect far less. To measure "
                "that, give each label two devices, and name them in a 'group' column."
            )
        if lookalikes := fit.get("lookalikes"):
            found.append(
                f"{quoted(list(lookalikes))} cannot be told apart from other labels. Their photos "
                "will often get candidates and no name."
            )
        return found

    def columns(
        self, results: pd.DataFrame, photos: pd.DataFrame, cameras: Mapping[str, Sequence[str]]
    ) -> pd.DataFrame:
        if "candidates" not in results:
            results = _with_shortlists(results, cameras)
        checks = exif_checks(results, photos.camera, cameras)
        words = {name: results[name].fillna("").astype("str") for name in ("candidates", "maker")}
        results = results.drop(columns="ruled_out")
        return results.assign(**words, exif_camera=photos.camera, exif_check=checks)

    def notes(self, results: pd.DataFrame) -> list[str]:
        flagged = (results.exif_check == "disagrees").sum()
        return [f"EXIF disagrees with {flagged} verdicts; see the exif_check column."] * bool(
            flagged
        )
