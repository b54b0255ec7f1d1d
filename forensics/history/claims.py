"""What a file says about itself, in EXIF, XMP and PNG text. All of it can be forged."""

import html
import math
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from forensics.photos.formats import png
from forensics.photos.header import camera_of, exif_of, exif_text, stored_size

_LONGEST_NAME = 120
_LONGEST_TEXT = 100_000
_PNG_KEYS = (
    "AIGC Comment Description Dream Software Source fooocus_scheme generation_data invokeai_graph "
    "invokeai_metadata parameters prompt sd-metadata workflow"
).split()
_EXIF_TEXTS = (Base.ImageDescription, Base.Make, Base.Model, Base.Software, Base.Artist)
_CHARACTER_SET = re.compile("^(ASCII|UNICODE)")
_EXIF_PREFIX = b"Exif\0\0"

type _Tags = dict[int, object]


@dataclass(frozen=True)
class Claims:
    """Text is empty, and anything else None, where the file is silent."""

    format: str
    size: tuple[int, int]  # the real width and height
    camera: str  # make and model
    maker: str  # one lower-case word
    software: tuple[str, ...]  # every program that it names
    taken: datetime | None
    changed: datetime | None
    serial: str
    location: tuple[float, float] | None  # degrees north and east
    stated_size: tuple[int, int] | None
    has_maker_note: bool
    thumbnail: bytes
    source_type: str  # IPTC's digital source type, such as `digitalCapture`
    texts: dict[str, str]  # free text, by the name of its field


def read_claims(image: Image.Image, data: bytes) -> Claims:
    """`image` is the file in `data`, opened and not decoded."""
    exif = exif_of(image)
    main, details, place, small = (
        _tags(exif, at) for at in (None, IFD.Exif, IFD.GPSInfo, IFD.IFD1)
    )
    xmp = _decoded(image.info.get("xmp") or image.info.get("XML:com.adobe.xmp"))
    texts = {tag.name: _decoded(main.get(tag)) for tag in _EXIF_TEXTS}
    texts |= {"UserComment": _CHARACTER_SET.sub("", _decoded(details.get(Base.UserComment)))}
    texts["XMP"] = xmp
    texts["comment"] = _decoded(image.info.get("comment"))
    programs = [texts["Software"], *_xmp_values(xmp, "CreatorTool|softwareAgent")]
    if image.format == "PNG":
        found = png.opened(data, _PNG_KEYS).info
        texts |= {key: _decoded(found[key]) for key in _PNG_KEYS if key in found}
        programs.append(texts["Software"])
    camera = ""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        camera = camera_of(exif)[:_LONGEST_NAME]
    width, height = details.get(Base.ExifImageWidth), details.get(Base.ExifImageHeight)
    is_sized = isinstance(width, int) and isinstance(height, int) and width > 0 < height
    return Claims(
        format="JPEG" if image.format == "MPO" else str(image.format),
        size=stored_size(image),
        camera=camera,
        maker=_maker(exif_text(main.get(Base.Make)) or camera),
        software=tuple(dict.fromkeys(filter(None, map(_name, programs))))[:8],
        taken=_time(details.get(Base.DateTimeOriginal)),
        changed=_time(main.get(Base.DateTime)),
        serial=_name(details.get(Base.BodySerialNumber)),
        location=_location(place),
        stated_size=(width, height) if is_sized else None,  # type: ignore[arg-type]
        has_maker_note=bool(details.get(Base.MakerNote)),
        thumbnail=_thumbnail(image.info.get("exif"), small),
        source_type="".join(_xmp_values(xmp, "DigitalSourceType")[:1]).rpartition("/")[2],
        texts={name: text[:_LONGEST_TEXT] for name, text in texts.items() if text},
    )


def _tags(exif: Image.Exif, directory: IFD | None) -> _Tags:
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        return dict(exif if directory is None else exif.get_ifd(directory))
    return {}


def _name(value: object) -> str:
    return exif_text(value)[:_LONGEST_NAME]


def _maker(make: str) -> str:
    word = re.match(r"[a-z0-9]*", make.lower())[0]  # type: ignore[index]
    return {"lge": "lg", "eastman": "kodak", "asahi": "pentax"}.get(word, word)


def _decoded(value: object) -> str:
    """Without its zero bytes, UTF-16 that holds Latin letters reads like the rest."""
    if isinstance(value, bytes):
        return value.replace(b"\0", b"").decode(errors="replace")
    return value if isinstance(value, str) else ""


def _xmp_values(xmp: str, names: str) -> list[str]:
    """A property may be an attribute, an element or a resource. No XML entity is ever expanded."""
    pattern = (
        rf"""[<\s]\w{{1,20}}:(?:{names})(?:\s+rdf:resource)?\s*(?:=\s*["']|>)([^<"']{{1,200}})"""
    )
    return [html.unescape(value).strip() for value in re.findall(pattern, xmp) if value.strip()]


def _time(value: object) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(exif_text(value)[:19], "%Y:%m:%d %H:%M:%S")
    return None


def _location(tags: _Tags) -> tuple[float, float] | None:
    def degrees(value: GPS, side: GPS) -> float:
        whole, minutes, seconds = map(float, tags[value])  # type: ignore[call-overload]
        return (whole + minutes / 60 + seconds / 3600) * (-1 if tags.get(side) in ("S", "W") else 1)

    with suppress(LookupError, TypeError, ValueError, ArithmeticError):
        north = degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef)
        east = degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef)
        if math.isfinite(north + east) and (north or east):  # Zeros stand for no fix.
            return north, east
    return None


def _thumbnail(exif: object, tags: _Tags) -> bytes:
    start, length = tags.get(Base.JpegIFOffset), tags.get(Base.JpegIFByteCount)
    if isinstance(exif, bytes) and isinstance(start, int) and isinstance(length, int):
        return exif.removeprefix(_EXIF_PREFIX)[start : start + length]
    return b""
