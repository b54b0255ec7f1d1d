"""The 8×8 block DCT that JPEG quantises."""

import numpy as np

BLOCK = 8
_INDEX = np.arange(BLOCK)
# Frequency × position, orthonormal, so coefficients are in the units of a JPEG table.
BASIS = (np.cos(np.outer(_INDEX, _INDEX + 0.5) * np.pi / BLOCK) / 2).astype(np.float32)
BASIS[0] /= np.sqrt(2)


def block_dct(plane: np.ndarray, top: int = 0, left: int = 0) -> np.ndarray:
    """The DCT of each whole block of a 2-D plane, on the grid that starts at (top, left).

    Returns float32: block row × block column × vertical frequency × horizontal frequency.
    """
    plane = np.asarray(plane, np.float32)[top:, left:]
    rows, columns = (side // BLOCK for side in plane.shape)
    # Two matrix products, which BLAS does faster than a compiled loop over 8 values can.
    strips = BASIS @ plane[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns * BLOCK)
    blocks = strips.reshape(-1, BLOCK) @ np.ascontiguousarray(BASIS.T)
    return np.ascontiguousarray(blocks.reshape(rows, BLOCK, columns, BLOCK).swapaxes(1, 2))
