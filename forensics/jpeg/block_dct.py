"""The 8×8 block DCT that JPEG quantises."""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.lanes import load, store

BLOCK = 8
_INDEX = np.arange(BLOCK)
# Frequency × position, orthonormal, so coefficients are in the units of a JPEG table.
BASIS = (np.cos(np.outer(_INDEX, _INDEX + 0.5) * np.pi / BLOCK) / 2).astype(np.float32)
BASIS[0] /= np.sqrt(2)
_BY_POSITION = BASIS.T.copy()


def block_dct(plane: np.ndarray, top: int = 0, left: int = 0) -> np.ndarray:
    """The DCT of each whole block of a 2-D plane, on the grid that starts at (top, left).

    Returns float32: block row × block column × vertical frequency × horizontal frequency.
    """
    plane = np.asarray(plane, np.float32)[top:, left:]
    rows, columns = (side // BLOCK for side in plane.shape)
    # By BLAS. Released values hang on its rounding, where a coefficient lies on a bin's edge.
    strips = BASIS @ plane[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns * BLOCK)
    return _by_block(
        (strips.reshape(-1, BLOCK) @ _BY_POSITION).reshape(rows, BLOCK, columns, BLOCK)
    )


@kernel
def _by_block(lines: np.ndarray) -> np.ndarray:
    """Swaps the two middle axes, several times as fast as NumPy does."""
    rows, _, columns, _ = lines.shape
    blocks = np.empty((rows, columns, BLOCK, BLOCK), np.float32)
    for row in range(rows):
        for column in range(columns):
            for down in range(BLOCK):
                store(blocks, (row, column, down, 0), load(lines, (row, down, column, 0), BLOCK))
    return blocks
