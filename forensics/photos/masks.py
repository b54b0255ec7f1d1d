"""Read a true mask, as data sets and people save them, onto its photo's stored grid."""

import io

import numpy as np
from PIL import Image

from forensics import files
from forensics.errors import PhotoError
from forensics.photos.decode import decode, photo_bytes
from forensics.photos.formats import tiff
from forensics.photos.header import open_image, orientation_of
from forensics.photos.orientation import on_stored_grid, shown_upright

_LOSSY = ("JPEG", "MPO", "HEIF", "AVIF")
_CHANNELS = {1: 1, 2: 3}  # by a TIFF's photometric tag: grey and RGB
_PNG_DEPTH = 24  # the offset of the bits per sample
_NOISE = 16  # of 255 levels: what compression does to a flat area
_LEAST_BACKGROUND = 0.1
_LEAST_COLOUR = 0.01


def read_mask(path: str, shape: tuple[int, ...], orientation: int = 1) -> np.ndarray:
    """True where the photo is forged.

    `shape` is the photo's stored (height, width) and `orientation` its EXIF orientation, 1 to 8.
    A mask that cannot be used raises PhotoError with the cause.
    """
    if not path:
        raise PhotoError("no mask is given")
    samples, own, is_lossy = mask_samples(files.absolute(path))
    truth = on_photo_grid(_forged(samples, is_lossy), own, tuple(shape[:2]), orientation)
    if truth.all() or not truth.any():
        raise PhotoError("the mask covers everything" if truth.any() else "the mask is empty")
    return np.ascontiguousarray(truth)


def mask_samples(path: str) -> tuple[np.ndarray, int, bool]:
    """A mask's samples, its own EXIF orientation, and whether its format is lossy."""
    try:
        data = photo_bytes(path)
        with open_image(io.BytesIO(data), path) as image:
            own = orientation_of(image)
            return _samples(image, data), own, image.format in _LOSSY
    except PhotoError as error:
        raise PhotoError(f"{path}: {error}") from None


def _samples(image: Image.Image, data: bytes) -> np.ndarray:
    """H×W×S on the mask's own grid, at full depth: 255 in 16 bits has no high byte."""
    if isinstance(image, tiff.Samples):
        if channels := _CHANNELS.get(image.page.photometric):
            return image.samples()[..., :channels]
    elif image.format == "PNG" and image.mode == "RGB" and data[_PNG_DEPTH] == 16:
        import imagecodecs

        return imagecodecs.png_decode(data)[..., :3]
    elif image.mode.startswith("I"):
        return np.asarray(image)[..., None]
    colours = decode(data)
    if (colours != colours[0, 0]).any() or not (image.has_transparency_data or image.mode == "P"):
        return colours
    # With one colour throughout, the shape is in the alpha or in the palette's indexes.
    turn = orientation_of(image) if image.format == "TIFF" else 1  # Pillow turns these on loading.
    plane = image.convert("RGBA").getchannel("A") if image.has_transparency_data else image
    levels = on_stored_grid(np.asarray(plane), turn)[..., None]
    return levels if levels.min() < levels.max() else colours


def _forged(samples: np.ndarray, is_lossy: bool) -> np.ndarray:
    levels = samples.max(axis=2)
    if levels.dtype.kind == "f":
        levels = np.rint(np.nan_to_num(levels) * (255 if levels.max() <= 1 else 1))
    low, top = int(levels.min()), int(levels.max())
    half = 127 if top <= 255 else 32767
    if is_lossy and top <= half:
        if 0 < top < _NOISE:
            raise PhotoError("the mask is too faint to tell from its compression; save it as PNG")
        return levels > top // 2
    if top <= half:  # 0 and 1, or a number for each region
        return levels > (low if low < top else 0)
    truth = levels > half
    _refuse_colours(samples, truth, half)
    return truth if is_lossy or top > 255 else truth | _dim_regions(levels, truth, low)


def _dim_regions(levels: np.ndarray, bright: np.ndarray, low: int) -> np.ndarray:
    """Regions numbered with a dark grey or colour. Unlike a soft edge, they are flat."""
    dim = ~bright & (levels >= low + _NOISE)
    if not dim.any():
        return dim
    levels = levels.astype(np.uint8)
    middle = levels[1:-1, 1:-1]
    beside = (levels[2:, 1:-1], levels[:-2, 1:-1], levels[1:-1, 2:], levels[1:-1, :-2])
    flat = middle[np.all([middle == other for other in beside], axis=0)]
    counts = np.bincount(levels[~bright], minlength=256)
    is_region = 2 * np.bincount(flat, minlength=256) > counts
    # A few darker specks do not make a region of the background.
    is_region[counts.argmax()] &= counts[: counts.argmax()].sum() > _LEAST_BACKGROUND * dim.size
    return dim & is_region[levels]


def _refuse_colours(samples: np.ndarray, bright: np.ndarray, half: int) -> None:
    if samples.shape[2] == 3 and bright.mean() > 1 - _LEAST_BACKGROUND:
        hues = np.packbits(samples[bright] > half, axis=1)
        if (np.bincount(hues.ravel()) > _LEAST_COLOUR * bright.size).sum() > 1:
            raise PhotoError(
                "the mask has several colours and no black background, so which part is forged "
                "is unknown; save it as white on black"
            )


def on_photo_grid(
    truth: np.ndarray, own: int, shape: tuple[int, ...], orientation: int
) -> np.ndarray:
    turned = on_stored_grid(shown_upright(truth, own), orientation)
    if turned.shape != shape:
        if truth.shape == shape:
            return truth
        sizes = (f"{width}×{height}" for height, width in (truth.shape, shape))
        raise PhotoError("the mask is {} px and the photo {} px".format(*sizes))
    if own == 1 and truth.shape == shape and not np.array_equal(turned, truth):
        raise PhotoError(
            f"the photo is shown turned or mirrored (EXIF orientation {orientation}), and the "
            "mask's size does not tell whether it was drawn that way; save the mask as the "
            "photo's pixels are stored, with the same EXIF orientation"
        )
    return turned
