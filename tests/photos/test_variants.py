import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from forensics.errors import UsageError
from forensics.photos.decode import decode
from forensics.photos.header import read_header
from forensics.photos.preview import encoded
from forensics.photos.variants import ALTERATIONS, expand, make_variants
from tests.building import noise

PIXELS = noise(shape=(200, 300))
IMAGE = Image.fromarray(PIXELS)


def made(names, pixels=PIXELS):
    return {resolved: picture for _, resolved, picture in make_variants(pixels, expand(names))}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("original", PIXELS),
        ("crop100", PIXELS[50:150, 100:200]),
        ("crop256", PIXELS[:, 22:278]),
        ("rotate90", np.rot90(PIXELS)),
        ("fliph", PIXELS[:, ::-1]),
        ("gamma0.8", np.rint(255 * (PIXELS / 255) ** 0.8)),
        ("jpeg70", decode(encoded(IMAGE, "JPEG", quality=70))),
        ("resize0.5", IMAGE.resize((150, 100), Image.Resampling.BICUBIC)),
        ("crop100+flipv", PIXELS[50:150, 100:200][::-1]),
    ],
)
def test_a_variant_is_what_its_name_says(name, expected):
    assert np.array_equal(made([name])[name], expected)


@given(st.integers(128, 200), st.integers(128, 300))
def test_quadrants_cover_the_photo_once(height, width):
    whole, *quarters = made(["quadrants"], PIXELS[:height, :width]).values()
    assert np.array_equal(np.vstack([np.hstack(quarters[:2]), np.hstack(quarters[2:])]), whole)


def test_tiles_are_named_by_origin_and_the_name_fixes_the_pixels():
    tiles = made(["tiles128"])
    assert list(tiles) == ["tile128y0x0", "tile128y0x128"]
    assert np.array_equal(made(["tile128y0x128"])["tile128y0x128"], tiles["tile128y0x128"])


def test_a_files_tables_become_a_variant():
    saved = encoded(IMAGE, "JPEG", quality=63, subsampling=1)
    name = read_header(io.BytesIO(saved), "").tables
    assert np.array_equal(made([name])[name], decode(saved))


def test_a_picture_that_ends_up_too_small_is_dropped():
    assert made(["resize0.2", "tiles256"]) == {}


def test_spellings_share_one_name():
    assert expand(["Resize2", "original+resize2.00", "alterations"]) == tuple(
        dict.fromkeys(["resize2.0", *ALTERATIONS])
    )


@pytest.mark.parametrize("name", ["jpeg0", "jpeg101", "resize0", "crop8", "blur3", "jpeg70+"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(UsageError):
        expand([name])


def test_a_range_gives_each_photo_its_own_value_and_always_the_same():
    photos = np.random.default_rng(0).integers(0, 256, (6, 200, 200, 3), np.uint8)
    sides = [[len(next(make_variants(p, ["resize0.4to0.9"]))[2]) for p in photos] for _ in "ab"]
    assert sides[0] == sides[1]
    assert len(set(sides[0])) > 3
    assert all(80 <= side <= 180 for side in sides[0])
    ranged, fixed = (pixels for *_, pixels in make_variants(photos[0], ["jpeg80to80", "jpeg80"]))
    assert np.array_equal(ranged, fixed)


def test_fit_only_shrinks_and_middle_starts_on_a_block():
    photo = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8)
    small, same, middle = (p for *_, p in make_variants(photo, ["fit200", "fit900", "middle100"]))
    assert small.shape == (150, 200, 3)
    assert np.array_equal(same, photo)
    assert np.array_equal(middle, photo[64:164, 128:228])
