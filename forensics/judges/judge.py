"""What a model's fitted part takes and gives, whatever its method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

import numpy as np

from forensics.records import Fit

if TYPE_CHECKING:
    from forensics.datasets.stored_rows import TrainingRows


class Sign(NamedTuple):
    """One kind of evidence, on each picture."""

    name: str
    strengths: np.ndarray
    applied: np.ndarray | bool = True


@dataclass(frozen=True)
class Judgement:
    """One entry for each picture."""

    probabilities: np.ndarray  # picture × label, in the order of the judge's labels
    verdicts: np.ndarray  # a label, or one of `forensics.verdicts`
    reasons: np.ndarray | str = ""  # why, wherever the verdict abstains or accuses
    signs: tuple[Sign, ...] = ()
    columns: Mapping[str, Sequence[object]] = field(default_factory=dict)  # for its task to read


class Judge(Protocol):
    """A frozen dataclass of settings, arrays and further such dataclasses: it is saved as it is.

    Every threshold is a field. A released kind and version gives its answers for ever, so other
    arithmetic needs another version.

    A judge of a feature set with a keyed result also has `compare`, which workers call on each
    such result. The values that it returns follow the features in the picture's row.
    """

    KIND: ClassVar[str]
    VERSION: ClassVar[int]
    SIGNS: ClassVar[tuple[str, ...]]  # the names of the signs in its judgements

    @property
    def labels(self) -> tuple[str, ...]: ...  # sorted

    def judge(self, values: np.ndarray, pictures: np.ndarray) -> Judgement: ...


class Learnt(NamedTuple):
    judge: Judge
    rows: "TrainingRows"  # those that it learnt from
    details: Fit
    notes: tuple[str, ...] = ()
    doubts: Mapping[int, str] | None = None  # why a photo may have the wrong label, by position
