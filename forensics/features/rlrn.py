"""Run-length run-number vectors (RLRN) of the differences between neighbouring pixels.

Runs are not followed one by one. A bit per pixel says "the next difference is the same", and
`windows[k]` counts the places where k such bits follow each other, 64 places at a time. A run of
length n holds max(n - k, 0) of them, so the second difference of `windows` counts the runs.
"""

import numpy as np

from forensics.features.catalogue import Features, joined_names
from forensics.kernels.bits import count_ones, pack_flags
from forensics.kernels.jit import kernel

CHANNELS = ("R", "G", "B", "Y", "Cb", "Cr")
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))  # rows down, columns right
LONGEST_RUN = 25
_PER_CHANNEL = len(DIRECTIONS) * LONGEST_RUN

PARTS = {name: slice(i * _PER_CHANNEL, (i + 1) * _PER_CHANNEL) for i, name in enumerate(CHANNELS)}
PARTS["grey"] = PARTS["Y"]

# BT.601 in 16-bit fixed point, with an offset that rounds and centres. Every sum is a whole number
# under 2**24, so float32 is exact, and it vectorises better than Numba's 64-bit integers.
_YCBCR = np.array(
    [
        [19595, 38470, 7471, 32767],
        [-11059, -21709, 32768, 32767 + (128 << 16)],
        [32768, -27439, -5329, 32767 + (128 << 16)],
    ],
    np.float32,
)
_STRIP_ROWS = 256  # a multiple of 64, so that a strip ends on a whole word
_REACH = LONGEST_RUN + 2  # rows that the longest window reads below its start
_BLOCK_WORDS = 128


def compute(pixels: np.ndarray) -> np.ndarray:
    """600 values: the share of pixels in runs of length 1 to 25, by channel and direction."""
    height, width = pixels.shape[:2]
    windows = np.zeros((len(CHANNELS), len(DIRECTIONS), LONGEST_RUN + 2), np.int64)
    windows[..., 0] = [(height - down) * (width - abs(right)) for down, right in DIRECTIONS]
    planes = np.empty((len(CHANNELS), min(height, _STRIP_ROWS + _REACH) * width), np.uint8)
    bits = np.empty((planes.shape[1] + _REACH * (width + 1)) // 64 + 2, np.uint64)
    for top in range(0, height, _STRIP_ROWS):
        strip = pixels[top : top + _STRIP_ROWS + _REACH].reshape(-1)
        words = -(-min(_STRIP_ROWS, height - top) * width // 64)
        _split_channels(strip, planes)
        for plane, by_direction in zip(planes[:, : strip.size // 3], windows, strict=True):
            for (down, right), counts in zip(DIRECTIONS, by_direction, strict=True):
                step = down * width + right
                _mark_repeats(plane, step, bits)
                _cut_at_edge(bits, plane.size, width, right)
                _count_windows(bits, words, step, counts)
    runs = np.diff(windows, n=2)
    return (runs * np.arange(1, LONGEST_RUN + 1) / (height * width)).ravel()


@kernel
def _split_channels(rgb: np.ndarray, planes: np.ndarray) -> None:
    """Interleaved R, G and B as six planes, one for each of `CHANNELS`."""
    # Two loops, as one has too many arrays for the compiler to prove apart and vectorise.
    for i in range(rgb.size // 3):
        planes[0, i], planes[1, i], planes[2, i] = rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]
    for i in range(rgb.size // 3):
        red, green, blue = planes[0, i], planes[1, i], planes[2, i]
        for row in range(3):
            weights = _YCBCR[row]
            mixed = weights[0] * red + weights[1] * green + weights[2] * blue + weights[3]
            planes[3 + row, i] = np.int32(mixed) >> 16


@kernel
def _mark_repeats(plane: np.ndarray, step: int, bits: np.ndarray) -> None:
    """Set bit i where the absolute difference at pixel i equals the one a step further on."""
    flags = np.empty(64 * _BLOCK_WORDS, np.uint8)
    bits[:] = 0
    for start in range(0, plane.size - 2 * step, flags.size):
        first, second, third = plane[start:], plane[start + step :], plane[start + 2 * step :]
        count = min(flags.size, third.size)
        for i in range(count):
            a, b, c = first[i], second[i], third[i]
            flags[i] = np.uint8(max(a, b) - min(a, b)) == np.uint8(max(b, c) - min(b, c))
        flags[count:] = 0
        for word in range((count + 63) // 64):
            bits[start // 64 + word] = pack_flags(flags, 64 * word)


@kernel
def _cut_at_edge(bits: np.ndarray, size: int, width: int, right: int) -> None:
    """Clear the two columns whose steps wrapped round to the other side of the photo."""
    if right != 0:
        for start in range(width - 2 if right > 0 else 0, size, width):
            for i in (start, start + 1):
                bits[i // 64] &= ~np.uint64(1 << (i % 64))


@kernel
def _count_windows(bits: np.ndarray, words: int, step: int, windows: np.ndarray) -> None:
    """Add to `windows[k]` the bits in the first `words` that start k set bits, `step` apart."""
    unbroken = np.empty(_BLOCK_WORDS, np.uint64)
    for start in range(0, words, _BLOCK_WORDS):
        unbroken[:] = ~np.uint64(0)
        for length in range(1, windows.size):
            offset = (length - 1) * step
            ahead, shift = bits[start + offset // 64 :], np.uint64(offset % 64)
            count = 0
            for i in range(min(_BLOCK_WORDS, words - start)):
                # Two left shifts, because one of 64 places is undefined.
                unbroken[i] &= ahead[i] >> shift | ahead[i + 1] << 1 << (63 - shift)
                count += count_ones(unbroken[i])
            if count == 0:
                break
            windows[length] += count


_WAYS = ("across", "down", "down_right", "down_left")
FEATURES = Features(compute, joined_names(CHANNELS, _WAYS, range(1, LONGEST_RUN + 1)), parts=PARTS)
