import cv2
import numpy as np
import pytest
from PIL import Image

from forensics.errors import PhotoError
from forensics.photos.masks import read_mask
from forensics.photos.orientation import shown_upright
from tests.photos.odd_files import exif

TRUTH = np.zeros((64, 96), bool)
TRUTH[16:32, 16:64] = True
IDS = TRUTH * np.where(np.arange(96) < 40, 1, 2).astype(np.uint8)
WHITE = np.uint8(TRUTH) * 255


@pytest.fixture
def read(tmp_path):
    def read(picture, name="mask.png", shape=TRUTH.shape, orientation=1, **settings):
        picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
        picture.save(tmp_path / name, **settings)
        return read_mask(str(tmp_path / name), shape, orientation)

    return read


def palette(*colours):
    picture = Image.fromarray(IDS)
    picture.putpalette(np.uint8(colours).tobytes())
    return picture


@pytest.mark.parametrize("name", ["mask.png", "mask.tif"])
@pytest.mark.parametrize(
    "picture",
    [
        TRUTH,
        WHITE,
        np.uint8(TRUTH),
        IDS,
        IDS * 100,
        np.uint16(WHITE),
        np.uint16(IDS) * 1000,
        np.uint16(WHITE) * 257,
        np.dstack([WHITE, 0 * WHITE, 0 * WHITE]),
        np.dstack([0 * WHITE] * 3 + [WHITE]),
        np.dstack([0 * WHITE + 255, WHITE]),
        palette((0, 0, 0), (128, 0, 0), (0, 64, 0)),
        palette((0, 0, 0), (0, 0, 0), (0, 0, 0)),
    ],
)
def test_a_mask_as_data_sets_save_it_gives_the_forged_pixels(read, picture, name):
    assert np.array_equal(read(picture, name), TRUTH)


@pytest.mark.parametrize("name", ["mask.png", "mask.tif"])
def test_a_deep_colour_mask_keeps_its_low_byte(tmp_path, name):
    cv2.imwrite(str(tmp_path / name), np.dstack([np.uint16(WHITE)] * 3))
    assert np.array_equal(read_mask(str(tmp_path / name), TRUTH.shape, 1), TRUTH)


def test_fractions_compression_and_soft_edges_are_cut_at_half(read):
    assert np.array_equal(read(np.float32(TRUTH), "mask.tif"), TRUTH)
    for level in (255, 100):
        assert np.array_equal(
            read(np.uint8(np.roll(TRUTH, 3)) * level, "mask.jpg"), np.roll(TRUTH, 3)
        )
    soft = cv2.GaussianBlur(WHITE, (0, 0), 2)
    assert np.array_equal(read(soft), soft > 127)


@pytest.mark.parametrize(
    ("picture", "name", "cause"),
    [
        (0 * WHITE, "mask.png", "is empty"),
        (0 * WHITE + 255, "mask.png", "covers everything"),
        (WHITE[1:], "mask.png", "the mask is 96×63 px and the photo 96×64 px"),
        (np.uint8(TRUTH), "mask.jpg", "too faint"),
        (np.uint8(np.dstack([~TRUTH, TRUTH, 0 * TRUTH]) * 200), "mask.jpg", "several colours"),
    ],
)
def test_an_unusable_mask_names_the_cause(read, picture, name, cause):
    with pytest.raises(PhotoError, match=cause):
        read(picture, name)


def test_a_missing_mask_says_so(tmp_path):
    for path, cause in (("", "no mask is given"), (str(tmp_path / "gone.png"), "does not exist")):
        with pytest.raises(PhotoError, match=cause):
            read_mask(path, TRUTH.shape, 1)


@pytest.mark.parametrize("turn", [5, 6, 7, 8])
def test_the_shape_tells_an_upright_mask_from_a_stored_one(read, turn):
    for mask in (WHITE, shown_upright(WHITE, turn)):
        assert np.array_equal(read(mask, orientation=turn), TRUTH)


@pytest.mark.parametrize("name", ["mask.png", "mask.tif"])
@pytest.mark.parametrize(("turn", "width"), [(2, 96), (3, 96), (4, 96), (6, 64)])
def test_where_the_shape_cannot_tell_the_mask_needs_its_own_orientation(read, turn, width, name):
    mask, photo = WHITE[:, :width], {"shape": (64, width), "orientation": turn}
    with pytest.raises(PhotoError, match="with the same EXIF orientation"):
        read(shown_upright(mask, turn), name, **photo)
    for levels in (mask, np.uint16(mask)):
        assert np.array_equal(read(levels, name, exif=exif(Orientation=turn), **photo), mask > 0)
