"""TIFFs through tifffile, which reads the sample layouts that Pillow garbles or refuses."""

import io
import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageFile

from forensics.errors import PhotoError

MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_WHITE_IS_ZERO, _GREY, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_OLD_JPEG, _JPEG = 6, 7
_MODES = {_WHITE_IS_ZERO: "L", _GREY: "L", _RGB: "RGB", _PALETTE: "RGB", _CMYK: "CMYK"}
_PREMULTIPLIED = 1
_LAYOUT = (
    "shaped bitspersample sampleformat photometric compression predictor fillorder extrasamples "
    "tilewidth tilelength jpegtables"
).split()
_TEXTS = ("Make", "Model", "DateTime", "DateTimeOriginal", "BodySerialNumber")

logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def _first_page(data: bytes) -> Any:
    import tifffile

    try:
        return tifffile.TiffFile(io.BytesIO(data)).pages.first
    except Exception as error:
        raise ValueError(error) from None


def is_raw(tags: Any) -> bool:
    kind = tags.get(ExifTags.Base.NewSubfileType)
    is_preview = getattr(kind, "value", kind) == 1 and ExifTags.Base.SubIFDs in tags
    return is_preview or ExifTags.Base.DNGVersion in tags


class Samples(ImageFile.ImageFile):
    """A TIFF's first page, with the size and EXIF that Pillow's images have."""

    format = "TIFF"

    def _open(self) -> None:
        assert self.fp
        self.page = page = _first_page(self.fp.read())
        self._size, self._mode = (int(page.imagewidth), int(page.imagelength)), "RGB"
        texts = {name: page.tags.valueof(name) for name in _TEXTS}
        with suppress(Exception):  # The pixels may be sound though the EXIF is not.
            texts |= page.tags.valueof("ExifTag", {})
        named = {
            int(ExifTags.Base[name]): texts[name] for name in _TEXTS if isinstance(texts[name], str)
        }
        exif = Image.Exif()
        exif.update(named)
        exif[ExifTags.IFD.Exif] = named
        if (turn := page.tags.valueof("Orientation")) in range(1, 9):
            exif[ExifTags.Base.Orientation] = int(turn)
        self.info["exif"] = exif.tobytes()

    @property
    def suits_pillow(self) -> bool:
        page = self.page
        if page.compression in (_OLD_JPEG, _JPEG):
            return page.bitspersample == 8
        is_plain = page.bitspersample in (1, 2, 4, 8) and page.planarconfig == 1
        return is_plain or page.photometric not in _MODES

    @property
    def _stored_mode(self) -> str | None:
        is_converted = self.page.compression == _JPEG and self.page.photometric == _YCBCR
        return "RGB" if is_converted else _MODES.get(self.page.photometric)

    def samples(self) -> np.ndarray:
        """H×W×S, as stored."""
        page = self.page
        if page.samplesperpixel > 8 or page.imagedepth > 1 or not self._stored_mode:
            raise PhotoError("this TIFF holds neither grey, RGB nor CMYK")
        spans = zip(page.dataoffsets, page.databytecounts, strict=True)
        # tifffile would leave the missing part black.
        if len(page.dataoffsets) < np.prod(page.chunked) or not all(
            start and 0 < size <= page.parent.filehandle.size - start for start, size in spans
        ):
            raise ValueError("part of the TIFF's data is missing")
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        return np.moveaxis(planes, 0, -2).reshape(self.height, self.width, -1)

    def eight_bit(self, samples: np.ndarray) -> Image.Image:
        """Some rows of the samples, as a picture that Pillow can convert."""
        page = self.page
        mode, bits = str(self._stored_mode), page.bitspersample
        if page.photometric == _PALETTE:
            samples, bits = np.transpose(page.colormap).take(samples[..., 0], axis=0), 16
        elif mode == "RGB" and page.extrasamples[:1] == (_PREMULTIPLIED,):
            mode = "RGBa"
        levels = to_eight_bits(samples[..., : len(mode)], bits)
        if page.photometric == _WHITE_IS_ZERO:
            levels = 255 - levels
        picture = Image.frombytes(mode, levels.shape[1::-1], levels.tobytes())
        return picture.convert("RGBA") if mode == "RGBa" else picture


def to_eight_bits(samples: np.ndarray, bits: int = 16) -> np.ndarray:
    """Whole numbers keep their high bits. Fractions run from 0 to 1."""
    is_fraction, bits = samples.dtype.kind == "f", min(bits, 16)
    top = 1 if is_fraction else 2**bits - 1
    if not (samples.min() >= 0 and samples.max() <= top):
        raise PhotoError(f"its samples lie outside 0 to {top}, so their scale is unknown")
    if is_fraction:
        return np.rint(samples.astype(np.float32) * 255).astype(np.uint8)
    return (samples >> bits - 8 if bits >= 8 else samples * (255 / top)).astype(np.uint8)


def picture_parts(data: bytes) -> Iterator[bytes | memoryview]:
    page, view = _first_page(data), memoryview(data)
    if page.compression == _OLD_JPEG or not any(page.databytecounts):
        raise ValueError("the picture does not lie in strips alone")
    order = page.parent.byteorder if page.bitspersample != 8 else ""
    yield f"{order}{[str(getattr(page, name)) for name in _LAYOUT]}".encode()
    if page.photometric == _PALETTE:
        yield page.colormap.tobytes()
    for start, size in zip(page.dataoffsets, page.databytecounts, strict=True):
        yield view[start : start + size]
