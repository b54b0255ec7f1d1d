"""What was done to the whole picture, as its pixels show it. Only numbers; no verdict."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from forensics.errors import PhotoError
from forensics.features.traces.restoration import restore
from forensics.history.resampling import resampling_strength
from forensics.jpeg.block_dct import BLOCK, block_dct
from forensics.jpeg.earlier_tables import CEILING, CONTEXTS, FREQUENCIES, LARGEST_STEP, fit_steps
from forensics.jpeg.grid import zero_shares
from forensics.jpeg.quality import LIBJPEG_TABLES
from forensics.kernels.opencv import cv2
from forensics.localization.framing import framing_of
from forensics.localization.reading import to_luma
from forensics.localization.regions import resize
from forensics.photos.header import open_image

VERSION = 3
_SAMPLE = 1024  # the side of the central square that is read
_QUALITIES = np.arange(30, 99)
_COMPARED = 16  # the side at which a thumbnail is compared
_LARGEST_THUMBNAIL = 2048
_BAR_LEVEL = 12
_LEAST_CONTRAST = 4  # in levels; a flatter picture correlates with nothing


@dataclass(frozen=True)
class Traces:
    """The fit of an earlier save is in nats for each block; that of a grid, in standard errors."""

    earlier_quality: int
    earlier_fit: float
    grid_origin: tuple[int, int]  # the row and column at which another JPEG grid starts
    grid_strength: float
    gamma: float
    enlargement: float
    resampling: float
    is_framed: bool  # by bars, or by a screen's words and buttons
    is_drawn: bool
    thumbnail_likeness: float | None  # a correlation; None where there is nothing to compare


def read_traces(pixels: np.ndarray, steps: Sequence[int], thumbnail: bytes) -> Traces:
    """`steps` is the file's own JPEG table, if it has one."""
    top, left = (max(0, side - _SAMPLE) // 2 // BLOCK * BLOCK for side in pixels.shape[:2])
    sample = np.ascontiguousarray(pixels[top : top + _SAMPLE, left : left + _SAMPLE])
    luma = to_luma(sample)
    (row, column), strength = _shifted_grid(luma)
    quality, fit = _earlier_save(sample, luma, np.array(steps or [1] * FREQUENCIES))
    restored, framing = restore(sample), framing_of(pixels)
    return Traces(
        earlier_quality=quality,
        earlier_fit=fit,
        grid_origin=(row, column),
        grid_strength=strength,
        gamma=restored.gamma,
        enlargement=restored.enlargement,
        resampling=resampling_strength(luma),
        is_framed=framing.is_framed,
        is_drawn=framing.is_drawn,
        thumbnail_likeness=_likeness(pixels, thumbnail),
    )


def _shifted_grid(luma: np.ndarray) -> tuple[tuple[int, int], float]:
    """The likeliest grid besides the one at the corner.

    That one favours whole rows and columns of origins, and mirrored origins alike. Taking away
    the best of an origin's mirror images leaves only what it cannot explain.
    """
    shares = zero_shares(luma)
    mirrored = -np.arange(BLOCK) % BLOCK
    images = np.stack([shares[mirrored], shares[:, mirrored], shares[mirrored][:, mirrored]])
    # An origin on an axis is its own image across that axis.
    is_itself = mirrored == np.arange(BLOCK)
    images[0, is_itself], images[1, :, is_itself] = 0, 0
    excess = shares - images.max(axis=0)
    row, column = divmod(int(excess.argmax()), BLOCK)
    typical = float(np.median(shares))
    error = np.sqrt((typical * (1 - typical) + 1e-3) / (luma.size / BLOCK**2 * 4))
    return (row, column), float(excess[row, column] / error)


def _earlier_save(sample: np.ndarray, luma: np.ndarray, later: np.ndarray) -> tuple[int, float]:
    """The quality whose coarser steps best explain gaps between the file's own, and its fit."""
    sizes = np.abs(block_dct(luma))
    rows, columns = sizes.shape[:2]
    blocks = sample[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns, -1)
    # Clipping at black or white knocks a block off every lattice.
    is_sound = (blocks.min(axis=(1, 3)) > 0) & (blocks.max(axis=(1, 3)) < 255)
    sizes = sizes[is_sound].reshape(-1, FREQUENCIES)
    if not len(sizes):
        return 0, 0.0
    liveliness = np.log2(1 + 2 * sizes[:, 1:].mean(axis=1, keepdims=True)) * 1.3
    contexts = np.minimum(liveliness, CONTEXTS - 1).astype(int)
    magnitudes = np.minimum(sizes + 0.5, CEILING).astype(int)
    magnitudes[:, 0] = CEILING
    shape = FREQUENCIES, 2, CONTEXTS, CEILING + 1
    cells = np.ravel_multi_index((np.arange(FREQUENCIES), 0, contexts, magnitudes), shape)
    counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
    later = np.minimum(later, LARGEST_STEP)
    gains = fit_steps(counts.astype(np.float32), later).gains
    # A smooth scene gives zeros as a coarse step does. Only what a step gains over both its
    # neighbours comes from a comb.
    beside = np.minimum(np.roll(gains, 1, axis=1), np.roll(gains, -1, axis=1))
    combs = np.minimum(gains - np.maximum(gains[:, -1:], 0), gains - beside)
    tables = np.minimum(LIBJPEG_TABLES[_QUALITIES - 1], LARGEST_STEP - 1)
    each = np.maximum(combs[np.arange(FREQUENCIES), tables - 1], 0) * (tables >= later + 2)
    fits = each.sum(axis=1) / (len(sizes) + 200)
    return int(_QUALITIES[fits.argmax()]), float(fits.max())


def _likeness(pixels: np.ndarray, thumbnail: bytes) -> float | None:
    small = None
    with suppress(PhotoError), open_image(io.BytesIO(thumbnail), "") as image:
        if 2 * _COMPARED <= min(image.size) <= max(image.size) <= _LARGEST_THUMBNAIL:
            small = np.asarray(image.convert("L"), np.float32)
    if small is None:
        return None
    step = max(1, min(pixels.shape[:2]) // 256)
    whole = cv2.cvtColor(np.ascontiguousarray(pixels[::step, ::step]), cv2.COLOR_RGB2GRAY)
    likenesses = []
    for turned in (np.rot90(whole, quarters) for quarters in range(4)):
        # A thumbnail of another shape has been squeezed, given bars or cut to fit.
        for one, other in (
            (turned, small),
            (turned, _without_bars(small)),
            (_cut_to(turned, small.shape), small),
        ):
            pair = [resize(np.ascontiguousarray(p), (_COMPARED,) * 2).ravel() for p in (one, other)]
            if min(plane.std() for plane in pair) < _LEAST_CONTRAST:
                return None
            likenesses.append(float(np.corrcoef(pair)[0, 1]))
    return max(likenesses)


def _without_bars(small: np.ndarray) -> np.ndarray:
    rows, columns = (np.flatnonzero(small.mean(axis=axis) > _BAR_LEVEL) for axis in (1, 0))
    if min(len(rows), len(columns)) < _COMPARED:
        return small
    return small[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _cut_to(plane: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The largest central part with the proportions of `shape`."""
    scale = min(np.divide(plane.shape, shape))
    height, width = (max(1, round(side * scale)) for side in shape)
    top, left = (plane.shape[0] - height) // 2, (plane.shape[1] - width) // 2
    return plane[top : top + height, left : left + width]
