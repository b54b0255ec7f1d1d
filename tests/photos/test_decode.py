import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from forensics import read_photo
from forensics.errors import PhotoError
from forensics.photos.decode import decode, upright
from forensics.photos.header import read_header
from forensics.photos.preview import encoded
from tests.building import noise, write_noise

PIXELS = noise()


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "BMP", "WEBP", "PPM"])
@pytest.mark.parametrize("turn", [1, 3, 6, 7, 8])
def test_lossless_containers_give_the_stored_grid_whatever_the_orientation(kind, turn):
    exif = Image.Exif()
    exif[274] = turn
    data = encoded(Image.fromarray(PIXELS), kind, lossless=True, exif=exif)
    assert np.array_equal(decode(data), PIXELS)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_not_clipped(kind):
    grey = PIXELS[..., 0]
    data = encoded(Image.fromarray(grey.astype(np.uint16) * 257), kind)
    assert np.array_equal(decode(data), np.dstack([grey] * 3))


def test_alpha_leaves_the_colours_alone():
    data = encoded(Image.fromarray(np.dstack([PIXELS, PIXELS[..., 0]])), "PNG")
    assert np.array_equal(decode(data), PIXELS)


@pytest.mark.parametrize("name", ["a.png", "a.NEF", "a"])
def test_a_wrong_extension_works(tmp_path, name):
    path = write_noise(tmp_path / name, format="JPEG")
    assert np.array_equal(read_photo(path), np.asarray(Image.open(path)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("share", [0.05, 0.6, 0.97])
def test_a_truncated_photo_is_refused(kind, share):
    data = encoded(Image.fromarray(PIXELS), kind)
    with pytest.raises(PhotoError, match="damaged"):
        decode(data[: int(len(data) * share)])


def test_a_cut_jpeg_with_an_end_marker_is_not_analysed(tmp_path):
    data = encoded(Image.fromarray(PIXELS), "JPEG")
    cut = data[: len(data) // 2] + b"\xff\xd9"
    with pytest.raises(PhotoError, match="truncated"):
        decode(cut)
    (tmp_path / "cut.jpg").write_bytes(cut)
    with pytest.warns(match="missing part"):
        assert read_photo(tmp_path / "cut.jpg").shape == PIXELS.shape


def test_padding_in_a_jpeg_is_harmless():
    data = encoded(Image.fromarray(PIXELS), "JPEG")
    assert np.array_equal(decode(data[:-2] + bytes(20) + b"\xff\xd9"), decode(data))


@pytest.mark.parametrize(("name", "tags"), [("a.nef", {}), ("a.tif", {50706: b"\1\4\0\0"})])
def test_raw_is_never_judged_from_its_preview(name, tags):
    with pytest.raises(PhotoError, match="RAW"):
        decode(encoded(Image.fromarray(PIXELS), "TIFF", tiffinfo=tags), name)


@pytest.mark.parametrize("side", [16_000, 100_000])
def test_a_huge_photo_is_refused_from_its_header(side):
    data = encoded(Image.fromarray(PIXELS), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    forged = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    with pytest.raises(PhotoError, match="250 MP"):
        read_header(io.BytesIO(forged), "")


def test_display_follows_the_orientation():
    exif = Image.Exif()
    exif[274] = 6
    picture = Image.fromarray(PIXELS)
    turned = upright(picture, encoded(picture, "JPEG", exif=exif))
    assert np.array_equal(turned, np.rot90(PIXELS, -1))


@pytest.mark.filterwarnings("ignore:.*missing part")
def test_every_ordinary_format_agrees_with_pillow(shared):
    for path in (shared / "formats").iterdir():
        with Image.open(path) as image:
            deep = image.mode.startswith("I")
            expected = np.asarray(image)[..., None] / 257 if deep else image.convert("RGB")
            pixels = read_photo(path)
            assert pixels.shape == (image.height, image.width, 3)
            assert np.abs(pixels.astype(np.int16) - np.asarray(expected)).max() <= deep, path
