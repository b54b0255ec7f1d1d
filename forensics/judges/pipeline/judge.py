"""A fitted pipeline, as a judge."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from forensics.datasets.rows import picture_means
from forensics.judges.judge import Judgement
from forensics.judges.pipeline.steps import Outside, Step, transform


@dataclass(frozen=True)
class PipelineJudge:
    """It always names a label, as the papers do."""

    KIND: ClassVar[str] = "pipeline"
    VERSION: ClassVar[int] = 1
    SIGNS: ClassVar[tuple[str, ...]] = ()

    labels: tuple[str, ...]
    steps: tuple[Step, ...]
    sharpness: float

    @property
    def outside_types(self) -> list[str]:
        """The classes, not ours, whose code judging would run."""
        return [name for step in self.steps if isinstance(step, Outside) for name in step.types]

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement:
        scores = self.sharpness * transform(self.steps, values)
        probabilities = picture_means(softmax(scores, axis=1), pictures)
        return Judgement(probabilities, np.array(self.labels)[probabilities.argmax(axis=1)])
