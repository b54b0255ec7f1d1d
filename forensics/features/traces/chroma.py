"""Colour planes as the JPEG encoder saw them: subsampled, in blocks of 16 pixels."""

import numpy as np

from forensics.jpeg.block_dct import BLOCK, block_dct
from forensics.kernels.jit import kernel
from forensics.kernels.opencv import cv2

# Pixels to a sample, down and across: 4:2:2, the same after a quarter turn, and 4:2:0.
HALF_ACROSS, HALF_DOWN, HALF_BOTH = (1, 2), (2, 1), (2, 2)
# High-pass, but blind to the finest ripple, which the decoder's rounding adds to every photo.
_DETAIL = np.array([[1, -1, -1, 1]], np.float32)


def from_first_block(chroma: np.ndarray) -> np.ndarray:
    """Crop planes that start on the luma grid to the subsampled one, which has twice its period."""
    return chroma[:, _first_edge(chroma.swapaxes(1, 2)) :, _first_edge(chroma) :]


def _first_edge(chroma: np.ndarray) -> int:
    """0 or 8: whether block edges along rows are at even or at odd multiples of 8."""
    edges = (chroma.shape[2] // BLOCK - 1) // 2 * 2
    # Four subsampled values straddle each edge; their third difference measures its step.
    first, second, third, fourth = (
        (chroma[..., start::BLOCK][..., :edges] + chroma[..., start + 1 :: BLOCK][..., :edges])
        for start in range(4, 12, 2)
    )
    steps = np.sqrt(np.abs(first - fourth + 3 * (third - second)))
    return BLOCK if steps[..., 0::2].sum() > steps[..., 1::2].sum() else 0


def is_coarser_down(chroma: np.ndarray) -> bool:
    """Whether colour has less detail down than across, as in a 4:2:2 photo that was turned."""
    across, down = (
        sum(cv2.norm(cv2.filter2D(plane, -1, taps)[2:-2, 2:-2], cv2.NORM_L1) for plane in chroma)
        for taps in (_DETAIL, _DETAIL.T)
    )
    return bool(across > down)


def subsampled_dct(plane: np.ndarray, sampling: tuple[int, int], offset: int = 0) -> np.ndarray:
    """Block × 64 coefficients of a plane with even sides, averaged down to the given sampling."""
    if sampling != (1, 1):
        plane = _averaged(np.ascontiguousarray(plane), *sampling)
    return block_dct(plane, offset, offset).reshape(-1, 64)


@kernel
def _averaged(plane: np.ndarray, down: int, across: int) -> np.ndarray:
    means = np.empty((plane.shape[0] // down, plane.shape[1] // across), np.float32)
    for y in range(len(means)):
        upper, lower, line = plane[down * y], plane[down * y + down - 1], means[y]
        if across == 1:
            for x in range(len(line)):
                line[x] = (upper[x] + lower[x]) * np.float32(0.5)
        else:
            for x in range(len(line)):
                above, below = upper[2 * x] + upper[2 * x + 1], lower[2 * x] + lower[2 * x + 1]
                line[x] = (above + below) * np.float32(0.25)
    return means
