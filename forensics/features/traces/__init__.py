"""The traces that a camera's processing and JPEG encoder leave in a tile.

The parts make one feature set because they share the costly first step, restoration.
"""

import itertools

import numpy as np

from forensics.features.catalogue import Features, part_names
from forensics.features.traces import pattern, statistics
from forensics.features.traces.restoration import restore
from forensics.jpeg import last_table as quantisation
from forensics.jpeg.block_dct import block_dct

_SIZES = {
    "history": 3,
    "table": quantisation.SIZE,
    "pattern": pattern.SIZE,
    "statistics": statistics.SIZE,
}
SIZE = sum(_SIZES.values())
PARTS = {
    name: slice(end - size, end)
    for (name, size), end in zip(_SIZES.items(), itertools.accumulate(_SIZES.values()), strict=True)
}


def compute(pixels: np.ndarray) -> np.ndarray:
    """History (grid strength, gamma, enlargement), JPEG table, periodic pattern and statistics."""
    tile = restore(pixels)
    luma = block_dct(tile.planes[0]).reshape(-1, 64)
    parts = (
        np.log([1 + tile.grid_strength, tile.gamma, tile.enlargement]),
        quantisation.estimate_table(luma, tile.planes),
        pattern.periodic_pattern(luma, tile.chroma),
        statistics.describe(tile),
    )
    return np.concatenate(parts, dtype=np.float32)


FEATURES = Features(compute, part_names(PARTS), parts=PARTS, uses_opencv=True)
