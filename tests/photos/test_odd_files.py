import io
import zlib
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from forensics.errors import PhotoError
from forensics.photos.decode import decode
from forensics.photos.header import read_header
from tests.photos import odd_files as odd
from tests.photos.odd_files import END, PIXELS, chunk, saved, tiff, with_chunk

GREY = PIXELS[..., 0]
DEEP = PIXELS.astype(np.uint16) * 257
JPEGS = {
    "baseline": saved("JPEG"),
    "restarts": saved("JPEG", restart_marker_rows=1),
    "progressive": saved("JPEG", progressive=True),
}
HARMLESS = [
    ("baseline", odd.stray_bytes),
    ("baseline", odd.zeroed_scan_fields),
    ("baseline", odd.unknown_jfif_version),
    ("restarts", odd.padded_interval),
    ("progressive", odd.padded_scan),
]
TRAILERS = [
    b"",
    b"\0\0\1\nImage_UTC_Data" + bytes(40) + b"SEFT",
    np.random.default_rng(0).bytes(9000),
]


@pytest.mark.parametrize(("kind", "oddity"), HARMLESS)
def test_a_harmless_warning_changes_no_pixel_and_hides_no_truncation(kind, oddity):
    data = oddity(JPEGS[kind])
    assert data != JPEGS[kind]
    assert np.array_equal(decode(data), decode(JPEGS[kind]))
    for share in (0.5, 0.7, 0.9, 0.99):
        with pytest.raises(PhotoError, match="truncated"):
            decode(odd.cut(data, share))


@pytest.mark.parametrize("lost", [(b"\xff\xd2", END), (b"\xff\xd1", b"\xff\xd2")])
def test_whole_restart_intervals_cannot_go_missing_behind_a_warning(lost):
    data = odd.padded_interval(JPEGS["restarts"])
    with pytest.raises(PhotoError, match="truncated"):
        decode(data[: data.index(lost[0])] + data[data.index(lost[1]) :])


@pytest.mark.parametrize("kind", JPEGS)
@pytest.mark.parametrize("trailer", TRAILERS, ids=["nothing", "text", "video"])
def test_a_whole_jpeg_needs_no_end_marker(kind, trailer):
    assert np.array_equal(decode(JPEGS[kind][:-2] + trailer), decode(JPEGS[kind]))


@pytest.mark.parametrize("kind", JPEGS)
@pytest.mark.parametrize("rest", [b"", bytes(20_000)], ids=["nothing", "zeros"])
def test_an_unfinished_copy_is_truncated(kind, rest):
    data = JPEGS[kind]
    for end in (len(data) // 2, len(data) - 40, data.rindex(b"\xff\xda")):
        with pytest.raises(PhotoError, match="damaged"):
            decode(data[:end] + rest)


@pytest.mark.parametrize("segment", [b"\xe2ICC_PROFILE\0", b"\xe0JFIF\0", b"\xeeAdobe"])
def test_jpeg_metadata_costs_neither_pixels_nor_exif(segment):
    whole = saved("JPEG", exif=odd.exif(Model="X"))
    head = b"\xff" + segment[:1] + (len(segment) + 1).to_bytes(2)
    data = whole[:2] + head + segment[1:] + whole[2:]
    assert np.array_equal(decode(data), decode(whole))
    assert read_header(io.BytesIO(data), "").camera == "X"
    with pytest.raises(PhotoError, match="truncated"):
        decode(odd.cut(data))


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    "extra",
    [
        chunk(b"iCCP", b"big\0\0" + zlib.compress(bytes(3_000_000))),
        chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * 3_000_000)),
        chunk(b"iCCP", b"bad\0\0" + zlib.compress(b"profile"), checksum=1),
        chunk(b"pHYs", b"\1"),
    ],
    ids=["large profile", "large XMP", "wrong checksum", "short chunk"],
)
def test_png_metadata_costs_neither_pixels_nor_exif(extra, late):
    data = with_chunk(saved("PNG", exif=odd.exif(Model="X")), extra, late=late)
    assert np.array_equal(decode(data), PIXELS)
    assert read_header(io.BytesIO(data), "").camera == "X"


RGB = {"photometric": "rgb"}
PLANES = RGB | {"planarconfig": "separate"}
NEGATIVE = {"photometric": "miniswhite"}


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize(
    "layout", [{}, {"compression": "lzw"}, {"bigtiff": True, "tile": (32, 32)}]
)
@pytest.mark.parametrize(
    ("samples", "tags", "expected"),
    [
        (PIXELS, RGB, PIXELS),
        (DEEP, RGB, PIXELS),
        (np.dstack([DEEP, DEEP[..., 0]]), RGB | {"extrasamples": [2]}, PIXELS),
        (np.moveaxis(PIXELS, 2, 0), PLANES, PIXELS),
        (np.moveaxis(DEEP, 2, 0), PLANES, PIXELS),
        (np.float16(PIXELS / 255), RGB, PIXELS),
        (np.float32(PIXELS / 255), RGB, PIXELS),
        (255 - GREY, NEGATIVE, GREY),
        (65535 - DEEP[..., 0], NEGATIVE, GREY),
        (np.float32(1 - GREY / 255), NEGATIVE, GREY),
    ],
)
def test_every_tiff_layout_gives_the_same_pixels(samples, tags, expected, layout, order):
    pixels = decode(tiff(samples, byteorder=order, **tags, **layout))
    assert pixels.shape == PIXELS.shape
    assert (pixels == np.atleast_3d(expected)).all()


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_a_tiff_of_any_depth_keeps_its_high_bits(bits):
    data = tiff(GREY.astype(np.uint16) << bits - 8, bitspersample=bits)
    assert np.array_equal(decode(data)[..., 0], GREY)


def test_a_twelve_bit_jpeg_in_a_tiff_is_not_black():
    data = tiff(GREY.astype(np.uint16) << 4, bitspersample=12, compression="jpeg")
    assert np.abs(decode(data)[..., 0] - GREY.astype(int)).mean() < 3


def test_a_deep_tiff_that_is_cut_or_out_of_scale_is_refused():
    with pytest.raises(PhotoError, match="truncated"):
        decode(odd.planar_tiff()[:-100])
    with pytest.raises(PhotoError, match="scale is unknown"):
        decode(tiff(np.float32(PIXELS), **RGB))


def _sampled(factor):
    return cv2.imencode(".jpg", PIXELS, [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, factor])[1].tobytes()


@pytest.mark.parametrize("factor", [0x411111, 0x121111])
def test_rare_subsamplings_decode_as_pillow_does(factor):
    data = _sampled(factor)
    assert np.array_equal(decode(odd.stray_bytes(data)), Image.open(io.BytesIO(data)))


SOUND = [
    *JPEGS.values(),
    odd.padded_interval(JPEGS["restarts"]),
    odd.planar_tiff(),
    tiff(DEEP, compression="lzw", **RGB),
    *(saved(kind, exif=odd.exif(Model="X")) for kind in ("PNG", "TIFF", "WEBP", "AVIF", "HEIF")),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("data", SOUND, ids=range(len(SOUND)))
@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(4, 700), st.integers(0, 255)), max_size=4),
    st.none() | st.integers(1, 3000),
)
def test_damage_gives_a_photo_error_or_a_picture(data, edits, length):
    damaged = bytearray(data)
    for at, value in edits:
        damaged[at] = value
    damaged = bytes(damaged[:length])
    with suppress(PhotoError):
        header = read_header(io.BytesIO(damaged), "")
        assert len(header.content) == 64
        if header.width * header.height < 1_000_000:
            assert decode(damaged).ndim == 3


@pytest.mark.parametrize(("kind", "oddity"), HARMLESS)
@given(st.floats(0.3, 1))
def test_a_cut_anywhere_in_a_scan_is_noticed(kind, oddity, share):
    data = oddity(JPEGS[kind])
    with suppress(PhotoError):
        pixels = decode(data[: int(len(data) * share)])
        assert np.array_equal(pixels, decode(data))
