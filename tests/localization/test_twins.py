import numpy as np
import pytest
from skimage import data

from forensics.kernels.opencv import cv2
from forensics.localization import twins
from forensics.photos.edits.lettering import page

SURE = 1500


def copied(photo, degrees, scale, mirrored=False, radius=45):
    turn = cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2] * (-1 if mirrored else 1, 1)
    affine = np.column_stack([turn, (90, 320) - turn @ (520, 90)])
    moved = cv2.warpAffine(photo, affine, photo.shape[1::-1], flags=cv2.INTER_CUBIC)
    y, x = np.indices(photo.shape[:2])
    mask = np.hypot(y - 320, x - 90) < radius
    return np.where(mask[..., None], moved, photo), mask


@pytest.mark.parametrize(
    ("degrees", "scale", "mirrored", "manner"),
    [(0, 1, False, "plain"), (70, 1, False, "turned"), (0, 1.6, False, "scaled"),
     (25, 0.8, True, "mirrored, turned, scaled")],
)  # fmt: skip
def test_a_copy_is_found_at_any_turn_and_scale(save, overlap, degrees, scale, mirrored, manner):
    forged, mask = copied(data.coffee(), degrees, scale, mirrored)
    found = twins.examine(save(forged, 92))
    assert found.strength > SURE and f"a {manner} copy" in found.claim
    assert max(overlap(end, mask) for end in (found.region, found.twin)) > 0.6


def test_a_small_copy_of_bare_noise_is_found_in_a_large_photo(save, overlap):
    rng = np.random.default_rng(0)
    sky = 140 + cv2.GaussianBlur(rng.normal(0, 8, (1500, 2000, 3)), (0, 0), 1)
    sky[1101:1181, 1503:1583] = sky[200:280, 300:380]
    mask = np.zeros(sky.shape[:2], bool)
    mask[1101:1181, 1503:1583] = True
    found = twins.examine(save(sky.astype(np.uint8), 90))
    assert found.strength > SURE
    assert max(overlap(end, mask) for end in (found.region, found.twin)) > 0.6


def test_like_things_and_empty_pictures_are_no_copies(save):
    coins = np.dstack([data.coins()] * 3)
    scan = save(page((500, 400), np.random.default_rng(2)), 90)
    for pixels in (coins, data.coffee(), data.rocket(), scan, np.zeros((64, 64, 3), np.uint8)):
        assert twins.examine(pixels).strength < SURE / 3
