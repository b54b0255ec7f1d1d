"""The grain that a camera's noise reduction and sharpening leave, measured off any codec's grid."""

import numpy as np

from forensics.features.catalogue import Features, part_names
from forensics.features.traces.colour_steps import RUNS, step_runs
from forensics.jpeg.block_dct import BLOCK, block_dct
from forensics.kernels.jit import kernel
from forensics.kernels.opencv import cv2
from forensics.photos.tiles import spread_tiles

_SIDE, _MOST_TILES = 256, 16
_OFF_GRID = 3
# Shares of the blocks, from the flattest, that end a class: noise shows first, sharpening last.
_ACTIVITY = np.array([0.25, 0.6, 0.9])
_FREQUENCIES = tuple(index[1:] for index in np.triu_indices(BLOCK))
_BANDS = np.digitize(np.add.outer(np.arange(BLOCK), np.arange(BLOCK)), [1, 3, 6])
_BRIGHTNESSES, _FEWEST_BLOCKS = 6, 30
_SPECTRA = (len(_ACTIVITY) + 1) * len(_FREQUENCIES[0])
_LEVELS = 3 * (1 + _BRIGHTNESSES)
SIZE = _SPECTRA + _LEVELS + RUNS
PARTS = {
    "spectra": slice(0, _SPECTRA),
    "levels": slice(_SPECTRA, _SPECTRA + _LEVELS),
    "shapes": slice(_SPECTRA + _LEVELS, SIZE),
}
_LAPLACIAN = np.array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]], np.float32) / 4
_TO_LUMA = np.array([[0.299, 0.587, 0.114]], np.float32)


def compute(pixels: np.ndarray) -> np.ndarray:
    """Spectra from flat to busy blocks, noise against brightness, and the shapes of the grain."""
    tiles = spread_tiles(pixels, _SIDE, _MOST_TILES)
    lumas = [cv2.transform(tile.astype(np.float32), _TO_LUMA) for tile in tiles]
    blocks = np.abs([block_dct(luma, _OFF_GRID, _OFF_GRID) for luma in lumas])
    blocks = blocks.reshape(-1, BLOCK, BLOCK)
    shapes = np.sqrt(np.mean([_shapes(luma) for luma in lumas], axis=0))
    return np.concatenate([*_spectra(blocks), _levels(blocks), shapes])


def _spectra(blocks: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(blocks.reshape(len(blocks), -1)[:, 1:].sum(axis=1), kind="stable")
    classes = np.split(blocks[order], (_ACTIVITY * len(blocks)).astype(int))
    spectra = [np.log(members.mean(axis=0) + 0.03) for members in classes]
    return [(spectrum + spectrum.T)[_FREQUENCIES] / 2 for spectrum in spectra]


def _levels(blocks: np.ndarray) -> list[float]:
    """For each band, the noise of the flatter blocks, then how each brightness departs from it."""
    brightness = (blocks[:, 0, 0] / BLOCK * _BRIGHTNESSES / 256).astype(int)
    levels = []
    for band in (1, 2, 3):
        noise = np.log(blocks[:, band == _BANDS].mean(axis=1) + 0.05)
        overall = float(np.quantile(noise, 0.25))
        parts = (noise[brightness == step] for step in range(_BRIGHTNESSES))
        levels += [overall] + [
            float(np.quantile(part, 0.25)) - overall if len(part) > _FEWEST_BLOCKS else 0.0
            for part in parts
        ]
    return levels


def _shapes(luma: np.ndarray) -> np.ndarray:
    """The share of each run of four values of the detail, over its local strength."""
    detail = cv2.filter2D(luma, -1, _LAPLACIAN)
    detail /= np.sqrt(cv2.blur(detail * detail, (9, 9)) + np.float32(0.05))
    # `step_runs` takes differences, which the running sum undoes.
    ways = detail, cv2.transpose(detail)
    down, across = (step_runs(_running_sums(1.2 * way)) ** 2 for way in ways)
    return (down + across) / 2


@kernel
def _running_sums(plane: np.ndarray) -> np.ndarray:
    """Down the columns, in place. NumPy's own goes a column at a time, and is ten times as slow."""
    for y in range(1, len(plane)):
        line, above = plane[y], plane[y - 1]
        for x in range(len(line)):
            line[x] += above[x]
    return plane


FEATURES = Features(compute, part_names(PARTS), parts=PARTS, uses_opencv=True)
