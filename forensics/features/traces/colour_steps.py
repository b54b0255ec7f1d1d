"""Co-occurrences of the small steps between neighbouring values of a colour plane."""

import numpy as np

from forensics.kernels.jit import kernel

LENGTH = 4
LARGEST = 2
LEVELS = 2 * LARGEST + 1
# A step of one grey level comes back from RGB a little short or long.
GAIN = 1.2


def _merged_runs() -> np.ndarray:
    """One bin for a run, its reverse and their negatives: a flip turns one into another."""
    codes = np.arange(LEVELS**LENGTH).reshape((LEVELS,) * LENGTH)
    twins = [codes, codes.T, np.flip(codes), np.flip(codes.T)]
    return np.unique(np.min(twins, axis=0).ravel(), return_inverse=True)[1]


_BIN_OF_RUN = _merged_runs()
RUNS = int(_BIN_OF_RUN.max()) + 1


def step_runs(plane: np.ndarray) -> np.ndarray:
    """The root of the share of each run of four rounded, clipped steps down the columns."""
    counts = np.bincount(_BIN_OF_RUN, _count_runs(np.ascontiguousarray(plane)))
    return np.sqrt(counts / counts.sum())


@kernel
def _count_runs(plane: np.ndarray) -> np.ndarray:
    height, width = plane.shape
    counts = np.zeros(LEVELS**LENGTH, np.int32)
    # Each column's latest steps, as digits; going row by row lets the update vectorise.
    runs = np.zeros(width, np.uint32)
    for y in range(1, height):
        for x in range(width):
            step = np.rint(np.float32(GAIN) * (plane[y, x] - plane[y - 1, x]))
            digit = np.uint32(min(max(step, np.float32(-LARGEST)), np.float32(LARGEST)) + LARGEST)
            runs[x] = runs[x] % np.uint32(LEVELS ** (LENGTH - 1)) * np.uint32(LEVELS) + digit
        if y >= LENGTH:
            for x in range(width):
                counts[runs[x]] += 1
    return counts
