"""The first camera judge, which released models hold. `ShortlistJudge` is the one now trained."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from forensics.judges.camera.abstention import Limits
from forensics.judges.camera.calibration import Calibration
from forensics.judges.camera.panel import Panel
from forensics.judges.camera.pictures import Pictures
from forensics.judges.judge import Judgement, Sign


@dataclass(frozen=True)
class CameraJudge:
    """Takes rows that begin with the feature set `traces`. See docs/methods/camera.md."""

    KIND: ClassVar[str] = "camera"
    VERSION: ClassVar[int] = 1
    SIGNS: ClassVar[tuple[str, ...]] = ("support", "statistics", "spectra", "pattern", "table")

    labels: tuple[str, ...]
    panel: Panel
    calibration: Calibration
    limits: Limits

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        pooled = Pictures.pool(values, pictures)
        evidence = self.panel.evidence(pooled)
        probabilities = self.calibration.probabilities(evidence)
        own = np.arange(len(probabilities)), probabilities.argmax(axis=1)
        support = self.limits.support(evidence, self.calibration.typical(evidence))[own]
        signs = (
            Sign("support", support),
            Sign("statistics", evidence.general[own]),
            Sign("spectra", evidence.spectra[own]),
            Sign("pattern", evidence.pattern[own]),
            Sign("table", evidence.table[own], evidence.intact),
        )
        verdicts = self.limits.verdicts(
            self.labels, probabilities, support, evidence, pooled.tables
        )
        return Judgement(probabilities, *verdicts, signs)
