import numpy as np
import pytest
from scipy.fft import dctn

from forensics.features import extract, feature_set, residuals
from forensics.sample.cameras import decode, encode

FINEST_COLOUR_PEAK = -2


def grain(height, width, seed=0):
    return np.random.default_rng(seed).normal(128, 20, (height, width, 3)).clip(0, 255).astype("u1")


def plain_cell_detail(pixels):
    red, green, blue = np.moveaxis(pixels.astype(float), 2, 0)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    rings = np.add.outer(range(8), range(8))
    edges = (*residuals.RING_STARTS, 15)
    blocks = np.zeros((len(luma) // 8, luma.shape[1] // 8, 2, len(edges) - 1))
    for kind, plane in ((0, luma), (1, 0.713 * (red - luma)), (1, 0.564 * (blue - luma))):
        for y, x, ring in np.ndindex(*blocks.shape[:2], blocks.shape[3]):
            sizes = abs(dctn(plane[8 * y : 8 * y + 8, 8 * x : 8 * x + 8], norm="ortho"))
            chosen = sizes[(edges[ring] <= rings) & (rings < edges[ring + 1])]
            blocks[y, x, kind, ring] += np.maximum(chosen - residuals.ROUNDING, 0).sum()
    by_cell = blocks.reshape(len(blocks) // 2, 2, blocks.shape[1] // 2, 2, -1)
    return np.log(residuals.FAINT + by_cell).mean(axis=(1, 3))


def test_cell_detail_matches_its_plain_twin():
    pixels = grain(48, 80)
    np.testing.assert_allclose(residuals.cell_detail(pixels), plain_cell_detail(pixels), atol=1e-3)


@pytest.mark.parametrize("name", ["cues", "residuals"])
@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((64, 64, 3), np.uint8),
        np.full((65, 79, 3), 255, np.uint8),
        grain(64, 64)[..., [0, 0, 0]],
        grain(64, 7001),
        grain(1030, 64),
    ],
    ids=["black", "white", "grey", "wide", "tall"],
)
def test_any_photo_gives_a_finite_vector(name, pixels):
    values = extract(pixels, name)
    assert values.shape == (feature_set(name).size,)
    assert np.isfinite(values).all()


def test_a_piece_pasted_after_a_save_stands_out_but_saving_again_does_not():
    host = decode(encode(grain(128, 192), quality=75))
    forged = host.copy()
    forged[35:75, 50:90] = grain(40, 40, seed=1)
    peaks = [
        extract(pixels, "residuals")[FINEST_COLOUR_PEAK]
        for pixels in (host, decode(encode(host, quality=90)), forged)
    ]
    assert peaks[2] > max(peaks[:2]) + 1


def test_residuals_hardly_depend_on_the_size_of_the_photo():
    small, large = (extract(grain(side, side), "residuals") for side in (256, 1280))
    np.testing.assert_allclose(small, large, atol=0.35)
