"""Recognise a phone's HEVC encoder in the pixels, and which way up it saw the picture.

HEVC predicts each block from above and from the left, so its mark on the lattice is lopsided. A
HEIC's decoder turns the picture upright, and the mark shows by how much.
"""

from dataclasses import dataclass

import numpy as np

from forensics.features import lattice
from forensics.judges.camera.frames import Frames
from forensics.judges.camera.pictures import processing_of

_TURNS = 4


def as_encoded(lattices: np.ndarray, mark: np.ndarray) -> np.ndarray:
    """Each lattice under the quarter turn that best shows `mark`."""
    turned = lattice.poses(lattices)[:_TURNS]
    return turned[(turned @ mark).argmax(axis=0), np.arange(len(lattices))]


def clues(frames: Frames, turned: np.ndarray) -> np.ndarray:
    """What the codec is read from. The area is left out: a picture's size is no evidence."""
    return np.hstack(
        [turned[:, : lattice.PARTS["area"].start], processing_of(frames.pictures.means)]
    )


@dataclass(frozen=True)
class HevcDetector:
    mark: np.ndarray  # a filter on the lattice
    weights: np.ndarray  # on the clues
    threshold: float

    def read(self, frames: Frames) -> tuple[np.ndarray, np.ndarray]:
        """Whether each picture is a phone's HEVC, and the lattices with those ones turned back."""
        turned = as_encoded(frames.lattices, self.mark)
        found = clues(frames, turned) @ self.weights > self.threshold
        return found, np.where(found[:, None], turned, frames.lattices)
