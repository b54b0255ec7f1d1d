"""Block grid: a region with a JPEG grid of its own, which the rest of the photo lacks."""

import numpy as np

from forensics.jpeg.block_dct import BASIS, BLOCK
from forensics.kernels.jit import kernel
from forensics.localization.reading import Reading, to_luma
from forensics.localization.regions import blur, fill_holes, spanning, strongest_region

MEASURES = ("peak", "elsewhere")
_MOST_TILES = 3000
_SMALLEST_TILE = 32
_FINE_WAVES = BASIS[3:].copy()
# Standard scores: what chance alone reaches over a few tiles, and the most that one may add.
_CHANCE = 1.5
_CERTAIN = 10


def examine(pixels: np.ndarray) -> Reading:
    height, width = pixels.shape[:2]
    tile = max(_SMALLEST_TILE, int(np.sqrt(height * width / _MOST_TILES)) // BLOCK * BLOCK)
    tile = min(tile, (min(height, width) - BLOCK + 1) // BLOCK * BLOCK)
    shares = _zero_shares(pixels, tile)
    scores = _origin_scores(shares)
    pooled = blur(scores, 1.0)
    # A grid that starts at the photo's corner is that of its own last save.
    origin = 1 + int(np.maximum(pooled - _CHANCE, 0).sum(axis=(0, 1))[1:].argmax())
    scores, pooled = scores[..., origin], pooled[..., origin]
    region, _ = strongest_region(scores - _CHANCE, pooled > _CHANCE)
    if not 0 < region.mean() < 0.6:
        return Reading()
    # A photo that was cropped has the same shifted grid wherever there is the detail to show it.
    smoothness = np.median(shares, axis=(2, 3))
    witnesses = ~region & (smoothness < np.quantile(smoothness[region], 0.75) + 0.05)
    if not witnesses.any():
        return Reading(obstacle="only one part of the photo has the detail to show a JPEG grid")
    elsewhere = max(0.0, scores[witnesses].mean())
    excess = max(0.0, float((scores[region] - _CHANCE - 5 * elsewhere).sum()))
    down, across = divmod(origin, BLOCK)
    return Reading(
        excess * min(1, witnesses.sum() / region.sum()),
        {"peak": scores[region].mean(), "elsewhere": elsewhere},
        spanning(fill_holes(region), tile, pixels.shape),
        spanning(2 * (pooled - _CHANCE), tile, pixels.shape),
        slack=tile,
        claim=f"has a JPEG block grid of its own, {across} px across and {down} px down",
    )


def _origin_scores(shares: np.ndarray) -> np.ndarray:
    """Tile row × tile column × origin: how far each origin's zeros stand above the others'."""
    # A grid also lifts every origin that shares its rows or its columns.
    shares = shares - np.median(shares, axis=2, keepdims=True)
    shares -= np.median(shares, axis=3, keepdims=True)
    excess = shares.reshape(-1, BLOCK * BLOCK)
    # It echoes at other origins too, so remove each tile's portion of the photo-wide pattern.
    usual = excess.mean(axis=0)
    main = usual.argmax()
    if main == 0 or (excess.argmax(axis=1) == main).mean() > 0.5:
        echo = np.median(excess[excess[:, main] >= np.median(excess[:, main])], axis=0)
        excess = excess - np.outer(excess[:, main] / max(echo[main], 0.02), echo)
        # In line with the main origin, and half a block from it, the echo is too uneven to remove.
        down, across = np.divmod(np.arange(BLOCK * BLOCK), BLOCK)
        down, across = abs(down - main // BLOCK), abs(across - main % BLOCK)
        excess[:, (down * across == 0) | ((down == 4) & (across == 4))] = 0
    scatter = 1.25 * np.abs(excess).mean(axis=1, keepdims=True) + 0.005
    return np.minimum(excess / scatter, _CERTAIN).reshape(*shares.shape[:2], -1)


def _zero_shares(pixels: np.ndarray, tile: int) -> np.ndarray:
    """Tile row × tile column × origin row × origin column: the share of fine zeros."""
    rows, columns = ((side - BLOCK + 1) // tile for side in pixels.shape[:2])
    counts = np.empty((rows, columns, BLOCK, BLOCK), np.float32)
    for row in range(rows):
        zeros = np.zeros((BLOCK, columns * tile), np.float32)
        _add_fine_zeros(to_luma(pixels[row * tile : (row + 1) * tile + BLOCK - 1]), zeros)
        counts[row] = zeros.reshape(BLOCK, columns, -1, BLOCK).sum(axis=2).swapaxes(0, 1)
    return counts / (tile // BLOCK * len(_FINE_WAVES)) ** 2


@kernel(fastmath=True)
def _add_fine_zeros(band: np.ndarray, zeros: np.ndarray) -> None:
    """Softly count near-zero fine coefficients of the 8×8 window at every pixel, by row phase."""
    vertical = np.empty(band.shape[1], np.float32)
    for y in range(len(band) - BLOCK + 1):
        found = zeros[y % BLOCK]
        for down in _FINE_WAVES:
            for x in range(len(vertical)):
                vertical[x] = 0
            for tap in range(BLOCK):
                line = band[y + tap]
                for x in range(len(vertical)):
                    vertical[x] += down[tap] * line[x]
            for x in range(len(found)):
                for wave in range(len(_FINE_WAVES)):
                    coefficient = np.float32(0)
                    for tap in range(BLOCK):
                        coefficient += _FINE_WAVES[wave, tap] * vertical[x + tap]
                    found[x] += max(np.float32(0), np.float32(1) - coefficient * coefficient)
