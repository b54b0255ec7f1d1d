"""A hash of a photo's coded picture, which copies that differ only in metadata share."""

import hashlib
from contextlib import suppress

from forensics.photos.formats import heif, jpeg, png, tiff, webp

_PARTS = {
    "JPEG": jpeg.picture_parts,
    "MPO": jpeg.picture_parts,
    "PNG": png.picture_parts,
    "TIFF": tiff.picture_parts,
    "WEBP": webp.picture_parts,
    "HEIF": heif.picture_parts,
    "AVIF": heif.picture_parts,
}


def content_hash(data: bytes, kind: str) -> str:
    """Hex SHA-256 for a file of Pillow's format `kind`; the whole file's if its layout is odd."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        digest, size = hashlib.sha256(), 0
        for part in _PARTS[kind](data):
            size += len(part)
            # Parts that overlap could take any time to hash.
            if size > 2 * len(data) + 1000:
                raise ValueError("the parts overlap")
            digest.update(part)
        if size:
            return digest.hexdigest()
    return hashlib.sha256(data).hexdigest()
