"""Which files are photos."""

import re

PHOTO_SUFFIXES = frozenset(
    "jpg jpeg jpe jfif mpo png tif tiff bmp webp heic heif hif avif gif ppm pgm jp2".split()
)
RAW_SUFFIXES = frozenset(
    "3fr arw cr2 cr3 crw dng erf iiq kdc mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f".split()  # noqa: E501
)
SNIFFED_BYTES = 32
RAW_MAGIC = re.compile(
    rb"II\*\0....CR|....ftypcrx |FUJIFILMCCD|IIR[OS]|MMOR|IIU\0|FOVb|\0MRM|II.{4}HEAPCCDR",
    re.DOTALL,
)
PHOTO_MAGIC = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|BM.{4}\0{4}|RIFF....WEBP|GIF8[79]a"
    rb"|....ftyp(hei[cxms]|hev[cx]|mif1|avi[fs])|" + RAW_MAGIC.pattern,
    re.DOTALL,
)
_SIDECAR_SUFFIXES = frozenset(("xmp", "aae", "thm", "pp3", "dop", "on1"))
_CLUTTER = frozenset(
    (".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".picasa.ini", "__macosx", "@eadir")
)


def suffix_of(name: str) -> str:
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""


def is_clutter(name: str) -> bool:
    """Whether an operating system or a photo editor left this beside the photos."""
    if name.lower() in _CLUTTER or name.startswith(("._", ".forensics")):
        return True
    suffix = suffix_of(name)
    describes_a_photo = suffix == "json" and not PHOTO_SUFFIXES.isdisjoint(name.lower().split("."))
    return describes_a_photo or suffix in _SIDECAR_SUFFIXES
