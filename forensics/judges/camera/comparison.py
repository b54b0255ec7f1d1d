"""Compare pictures with each camera as it was seen through each codec.

A codec leaves more in the pixels than a camera does, so one label's JPEGs and its HEICs are two
references, and a picture is compared only with those that could have looked like it.
"""

from dataclasses import dataclass

import numpy as np

from forensics.features import lattice
from forensics.judges.camera.calibration import Weights
from forensics.judges.camera.frames import Frames
from forensics.judges.camera.hevc import HevcDetector
from forensics.judges.camera.panel import Evidence, Panel
from forensics.judges.camera.resemblance import VIEWS, Resemblance

# The first three are codecs. A gridless picture is neither of the others, as a raw conversion is.
# A crop is a JPEG with too few pixels, or too enlarged, for its lattice to say much.
KINDS = ("jpeg", "gridless", "hevc", "crop", "resaved", "resized")
JPEG, GRIDLESS, HEVC, CROP, RESAVED, RESIZED = range(len(KINDS))
CODECS = 3
# Kind × codec: the references that a picture is compared with, and those that can rule a label out.
COMPARED = np.array([[1, 1, 0], [1, 1, 1], [0, 0, 1], [1, 1, 0], [1, 1, 1], [1, 1, 1]], bool)
CONCLUSIVE = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1], [1, 1, 1]], bool)
# The panel's score, the best such score of the same maker, and each view's cosine.
STRENGTHS = ("panel", "maker", *VIEWS)
# The lowest frequencies across and down, and their step at about quality 70.
_LOWEST, _COARSE = [1, 8], 7
_WHOLE = 1.0  # megapixels
# A JPEG's grid is at least this strong. Longer blocks, as any HEVC encoder's, give a false one.
_LEAST_GRID, _GRID_OF_LONG_BLOCKS = 1.8, 1.5


def codecs_of(frames: Frames, is_hevc: np.ndarray) -> np.ndarray:
    has_grid = frames.grids > _LEAST_GRID + _GRID_OF_LONG_BLOCKS * lattice.long_blocks(
        frames.lattices
    )
    return np.select([is_hevc, has_grid], [HEVC, JPEG], GRIDLESS)


def rescales(variant: str) -> bool:
    return any(step.startswith(("resize", "fit")) for step in variant.split("+"))


@dataclass(frozen=True)
class References:
    """Each is one label through one codec."""

    labels: np.ndarray  # positions among the judge's
    codecs: np.ndarray
    is_solid: np.ndarray  # whether it has photos enough to rule its label out
    makers: np.ndarray  # numbered; a label whose maker is not known has its own


@dataclass(frozen=True)
class Compared:
    kinds: np.ndarray  # by picture
    is_blank: np.ndarray
    evidence: Evidence  # picture × reference
    strengths: np.ndarray  # picture × reference × `STRENGTHS`


@dataclass(frozen=True)
class Comparison:
    references: References
    detector: HevcDetector
    panel: Panel
    weights: Weights
    of_jpeg: Resemblance
    of_hevc: Resemblance

    def compare(self, values: np.ndarray) -> Compared:
        frames = Frames.of(values)
        is_hevc, lattices = self.detector.read(frames)
        evidence = self.panel.evidence(frames.pictures, is_hevc)
        is_rescaled = np.array([rescales(variant) for variant in evidence.variant])
        is_rescaled &= ~is_hevc
        # An enlargement that the panel has undone shows the camera's own grid.
        codecs = np.where(is_rescaled, JPEG, codecs_of(frames, is_hevc))
        wholeness = np.minimum(lattices[:, lattice.PARTS["area"].start] / _WHOLE, 1)
        codecs[(codecs == JPEG) & ((wholeness < 1) | is_rescaled)] = CROP
        # Whatever the panel says, no camera compresses so hard, unless training saw one do so.
        steps, weights = frames.pictures.tables[:, :, _LOWEST].swapaxes(0, 1)
        is_crushed = (steps * weights >= _COARSE).all(axis=1) & (evidence.table.max(axis=1) < -2)
        is_intact = evidence.intact & (is_hevc | ~is_crushed)
        kinds = np.select([is_intact, is_rescaled], [codecs, RESIZED], RESAVED)
        cosines = np.zeros((*evidence.general.shape, len(VIEWS)))
        readers = (
            (self.of_hevc.cosines, is_hevc),
            (self.of_jpeg.best_cosines, ~is_hevc & ~is_rescaled),
        )
        for read, chosen in readers:
            if chosen.any():
                cosines[chosen] = read(lattices[chosen], frames.grains[chosen])
        # A small lattice's cosines are mostly noise. For a phone's HEVC there is nothing better.
        cosines *= np.where(is_hevc, 1, wholeness)[:, None, None]
        scores = self.weights.scores(evidence)
        strengths = np.dstack([scores, self._makers_best(scores, kinds), cosines])
        return Compared(kinds, ~frames.pictures.tables[:, 1].any(axis=1), evidence, strengths)

    def _makers_best(self, scores: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """The panel tells makers apart well. Among sister models it mostly sees the shoot."""
        compared = COMPARED[kinds][:, self.references.codecs]
        scores, best = np.where(compared, scores, scores.min(axis=1, keepdims=True)), scores.copy()
        for maker in np.unique(self.references.makers):
            own = self.references.makers == maker
            best[:, own] = scores[:, own].max(axis=1, keepdims=True)
        return best
