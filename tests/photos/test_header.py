import hashlib
import io
import time

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from forensics.photos.content import content_hash
from forensics.photos.decode import decode
from forensics.photos.header import read_header
from forensics.photos.orientation import on_stored_grid, shown_upright
from forensics.photos.variants import expand, make_variants
from tests.building import noise
from tests.photos.odd_files import PIXELS, chunk, exif, saved, tiff, with_chunk


def header(data):
    return read_header(io.BytesIO(data), "")


@pytest.mark.parametrize(
    ("make", "model", "camera"),
    [
        ("SONY", "MAVICA\0k2x9q", "SONY MAVICA"),
        ("Phase One", "P 45+", "Phase One P 45+"),
        ("Eastman Kodak Company", "DC210 Zoom", "Eastman Kodak DC210 Zoom"),
        ("EASTMAN KODAK COMPANY", "KODAK DX4330", "KODAK DX4330"),
        ("NIKON CORPORATION", "NIKON D70", "NIKON D70"),
        ("OLYMPUS IMAGING CORP.  ", "E-M5", "OLYMPUS E-M5"),
        ("CASIO COMPUTER CO.,LTD.", "EX-Z3", "CASIO EX-Z3"),
        ("", "X100", "X100"),
        ("Canon", "", ""),
    ],
)
def test_a_camera_is_named_by_its_maker_and_model(make, model, camera):
    assert header(saved("JPEG", exif=exif(Make=make, Model=model))).camera == camera


def test_exif_after_the_pixels_of_a_png_is_read():
    late = chunk(b"eXIf", exif(Model="Canon EOS 6D", Orientation=6).tobytes()[6:])
    found = header(with_chunk(saved("PNG"), late, late=True))
    assert (found.camera, found.orientation) == ("Canon EOS 6D", 6)


def test_a_deep_tiff_gives_its_exif():
    tags = [(272, "s", 0, "IQ180"), (274, "H", 1, 8), (306, "s", 0, "2020:01:02 03:04:05")]
    found = header(tiff(np.float16(PIXELS / 255), photometric="rgb", extratags=tags))
    assert (found.camera, found.orientation, found.day) == ("IQ180", 8, "2020:01:02")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("turn", [1, 3, 6])
def test_size_and_orientation_describe_the_decoded_grid(kind, turn):
    data = saved(kind, exif=exif(Orientation=turn).tobytes())
    found, pixels = header(data), decode(data)
    assert pixels.shape[:2] == (found.height, found.width)
    assert found.orientation == (1 if kind == "HEIF" else turn)
    assert shown_upright(pixels, found.orientation).shape == shown_upright(PIXELS, turn).shape


@pytest.mark.parametrize("turn", range(10))
def test_arrays_are_turned_as_pillow_shows_them(turn):
    data = saved("PNG", exif=exif(Orientation=turn))
    found = header(data).orientation
    shown = shown_upright(PIXELS, found)
    assert np.array_equal(shown, ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    assert np.array_equal(on_stored_grid(shown, found), PIXELS)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("JPEG", {"comment": "hello"}),
        ("JPEG", {"progressive": True}),
        ("PNG", {}),
        ("TIFF", {}),
        ("WEBP", {}),
        ("AVIF", {}),
        ("HEIF", {}),
        ("HEIF", {"tile_size": 64}),
    ],
)
def test_content_ignores_metadata_and_follows_the_picture(kind, settings):
    plain = saved(kind, **settings | {"comment": ""})
    described = settings | {"exif": exif(Model="X"), "xmp": b"<x/>", "thumbnails": [32]}
    copies = [plain, saved(kind, **described), plain + b"a trailer"]
    assert len(set(copies)) == 3
    assert len({header(copy).content for copy in copies}) == 1
    changed = PIXELS.copy()
    changed[-8:, -8:] = 255
    assert header(saved(kind, changed, **settings)).content != header(plain).content


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_the_same_samples_in_another_shape_or_palette_are_another_picture(kind):
    flat = np.zeros((80, 96), np.uint8)
    files = [saved(kind, flat), saved(kind, flat.T)]
    for colour in (b"abc", b"xyz"):
        picture, file = Image.fromarray(flat), io.BytesIO()
        picture.putpalette(colour)
        picture.save(file, kind)
        files.append(file.getvalue())
    assert len({header(data).content for data in files}) == 4


def test_other_formats_have_their_file_hash_as_content():
    data = saved("BMP")
    assert header(data).content == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize(
    ("kind", "unit"),
    [
        ("JPEG", b"\xff"),
        ("JPEG", b"\xff\xfe\0\0"),
        ("PNG", b"\0"),
        ("WEBP", b"\0"),
        ("HEIF", b"\0\0\0\x08"),
    ],
)
def test_a_file_of_empty_parts_is_read_in_linear_time(kind, unit):
    started = time.process_time()
    content_hash(unit * (400_000 // len(unit)), kind)
    assert time.process_time() - started < 2


def test_each_subsampling_has_its_own_tables_and_is_resaved_like_an_encoder():
    pixels, names = cv2.GaussianBlur(noise(shape=(96, 128)), (0, 0), 0.8), []
    saves = [
        cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, f])[1].tobytes()
        for f in (0x111111, 0x211111, 0x221111, 0x411111, 0x121111)
    ]
    names = [header(data).tables for data in saves]
    assert [name.partition("x")[0] for name in names] == [f"tables{n}" for n in (0, 1, 2, 41, 12)]
    for data, (*_, resaved) in zip(saves, make_variants(pixels, expand(names)), strict=True):
        errors = [np.abs(resaved.astype(int) - decode(other)).mean() for other in saves]
        assert errors[saves.index(data)] == min(errors) < 1.5
