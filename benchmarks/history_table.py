"""Build the shipped table of encoders: python -m benchmarks.history_table CORPUS

CORPUS holds cameras.csv, assorted.csv and messengers.csv. The table keeps only layouts and JPEG
tables: no pixel, date, place or serial number.
"""

import hashlib
import io
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from forensics.errors import PhotoError
from forensics.history.consistency import editor_named
from forensics.history.encoders import SHIPPED, Encoder, Encoders, pooled
from forensics.history.history import described
from forensics.history.learning import camera_encoder
from forensics.history.signature import Layout

EDITORS = tuple(
    "ACD Systems, ACDSee, Affinity, AirBrush, Aperture, Apple Photos, BeautyPlus, Camera Raw, "
    "Canva, Capture NX, Capture One, Corel, darktable, digiKam, Digital Photo Professional, DxO, "
    "Facetune, FastStone, FinePixViewer, Fotor, GIMP, GraphicConverter, GraphicsMagick, gThumb, "
    "ImageMagick, ImageReady, Instagram, iPhoto, IrfanView, Krita, Lightroom, Luminar, Meitu, "
    "Microsoft Windows Photo, Noise Ninja, ON1, Paint.NET, PaintShop, Paint Shop, PhotoDirector, "
    "Photomatix, Photopea, PhotoRoom, Photos, PhotoScape, Photoshop, Picasa, Picsart, Pixelmator, "
    "Pixlr, Polarr, Preview, QuickTime, RawTherapee, Remini, Shotwell, Snapseed, Topaz, ViewNX, "
    "Visual Watermark, VSCO, Windows Photo, XnView".split(", ")
)
_ASIDE = 64  # of 256
_APPLE = "Apple's export and conversion software"


def is_aside(name: str) -> bool:
    """A fixed quarter of the owners, the same as in the camera benchmarks."""
    return hashlib.sha256(name.encode()).digest()[0] < _ASIDE


def listed(corpus: Path, name: str) -> pd.DataFrame:
    """A file with no known owner stands for one."""
    photos = pd.read_csv(corpus / f"{name}.csv", dtype="str")
    owners = photos.group.str.rpartition("-")[2] if name == "cameras" else photos.path
    return photos.assign(path=[corpus / path for path in photos.path], aside=owners.map(is_aside))


def _libraries() -> Iterator[Encoder]:
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))
    for name, kind, mode, settings in (
        ("the libjpeg library", "JPEG", "RGB", {}),
        ("the libjpeg library", "JPEG", "RGB", {"progressive": True}),
        ("the libjpeg library", "JPEG", "RGB", {"restart_marker_rows": 1}),
        ("the libjpeg library", "JPEG", "L", {}),
        ("the libheif library", "HEIF", "RGB", {}),
    ):
        picture.convert(mode).save(file := io.BytesIO(), kind, **settings)
        yield replace(Encoder.of("library", name, described(file.getvalue())[1]), tables=())
    earlier = Layout("heic mif1", "ftyp meta mdat hdlr pitm iloc iinf iprp", "")
    yield Encoder("library", "the libheif library", earlier)  # as its older releases write


def _program(data: bytes) -> Iterator[Encoder]:
    claims, signature = described(data)
    if not signature or not signature.layout.is_unlike_a_camera:
        return
    if named := editor_named(claims, EDITORS):
        name = max((word for word in EDITORS if word.lower() in named.lower()), key=len)
        yield Encoder.of("editor", name, signature)
    elif claims.maker == "apple" and signature.layout.coding.startswith("SOF0"):
        yield replace(Encoder.of("library", _APPLE, signature), tables=())


def build(corpus: Path, with_aside: bool) -> Encoders:
    names = Encoders(editors=EDITORS)
    cameras, assorted, messengers = (
        photos[with_aside | ~photos.aside]
        for photos in (listed(corpus, name) for name in ("cameras", "assorted", "messengers"))
    )
    found = list(_libraries())
    for path in (*cameras.path, *assorted.path[assorted.label == "mixed"]):
        with suppress(PhotoError):
            encoder = camera_encoder(path.read_bytes(), names)
            # The assorted files are of unknown origin, so only the plainly untouched ones count.
            is_plain = encoder.thumbnail and encoder.layout.entropy != "fitted"
            if not encoder.layout.is_unlike_a_camera and (is_plain or "cameras" in path.parts):
                found.append(encoder)
    for path in assorted.path:
        with suppress(PhotoError):
            found += _program(path.read_bytes())
    seen = Counter(
        Encoder.of("messenger", label, described(path.read_bytes())[1])
        for path, label in zip(messengers.path, messengers.label, strict=True)
    )
    return Encoders(pooled([*found, *(each for each in seen if seen[each] > 2)]), EDITORS)


if __name__ == "__main__":
    table = build(Path(sys.argv[1]), with_aside=True)
    SHIPPED.write_bytes(table.json())
    makers = {each.maker for each in table.cameras()}
    print(f"{len({each.name for each in table.cameras()})} cameras of {len(makers)} makers")
