"""The spectra and shapes of a photo's 8 px blocks.

Pixels are held as line × place in the block × block, so every loop runs along a row of blocks, and
vectorises.
"""

import numpy as np

from forensics.jpeg.block_dct import BASIS, BLOCK
from forensics.kernels.jit import kernel
from forensics.localization.quantisation import COARSE

_RADII = np.hypot(*np.indices((BLOCK, BLOCK))).ravel()
# Each frequency's ring of the spectrum. The mean level is in none.
_LUMA_RINGS = np.digitize(_RADII, (1, 1.5, 2.5, 3.7, 5, 6.5, 8)) - 1
_CHROMA_RINGS = np.digitize(_RADII, (1, 1.5, 2.9, 4.5, 7)) - 1
_LUMA, _ASTRIDE, _CHROMA, _SHAPES = 0, 7, 14, 19
NAMES = (
    *(f"luma{ring}" for ring in range(7)),
    *(f"astride{ring}" for ring in range(7)),
    *(f"chroma{ring}" for ring in range(5)),
    "calmest", "peak", "cut", "colour_cut", "across", "down", "brightness", "blue", "red",
)  # fmt: skip
_MEANS = NAMES.index("brightness")
_COUNTS = np.concatenate(
    [np.bincount(rings[1:]) for rings in (_LUMA_RINGS,) * 2 + (_CHROMA_RINGS,)]
)
_HALF = BLOCK // 2
_TO_YCBCR = np.array(
    [(0.299, 0.587, 0.114), (-0.16874, -0.33126, 0.5), (0.5, -0.41869, -0.08131)], np.float32
)


def block_textures(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`NAMES` × row × column, and luma's coefficients as `COARSE` × row × column.

    The spectra are mean magnitudes: of luma, of luma in blocks that sit astride the grid, and of
    chroma. The shapes are the curvature of the calmest quarter and its peak, the hardest cuts, and
    the curvature in each direction.
    """
    rows, columns = (side // BLOCK for side in pixels.shape[:2])
    textures = np.zeros((len(NAMES), rows, columns), np.float32)
    coarse = np.empty((len(COARSE), rows, columns), np.float32)
    _measure(np.ascontiguousarray(pixels), textures, coarse)
    textures[:_SHAPES] /= _COUNTS[:, None, None].astype(np.float32)
    return textures, coarse


@kernel(fastmath=True)
def _measure(pixels: np.ndarray, textures: np.ndarray, coarse: np.ndarray) -> None:
    rows, columns = textures.shape[1:]
    # Y, Cb and Cr of two rows of the blocks astride the grid, which hold one row of those on it.
    astride = np.empty((3, 2 * BLOCK, BLOCK, columns + 1), np.float32)
    around = np.empty((BLOCK + 3, BLOCK + 3, columns + 1), np.float32)
    spectrum = np.empty((BLOCK * BLOCK, columns + 1), np.float32)
    strips, rings = np.empty_like(spectrum), np.zeros((2, 7, columns + 1), np.float32)
    for row in range(-1, rows):
        for line in range(BLOCK):
            _load(pixels, (row + 1) * BLOCK - _HALF + line, astride, BLOCK * ((row + 1) % 2) + line)
        _transform(astride[0], BLOCK * ((row + 1) % 2), 0, strips, spectrum)
        rings[row % 2] = 0
        for at in range(1, BLOCK * BLOCK):
            _add_sizes(spectrum[at], rings[row % 2, _LUMA_RINGS[at]])
        if row < 0:
            continue
        for ring in range(7):
            both = (rings[0, ring] + rings[1, ring]) * np.float32(0.25)
            _add_sizes(both, textures[_ASTRIDE + ring, row])
            _add_sizes(both[1:], textures[_ASTRIDE + ring, row])
        for plane in range(3):
            _gather(astride[plane], BLOCK * (row % 2), around)
            _transform(around, 2, 2, strips, spectrum)
            _copy(spectrum[0], textures[_MEANS + plane, row])
            for at in range(1, BLOCK * BLOCK):
                ring = _CHROMA + _CHROMA_RINGS[at] if plane else _LUMA + _LUMA_RINGS[at]
                _add_sizes(spectrum[at], textures[ring, row])
            _raise_cuts(around, textures[_SHAPES + 2 + min(plane, 1), row])
            if not plane:
                _measure_curves(around, textures, row)
                for at in range(len(COARSE)):
                    _copy(spectrum[COARSE[at]], coarse[at, row])


@kernel(fastmath=True)
def _load(pixels: np.ndarray, y: int, planes: np.ndarray, line: int) -> None:
    """One line of the photo, shifted by half a block and mirrored at its edges."""
    height, width, _ = pixels.shape
    source = pixels[min(max(y, -1 - y), 2 * height - 1 - y)].ravel()
    colours = np.empty((3, planes.shape[3]), np.float32)
    for place in range(BLOCK):
        for block in range(planes.shape[3]):
            x = block * BLOCK + place - _HALF
            at = np.uint64(3 * min(max(x, -1 - x), 2 * width - 1 - x))
            for colour in range(3):
                colours[colour, block] = source[at + np.uint64(colour)]
        for plane in range(3):
            out, offset = planes[plane, line, place], np.float32(128 * (plane == 0))
            for block in range(len(out)):
                total = -offset
                for colour in range(3):
                    total += _TO_YCBCR[plane, colour] * colours[colour, block]
                out[block] = total


@kernel(fastmath=True)
def _gather(astride: np.ndarray, top: int, around: np.ndarray) -> None:
    """The blocks on the grid, with two more pixels before them and one after."""
    for line in range(BLOCK + 3):
        for place in range(BLOCK + 3):
            block, within = divmod(place + _HALF - 2, BLOCK)
            source = astride[(top + line + _HALF - 2) % (2 * BLOCK), within, block:]
            _copy(source, around[line, place, :-1])
            around[line, place, -1] = 0


@kernel(fastmath=True)
def _transform(
    blocks: np.ndarray, top: int, left: int, strips: np.ndarray, spectrum: np.ndarray
) -> None:
    wide, lines = blocks.shape[1], blocks.reshape(-1, blocks.shape[2])
    for down in range(BLOCK):
        for place in range(BLOCK):
            _weigh(lines, top * wide + left + place, wide, BASIS[down], strips[place])
        for across in range(BLOCK):
            _weigh(strips, 0, 1, BASIS[across], spectrum[down * BLOCK + across])


@kernel(fastmath=True)
def _weigh(lines: np.ndarray, first: int, stride: int, wave: np.ndarray, out: np.ndarray) -> None:
    for block in range(len(out)):
        total = np.float32(0)
        for tap in range(BLOCK):
            total += wave[tap] * lines[first + tap * stride, block]
        out[block] = total


@kernel(fastmath=True, inline="always")
def _copy(values: np.ndarray, out: np.ndarray) -> None:
    for block in range(len(out)):
        out[block] = values[block]


@kernel(fastmath=True, inline="always")
def _add_sizes(values: np.ndarray, totals: np.ndarray) -> None:
    for block in range(len(totals)):
        totals[block] += abs(values[block])


@kernel(fastmath=True, inline="always")
def _cut(first: float, second: float, third: float, fourth: float) -> np.floating:
    """A step, against the steps on either side of it."""
    return abs(third - second) / (abs(second - first) + abs(fourth - third) + np.float32(3))


@kernel(fastmath=True)
def _raise_cuts(p: np.ndarray, cuts: np.ndarray) -> None:
    for y in range(BLOCK):
        for x in range(BLOCK):
            for at in range(len(cuts)):
                across = _cut(
                    p[y + 2, x, at], p[y + 2, x + 1, at], p[y + 2, x + 2, at], p[y + 2, x + 3, at]
                )
                down = _cut(
                    p[y, x + 2, at], p[y + 1, x + 2, at], p[y + 2, x + 2, at], p[y + 3, x + 2, at]
                )
                cuts[at] = max(cuts[at], max(across, down))


@kernel(fastmath=True)
def _measure_curves(p: np.ndarray, textures: np.ndarray, row: int) -> None:
    calmest, peaks = textures[_SHAPES, row], textures[_SHAPES + 1, row]
    across, down = textures[_SHAPES + 4, row], textures[_SHAPES + 5, row]
    quarters = np.zeros((4, len(peaks)), np.float32)
    for y in range(BLOCK):
        for x in range(BLOCK):
            quarter = quarters[y // _HALF * 2 + x // _HALF]
            for at in range(len(peaks)):
                twice = np.float32(2) * p[y + 2, x + 2, at]
                sideways = p[y + 2, x + 1, at] + p[y + 2, x + 3, at] - twice
                upright = p[y + 1, x + 2, at] + p[y + 3, x + 2, at] - twice
                quarter[at] += abs(sideways + upright)
                peaks[at] = max(peaks[at], abs(sideways + upright))
                across[at] += abs(sideways)
                down[at] += abs(upright)
    for at in range(len(peaks)):
        calmest[at] = min(quarters[0, at], quarters[1, at], quarters[2, at], quarters[3, at])
