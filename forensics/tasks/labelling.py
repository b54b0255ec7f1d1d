"""Label a source for a task."""

from dataclasses import dataclass

import pandas as pd

from forensics.datasets import labels
from forensics.errors import UsageError
from forensics.tasks.task import Task


@dataclass(frozen=True)
class Labelling:
    """Where a source's labels come from."""

    task: Task
    label_from: str = "source"
    forged: str | None = None

    def __post_init__(self) -> None:
        if self.label_from == "exif" and not self.task.can_label_from_exif:
            raise UsageError(f"Labels from EXIF are not for the {self.task.name} task.")
        if self.forged and not self.task.can_name_forged:
            raise UsageError(f"`forged` is not for the {self.task.name} task.")

    def check_listed(self, photos: pd.DataFrame) -> None:
        """Refuse labels that could not be trained, before any photo is read."""
        if self.label_from != "exif":
            labels.check_names(self.task.labels(photos.label, self.forged), self.task.fewest_labels)

    def relabel(self, photos: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """The photos under the labels that training uses, and notes on any that were left out."""
        if self.label_from == "exif":
            return labels.from_exif(photos)
        return photos.assign(label=self.task.labels(photos.label, self.forged)), []

    def settle(self, photos: pd.DataFrame) -> labels.Labelled:
        photos, notes = self.relabel(photos)
        labels.check_names(photos.label, self.task.fewest_labels)
        return labels.settle(photos, notes)
