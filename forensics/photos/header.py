"""What a photo's file says about itself, read without decoding it. None of it feeds a verdict."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

import pillow_heif
from PIL import ExifTags, Image, JpegImagePlugin, TiffImagePlugin, UnidentifiedImageError

from forensics.errors import PhotoError
from forensics.photos.kinds import RAW_MAGIC, RAW_SUFFIXES, SNIFFED_BYTES, suffix_of
from forensics.photos.limits import MAX_PIXELS, refuse_large

PARENT_KEY = "forensics-parent"
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF", "GIF", "PPM", "JPEG2000")
_RAW = (
    "camera RAW is not analysed: it holds sensor data from before the camera's own processing, "
    "and its preview is not the photo. Use the camera's JPEG or HEIC"
)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow's own limit is below today's phones.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class Header(NamedTuple):
    format: str = ""
    width: int = 0
    height: int = 0
    tables: str = ""  # the variant that saves with this JPEG's tables and subsampling
    camera: str = ""  # EXIF make and model
    serial: str = ""
    day: str = ""
    parent: str = ""  # for an exported variant, the hash of the photo that it was made from


@contextmanager
def open_image(file: IO[bytes], name: str) -> Iterator[Image.Image]:
    """The undecoded main frame. Whatever goes wrong with it in the block is a PhotoError."""
    opening = file.read(SNIFFED_BYTES)
    if not opening:
        raise PhotoError("the file is empty")
    named_raw = suffix_of(name) in RAW_SUFFIXES and not opening.startswith(b"\xff\xd8")
    if named_raw or RAW_MAGIC.match(opening):
        raise PhotoError(_RAW)
    try:
        with Image.open(file, formats=_FORMATS) as image:
            if isinstance(image, TiffImagePlugin.TiffImageFile) and _is_raw(image.tag_v2):
                raise PhotoError(_RAW)
            refuse_large(*image.size)
            yield image
    except Image.DecompressionBombError:
        raise PhotoError(f"too large: past the limit of {MAX_PIXELS // 1_000_000} MP") from None
    except UnidentifiedImageError:
        raise PhotoError("not a photo in a known format, or its header is damaged") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise PhotoError(f"truncated or damaged: {error}") from None


def _is_raw(tags: TiffImagePlugin.ImageFileDirectory_v2) -> bool:
    is_preview = tags.get(ExifTags.Base.NewSubfileType) == 1 and ExifTags.Base.SubIFDs in tags
    return is_preview or ExifTags.Base.DNGVersion in tags


def exif_of(image: Image.Image) -> Image.Exif:
    """The photo's EXIF, or none if it is broken: the pixels may still be sound."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        # PNG's own method decodes the whole photo to look for EXIF after the pixels.
        return Image.Image.getexif(image)
    return Image.Exif()


def _text(value: object) -> str:
    return " ".join(value.replace("\0", " ").split()) if isinstance(value, str) else ""


def _camera(exif: Image.Exif) -> str:
    make, model = _text(exif.get(ExifTags.Base.Make)), _text(exif.get(ExifTags.Base.Model))
    brand = make.partition(" ")[0]
    return model if not model or model.lower().startswith(brand.lower()) else f"{brand} {model}"


def shoot_exif(header: Header) -> bytes:
    """EXIF that gives the same camera, serial number and day, and nothing else."""
    exif = Image.Exif()
    exif.update({ExifTags.Base.Model: header.camera, ExifTags.Base.DateTime: header.day})
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.BodySerialNumber: header.serial}
    return exif.tobytes() if header.camera or header.day else b""


def _tables(image: Image.Image) -> str:
    if not isinstance(image, JpegImagePlugin.JpegImageFile) or not image.quantization:
        return ""
    tables = list(image.quantization.values())[:3]
    steps = bytes(min(max(step, 1), 255) for table in tables for step in table)
    return f"tables{max(JpegImagePlugin.get_sampling(image), 0)}x{steps.hex()}"


def read_header(file: IO[bytes], name: str) -> Header:
    with open_image(file, name) as image:
        exif, details = exif_of(image), {}
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            details = exif.get_ifd(ExifTags.IFD.Exif)
        taken = details.get(ExifTags.Base.DateTimeOriginal) or exif.get(ExifTags.Base.DateTime)
        parent = _text(image.info.get(PARENT_KEY))
        return Header(
            str(image.format),
            *image.size,
            _tables(image),
            _camera(exif),
            _text(details.get(ExifTags.Base.BodySerialNumber)),
            _text(taken)[:10],
            parent if re.fullmatch(r"[0-9a-f]{64}", parent) else "",
        )
