"""The sizes of photo that are analysed."""

import numpy as np

from forensics.errors import PhotoError

MIN_SIDE = 64
MAX_PIXELS = 250_000_000
MAX_FILE_BYTES = 2_000_000_000


def refuse_large(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        limit = MAX_PIXELS // 1_000_000
        raise PhotoError(f"too large: {width}×{height} px is past the limit of {limit} MP")


def refuse_small(width: int, height: int) -> None:
    if min(height, width) < MIN_SIDE:
        raise PhotoError(f"too small: {width}×{height} px; each side needs {MIN_SIDE} px")


def checked_pixels(pixels: np.ndarray) -> np.ndarray:
    """The array itself, if it is a photo that can be analysed."""
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3:
        raise PhotoError(f"expected H×W×3 uint8 pixels, got {pixels.dtype} {pixels.shape}")
    height, width = pixels.shape[:2]
    refuse_small(width, height)
    refuse_large(width, height)
    return pixels
