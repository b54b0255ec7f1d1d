"""Recognise the files for which the first release took wrong pixels without an error."""

import io
import warnings

import numpy as np
from PIL import Image

from forensics.errors import PhotoError
from forensics.photos.decode import decode, pillow_pixels
from forensics.photos.formats import jpeg, tiff
from forensics.photos.formats.jpeg_damage import is_faultless, whole_frame
from forensics.photos.header import open_image

FORMATS = ("JPEG", "MPO", "TIFF")


def was_misread(data: bytes) -> bool:
    """A JPEG whose damage lay behind a harmless warning, or a TIFF that Pillow garbles."""
    try:
        with open_image(io.BytesIO(data), "") as image:
            if data.startswith(jpeg.MAGIC) and not is_faultless(data):
                whole_frame(data)
            if not isinstance(image, tiff.Samples):
                return False
            with warnings.catch_warnings(action="ignore"):
                by_pillow = pillow_pixels(Image.open(io.BytesIO(data), formats=["TIFF"]))
            return not np.array_equal(by_pillow, decode(data))
    except PhotoError:
        return True
