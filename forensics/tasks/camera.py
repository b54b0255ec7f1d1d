"""Which camera model took a photo."""

from collections.abc import Mapping, Sequence

import pandas as pd

from forensics.tasks.exif_check import exif_checks
from forensics.tasks.task import Task


class CameraTask(Task):
    name = "camera"
    shortcut = (
        "This is a shortcut: the labels differ in how their files were saved, so a high score on "
        "unaltered files may not survive re-saving or another quality setting."
    )
    can_label_from_exif = has_kaggle_format = True
    gate_rates = (("balanced_accuracy", +1), ("wrong_verdicts", -1))

    def columns(
        self, results: pd.DataFrame, photos: pd.DataFrame, cameras: Mapping[str, Sequence[str]]
    ) -> pd.DataFrame:
        checks = exif_checks(results, photos.camera, cameras)
        return results.assign(exif_camera=photos.camera, exif_check=checks)

    def notes(self, results: pd.DataFrame) -> list[str]:
        flagged = (results.exif_check == "disagrees").sum()
        return [f"EXIF disagrees with {flagged} verdicts; see the exif_check column."] * bool(
            flagged
        )
