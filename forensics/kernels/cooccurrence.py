"""Histograms of neighbouring noise residuals, within and across colours, cell by cell."""

import numpy as np

from forensics.kernels.jit import kernel

# A residual is negative, small or positive, so a pattern is a number in balanced ternary. A
# pattern and its negative share a bin.
_RUN_BINS = (3**4 + 1) // 2
_COLOUR_BINS = (3**3 + 1) // 2
BINS = 2 * _RUN_BINS + _COLOUR_BINS
SMALL_RESIDUAL = 2
_TAPS = 3  # Pixels that a third difference needs beyond its first.


def cell_cooccurrences(pixels: np.ndarray, cell: int) -> np.ndarray:
    """Cell row × cell column × bin: the share of each pattern, along rows and columns together.

    The bins are runs of four in green, runs of four in red minus blue, and the three colours at
    one pixel. Patterns stay inside their cell, so cells at the same phase of a JPEG grid or a
    colour filter are comparable. Part cells at the right and bottom are left out.
    """
    counts = np.zeros((pixels.shape[0] // cell, pixels.shape[1] // cell, BINS), np.float32)
    # Both directions go through one compiled signature: a read-only view of any strides.
    view = pixels[:, :, ::-1]
    view.flags.writeable = False
    _tally(view, cell, counts)
    across = np.zeros_like(counts.swapaxes(0, 1), order="C")
    _tally(view.swapaxes(0, 1), cell, across)
    return (counts + across.swapaxes(0, 1)) / (2 * cell * (cell - 2 * _TAPS))


@kernel
def _tally(pixels: np.ndarray, cell: int, counts: np.ndarray) -> None:
    for row in range(counts.shape[0]):
        for column in range(counts.shape[1]):
            bins = counts[row, column]
            for y in range(row * cell, (row + 1) * cell):
                green_run = colour_run = 0
                for step in range(cell - _TAPS):
                    x = column * cell + step
                    blue = _third_difference(pixels, y, x, 0)
                    green = _third_difference(pixels, y, x, 1)
                    red = _third_difference(pixels, y, x, 2)
                    green_run = _push(green_run, _digit(green))
                    colour_run = _push(colour_run, _digit(red - blue))
                    if step >= _TAPS:
                        bins[abs(green_run)] += 1
                        bins[_RUN_BINS + abs(colour_run)] += 1
                        colours = 9 * _digit(red) + 3 * _digit(green) + _digit(blue)
                        bins[2 * _RUN_BINS + abs(colours)] += 1


@kernel
def _third_difference(pixels: np.ndarray, y: int, x: int, colour: int) -> np.int64:
    outer = np.int64(pixels[y, x, colour]) - np.int64(pixels[y, x + 3, colour])
    return outer + 3 * (np.int64(pixels[y, x + 2, colour]) - np.int64(pixels[y, x + 1, colour]))


@kernel
def _digit(residual: int) -> int:
    return int(residual > SMALL_RESIDUAL) - int(residual < -SMALL_RESIDUAL)


@kernel
def _push(run: int, digit: int) -> int:
    """Append a digit to a run of four, dropping the oldest."""
    return 3 * (run - 27 * (int(run > 13) - int(run < -13))) + digit
