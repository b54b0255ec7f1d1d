"""What a photo's file says about itself, read without decoding it. None of it feeds a verdict."""

import io
import itertools
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

import pillow_heif
from PIL import ExifTags, Image, JpegImagePlugin, TiffImagePlugin, UnidentifiedImageError

from forensics.errors import PhotoError
from forensics.photos.content import content_hash
from forensics.photos.formats import jpeg, png, tiff
from forensics.photos.kinds import RAW_MAGIC, RAW_SUFFIXES, SNIFFED_BYTES, suffix_of
from forensics.photos.limits import MAX_PIXELS, refuse_large

PARENT_KEY = "forensics-parent"
_OTHER_FORMATS = ("BMP", "WEBP", "AVIF", "HEIF", "GIF", "PPM", "JPEG2000")
_RAW = (
    "camera RAW is not analysed: it holds sensor data from before the camera's own processing, "
    "and its preview is not the photo. Use the camera's JPEG or HEIC"
)
# A damaged TIFF's tags can be of any type and number, so its readers raise all of these.
_DAMAGE = (
    OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, LookupError,
    ArithmeticError,
)  # fmt: skip
# Where a maker's name ends and its company's begins.
_COMPANY = re.compile(
    "(ag|camera|co|communications|company|computer|corp|corporation|digital|electric|electronics"
    "|global|gmbh|group|imaging|inc|international|limited|ltd|mobile|mobility|optical|photo"
    r"|technologies|technology|techwin)\b",
    re.IGNORECASE,
)
# By how many luma samples a chroma sample spans, across and down. Others are named by the two.
_SUBSAMPLINGS = {"11": "0", "21": "1", "22": "2"}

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
    orientation: int = 1  # EXIF's 1 to 8: how the stored grid is turned for display
    content: str = ""  # a hash that copies share if they differ only in metadata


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
        file.seek(0)
        with _opened(file, opening) as image:
            refuse_large(*image.size)
            yield image
    except Image.DecompressionBombError:
        raise PhotoError(f"too large: past the limit of {MAX_PIXELS // 1_000_000} MP") from None
    except UnidentifiedImageError:
        raise PhotoError("not a photo in a known format, or its header is damaged") from None
    except _DAMAGE as error:
        raise PhotoError(f"truncated or damaged: {error}") from None


def _opened(file: IO[bytes], opening: bytes) -> Image.Image:
    if opening.startswith(jpeg.MAGIC):
        return jpeg.opened(file)
    if opening.startswith(png.MAGIC):
        return png.opened(file.read(), [PARENT_KEY])
    if opening.startswith(tiff.MAGIC):
        return _opened_tiff(file.read())
    return Image.open(file, formats=_OTHER_FORMATS)


def _opened_tiff(data: bytes) -> Image.Image:
    """Each library opens some files that the other cannot."""
    samples = None
    with suppress(ValueError, SyntaxError, TypeError):
        samples = tiff.Samples(io.BytesIO(data))
    if samples and tiff.is_raw(samples.page.tags):
        raise PhotoError(_RAW)
    if not samples or samples.suits_pillow:
        with suppress(UnidentifiedImageError), warnings.catch_warnings(action="ignore"):
            return Image.open(io.BytesIO(data), formats=["TIFF"])
    if not samples:
        raise UnidentifiedImageError
    return samples


def exif_of(image: Image.Image) -> Image.Exif:
    """The photo's EXIF, or none if it is broken: the pixels may still be sound."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        # PNG's own method decodes the whole photo to look for EXIF after the pixels.
        return Image.Image.getexif(image)
    return Image.Exif()


def orientation_of(image: Image.Image) -> int:
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if (turn := exif_of(image)[ExifTags.Base.Orientation]) in range(1, 9):
            return int(turn)
    return 1


def exif_text(value: object) -> str:
    """Up to its terminator: cameras leave whatever was in memory after that."""
    return " ".join(value.lstrip("\0").partition("\0")[0].split()) if isinstance(value, str) else ""


def camera_of(exif: Image.Exif) -> str:
    make, model = exif_text(exif.get(ExifTags.Base.Make)), exif_text(exif.get(ExifTags.Base.Model))
    first, *rest = make.split(" ")
    brand = [first, *itertools.takewhile(lambda word: not _COMPANY.match(word), rest)]
    name = model.lower()
    if not name or name.startswith(first.lower()) or name.split()[0] in map(str.lower, brand):
        return model
    return f"{' '.join(brand).rstrip(',')} {model}"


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
    return f"tables{_subsampling(image)}x{steps.hex()}"


def _subsampling(image: JpegImagePlugin.JpegImageFile) -> str:
    if len(image.layer) < 3:
        return "0"
    luma, chroma = (component[1:3] for component in image.layer[:2])
    spans = (min(max(a // max(b, 1), 1), 4) for a, b in zip(luma, chroma, strict=True))
    name = "".join(map(str, spans))
    return _SUBSAMPLINGS.get(name, name)


def stored_size(image: Image.Image) -> tuple[int, int]:
    if isinstance(image, TiffImagePlugin.TiffImageFile):  # Pillow gives its upright size.
        return image.tag_v2[ExifTags.Base.ImageWidth], image.tag_v2[ExifTags.Base.ImageLength]
    return image.size


def read_header(file: IO[bytes], name: str) -> Header:
    data = file.read()
    with open_image(io.BytesIO(data), name) as image:
        exif, details = exif_of(image), {}
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            details = exif.get_ifd(ExifTags.IFD.Exif)
        taken = details.get(ExifTags.Base.DateTimeOriginal) or exif.get(ExifTags.Base.DateTime)
        parent = exif_text(image.info.get(PARENT_KEY))
        return Header(
            str(image.format),
            *stored_size(image),
            _tables(image),
            camera_of(exif),
            exif_text(details.get(ExifTags.Base.BodySerialNumber)),
            exif_text(taken)[:10],
            parent if re.fullmatch(r"[0-9a-f]{64}", parent) else "",
            orientation_of(image),
            content_hash(data, str(image.format)),
        )
