"""What a pass over some photos computed, reused and failed on."""

from dataclasses import dataclass

import pandas as pd

from forensics.extraction.survey import failure_summary
from forensics.records import Summary


@dataclass(frozen=True)
class Extraction:
    photos: pd.DataFrame  # with the errors that decoding brought to light
    fresh: pd.Index  # the photos that something was computed for

    def then(self, later: "Extraction") -> "Extraction":
        return Extraction(later.photos, self.fresh.union(later.fresh))

    def summary(self) -> Summary:
        counts = failure_summary(self.photos)
        computed = int((self.photos.error[self.fresh] == "").sum())
        reused = counts["photos"] - counts["failed"] - computed
        return counts | {"computed": computed, "reused": reused}
