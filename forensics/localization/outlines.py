"""Close seams that have gaps into the outline of a region."""

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.regions import square

_MOST_CELLS = 150_000
# Leaving a length of seam unexplained costs 1; bridging the same length of gap costs this.
_GAP_COST = 0.6
_MOST_BASINS = 200


def enclosed_by(y: np.ndarray, x: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, float]:
    """The smaller side of the seams through (`y`, `x`), on a coarse grid over a photo of `shape`.

    The space between the seams is cut into basins at its narrowest places. Basins that meet
    across a seam then go to opposite sides, and those that meet across a gap to the same side.
    Also returns the share of the outline that had to be guessed.
    """
    factor = max(1.0, np.sqrt(shape[0] * shape[1] / _MOST_CELLS))
    rows, columns = (int(np.ceil(side / factor)) for side in shape)
    seams = np.zeros((rows, columns), bool)
    seams[y * rows // shape[0], x * columns // shape[1]] = True
    basins = _basins(seams)
    kinship = np.zeros((basins.max() + 1,) * 2)
    for labels, cut in ((basins, seams), (basins.T, seams.T)):
        meet = labels[1:] != labels[:-1]
        weights = np.where((cut[1:] | cut[:-1])[meet], -1, _GAP_COST)
        np.add.at(kinship, (labels[1:][meet], labels[:-1][meet]), weights)
    inside = _two_sides(kinship + kinship.T)[basins]
    outline = cv2.morphologyEx(inside.view(np.uint8), cv2.MORPH_GRADIENT, square(1)) > 0
    guessed = outline & (cv2.dilate(seams.view(np.uint8), square(3)) == 0)
    return inside if inside.mean() <= 0.5 else ~inside, guessed.sum() / max(1, outline.sum())


def _basins(seams: np.ndarray) -> np.ndarray:
    # Imported here: few photos have a seam, and scikit-image is slow to load.
    from skimage.segmentation import watershed

    room = cv2.distanceTransform((~seams).view(np.uint8), cv2.DIST_L2, 5)
    widest = (room == cv2.dilate(room, square(4))) & (room > 2)
    _, markers = cv2.connectedComponents(cv2.dilate(widest.view(np.uint8), None))
    markers[markers > _MOST_BASINS] = 0
    return watershed(-room, markers)


def _two_sides(kinship: np.ndarray) -> np.ndarray:
    """Split nodes in two: the pair that attracts or repels most is settled and merged, in turn."""
    groups, sides = np.arange(len(kinship)), np.zeros(len(kinship), bool)
    while kinship.any():
        kept, merged = np.unravel_index(np.abs(kinship).argmax(), kinship.shape)
        sign = np.sign(kinship[kept, merged])
        sides[groups == merged] ^= sign < 0
        groups[groups == merged] = kept
        kinship[kept] += sign * kinship[merged]
        kinship[:, kept] = kinship[kept]
        kinship[merged] = kinship[:, merged] = kinship[kept, kept] = 0
    return sides
