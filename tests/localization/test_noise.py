import numpy as np

from forensics.kernels.cooccurrence import BINS, SMALL_RESIDUAL, cell_cooccurrences
from forensics.localization import noise
from forensics.sample.cameras import CAMERAS
from forensics.sample.scenes import draw_scene


def test_the_same_scene_through_another_camera_stands_out(overlap):
    rng = np.random.default_rng(0)
    scene = draw_scene((512, 768), rng)
    mask = np.zeros((512, 768), bool)
    mask[120:420, 400:660] = True
    host = CAMERAS[0].expose(scene, rng)
    reading = noise.examine(np.where(mask[..., None], CAMERAS[2].expose(scene, rng), host))
    assert overlap(reading.region, mask) > 0.6
    assert reading.strength > 2 * noise.examine(host).strength


def plain_cooccurrences(cell):
    counts = np.zeros(BINS)
    for pixels in (cell, cell.swapaxes(0, 1)):
        red, green, blue = np.moveaxis(np.diff(pixels.astype(int), 3, axis=1), 2, 0)
        residuals = np.array([red, green, blue, red - blue])
        digits = np.sign(residuals) * (np.abs(residuals) > SMALL_RESIDUAL)
        for y, x in np.ndindex(digits.shape[1], digits.shape[2] - 3):
            counts[abs(digits[1, y, x : x + 4] @ (27, 9, 3, 1))] += 1
            counts[41 + abs(digits[3, y, x : x + 4] @ (27, 9, 3, 1))] += 1
            counts[82 + abs(digits[:3, y, x + 3] @ (9, 3, 1))] += 1
    return 3 * counts / counts.sum()


def test_cooccurrences_match_a_plain_count():
    pixels = np.random.default_rng(0).integers(100, 104, (37, 50, 3), np.uint8)
    shares = cell_cooccurrences(pixels, 16)
    assert shares.shape == (2, 3, BINS)
    np.testing.assert_allclose(shares[1, 2], plain_cooccurrences(pixels[16:32, 32:48]), atol=1e-6)
