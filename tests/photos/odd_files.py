"""Files as cameras, scanners and careless programs write them."""

import io
import struct
import zlib

import numpy as np
import tifffile
from PIL import Image

from forensics.photos.preview import encoded
from tests.building import noise

PIXELS = noise() + noise(1) // 8
END = b"\xff\xd9"


def exif(**tags):
    from PIL.ExifTags import Base

    made = Image.Exif()
    made.update({Base[name]: value for name, value in tags.items()})
    return made


def saved(kind, pixels=PIXELS, **settings):
    return encoded(Image.fromarray(pixels), kind, **settings)


def tiff(samples, **settings):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **settings)
    return file.getvalue()


def planar_tiff(pixels=PIXELS):
    planes = np.moveaxis(pixels, 2, 0).astype(np.uint16) * 257
    return tiff(planes, photometric="rgb", planarconfig="separate")


def chunk(kind, body, checksum=None):
    checksum = zlib.crc32(kind + body) if checksum is None else checksum
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", checksum)


def with_chunk(png, extra, *, late=False):
    at = len(png) - 12 if late else 33
    return png[:at] + extra + png[at:]


def stray_bytes(jpeg):
    return jpeg.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1)


def zeroed_scan_fields(jpeg):
    return jpeg.replace(b"\x03\x11\x00\x3f\x00", b"\x03\x11\0\0\0", 1)


def unknown_jfif_version(jpeg):
    return jpeg.replace(b"JFIF\0\1", b"JFIF\0\7", 1)


def padded_interval(jpeg):
    return jpeg.replace(b"\xff\xd0", bytes(20) + b"\xff\xd0", 1)


def padded_scan(jpeg):
    at = jpeg.index(b"\xff\xc4", jpeg.index(b"\xff\xda"))
    return jpeg[:at] + bytes(20) + jpeg[at:]


def cut(jpeg, share=0.6):
    return jpeg[: int(len(jpeg) * share)] + END
