"""The 8×8 block DCT that JPEG quantises."""

import numpy as np

from forensics.kernels.jit import kernel

BLOCK = 8
_INDEX = np.arange(BLOCK)
# Frequency × position, orthonormal, so coefficients are in the units of a JPEG table.
BASIS = (np.cos(np.outer(_INDEX, _INDEX + 0.5) * np.pi / BLOCK) / 2).astype(np.float32)
BASIS[0] /= np.sqrt(2)


def block_dct(plane: np.ndarray, top: int = 0, left: int = 0) -> np.ndarray:
    """The DCT of each whole block of a 2-D plane, on the grid that starts at (top, left).

    Returns float32: block row × block column × vertical frequency × horizontal frequency.
    """
    return _block_dct(np.ascontiguousarray(plane, np.float32), int(top), int(left))


@kernel(fastmath=True)
def _block_dct(plane: np.ndarray, top: int, left: int) -> np.ndarray:
    rows, columns = max(0, plane.shape[0] - top) // BLOCK, max(0, plane.shape[1] - left) // BLOCK
    coefficients = np.empty((rows, columns, BLOCK, BLOCK), np.float32)
    strip = np.empty(columns * BLOCK, np.float32)
    for row in range(rows):
        for vertical in range(BLOCK):
            # The vertical pass runs along a whole row of blocks, so that it vectorises.
            for x in range(len(strip)):
                strip[x] = 0
            for y in range(BLOCK):
                line, weight = plane[top + row * BLOCK + y, left:], BASIS[vertical, y]
                for x in range(len(strip)):
                    strip[x] += weight * line[x]
            for column in range(columns):
                for horizontal in range(BLOCK):
                    total = np.float32(0)
                    for x in range(BLOCK):
                        total += BASIS[horizontal, x] * strip[column * BLOCK + x]
                    coefficients[row, column, vertical, horizontal] = total
    return coefficients
