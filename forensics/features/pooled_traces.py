"""The `traces` of up to eight tiles of a picture, pooled into one row."""

import numpy as np

from forensics.features import traces
from forensics.features.catalogue import Features
from forensics.jpeg.last_table import voted_table
from forensics.photos.tiles import spread_tiles

_SIDE, _MOST_TILES = 256, 8


def compute(pixels: np.ndarray) -> np.ndarray:
    """The number of tiles, then their mean, with the table that they vote for."""
    rows = np.array([traces.compute(tile) for tile in spread_tiles(pixels, _SIDE, _MOST_TILES)])
    pooled = rows.mean(axis=0)
    table = traces.PARTS["table"]
    pooled[table] = voted_table(rows[:, table]).ravel()
    return np.append(len(rows), pooled)


_PARTS = {name: slice(part.start + 1, part.stop + 1) for name, part in traces.PARTS.items()}
FEATURES = Features(compute, ["tiles", *traces.FEATURES.names], parts=_PARTS, uses_opencv=True)
