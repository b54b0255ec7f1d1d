"""What `wavelet`, `lbp` and `rlrn` must all do."""

import platform
import runpy
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from forensics.errors import UsageError
from forensics.features import rlrn, wavelet
from forensics.features.catalogue import extract, feature_set
from forensics.kernels import pyramid
from tests.features.patterns import PATTERNS, TOLERANCES, pattern
from tests.features.plain import TWINS

SHARED = Path(__file__).parents[3] / "shared"
BASELINE = SHARED / "baseline" / "plain_features.py"
each_set = pytest.mark.parametrize("name", TWINS)
sides = st.integers(64, 170)


def assert_matches_twin(name, pixels, **parameters):
    spec = name + "".join(f"@{key}={value}" for key, value in parameters.items())
    expected = TWINS[name](pixels, **parameters)
    assert expected.size == feature_set(name).size
    np.testing.assert_allclose(extract(pixels, spec), expected, **TOLERANCES[name])


@each_set
@pytest.mark.parametrize("kind", PATTERNS)
def test_hard_patterns_match_the_twin(name, kind):
    assert_matches_twin(name, pattern(kind, 64, 64))
    assert_matches_twin(name, pattern(kind, 97, 131))


@each_set
@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(kind=st.sampled_from(list(PATTERNS)), height=sides, width=sides, seed=st.integers(0, 999))
def test_any_size_matches_the_twin(name, kind, height, width, seed):
    assert_matches_twin(name, pattern(kind, height, width, seed))


@each_set
@pytest.mark.parametrize(("height", "width"), [(64, 2111), (8300, 67), (740, 731)])
def test_long_photos_and_those_of_several_strips_match_the_twin(name, height, width):
    assert_matches_twin(name, pattern("clipped", height, width))


@pytest.mark.parametrize("name", ["wavelet", "lbp"])
@pytest.mark.parametrize("filters", ["db2", "sym5", "bior4.4", "coif12"])
def test_the_wavelet_is_a_parameter(name, filters):
    assert_matches_twin(name, pattern("scene", 67, 150), wavelet=filters)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="scikit-image rounds differently here")
def test_ties_in_a_smooth_sky_fall_as_they_do_in_scikit_image():
    y, x, _ = np.indices((603, 401, 3))
    assert_matches_twin("lbp", (100 + x / 17 + y / 23).astype(np.uint8))


@pytest.mark.parametrize("threshold", [0, 1.3, 40.7])
def test_the_noise_threshold_is_a_parameter(threshold):
    assert_matches_twin("lbp", pattern("scene", 90, 75), threshold=threshold)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("wavelet@wavelet=db99", "Unknown wavelet 'db99'"),
        ("lbp@wavelet=morl", "Unknown wavelet 'morl'"),
        ("lbp@threshold=-1", "0 or more"),
        ("lbp@threshold=nan", "0 or more"),
    ],
)
def test_a_bad_parameter_is_named(spec, reason):
    with pytest.raises(UsageError, match=reason):
        extract(pattern("black", 64, 64), spec)


@each_set
def test_bytes_do_not_depend_on_alignment(name):
    pixels = pattern("scene", 101, 133)
    results = set()
    for offset in (0, 1, 7, 16, 33):
        moved = np.empty(pixels.size + offset, np.uint8)[offset:].reshape(pixels.shape)
        moved[:] = pixels
        results.add(extract(moved, name).tobytes())
    assert len(results) == 1


@pytest.mark.parametrize("name", ["wavelet", "lbp"])
def test_bytes_do_not_depend_on_what_memory_held(name, monkeypatch):
    pixels = pattern("scene", 101, 133)
    expected = extract(pixels, name)
    poisoned = lambda shapes: [np.full(shape, np.nan, np.float32) for shape in shapes]  # noqa: E731
    monkeypatch.setattr(pyramid, "_aligned_arrays", poisoned)
    np.testing.assert_array_equal(extract(pixels, name), expected)


@pytest.mark.parametrize("name", ["wavelet", "lbp"])
@pytest.mark.parametrize("filters", ["haar", "db2", "bior3.5", "db8"])
@pytest.mark.parametrize("strip_rows", [1, 37, 200])
def test_holding_only_strips_changes_nothing(name, filters, strip_rows, monkeypatch):
    pixels, spec = pattern("noise", 1503, 70), f"{name}@wavelet={filters}"
    whole = extract(pixels, spec)
    monkeypatch.setattr(pyramid, "_STRIP_PIXELS", strip_rows * 70)
    monkeypatch.setattr(wavelet, "_KEEP_PIXELS", 0)
    np.testing.assert_allclose(extract(pixels, spec), whole, rtol=1e-4, atol=1e-5)


@each_set
def test_a_48_megapixel_photo_needs_less_memory_than_one_of_its_planes(name):
    pixels = np.zeros((6000, 8000, 3), np.uint8)
    extract(pixels[:64, :64], name)  # compiling is not counted
    tracemalloc.start()
    try:
        extract(pixels, name)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < pixels.nbytes / 3


def test_each_part_of_rlrn_is_its_channel():
    pixels = pattern("posterised", 70, 80)
    np.testing.assert_array_equal(
        extract(pixels, "rlrn:G"), extract(pixels[..., [1] * 3], "rlrn:grey")
    )
    whole = np.concatenate([extract(pixels, f"rlrn:{channel}") for channel in rlrn.CHANNELS])
    np.testing.assert_array_equal(whole, extract(pixels, "rlrn"))


@pytest.mark.parametrize("length", [1, 2, 25, 26])
def test_a_run_counts_at_its_own_length_up_to_25(length):
    pixels = np.zeros((64, 100, 3), np.uint8)
    pixels[5, 40 : 41 + length] = np.arange(1, length + 2)[:, None] * 3 + 100
    expected = np.zeros(26)
    expected[length - 1] += length
    expected[0] += 2  # the steps onto the ramp and off it
    np.testing.assert_allclose(extract(pixels, "rlrn:R")[:25] * 6400, expected[:25], rtol=1e-6)


@each_set
@pytest.mark.skipif(not BASELINE.exists(), reason="the reference implementation is not here")
@pytest.mark.filterwarnings("ignore:Level value")
def test_the_reference_implementation_agrees(name):
    reference = runpy.run_path(str(BASELINE))[f"{name}_features"]
    photos = [pattern(kind, 75, 64) for kind in ("scene", "clipped", "white")]
    for path in sorted((SHARED / "data" / "casia1").glob("*/*.jpg"))[::600]:
        with Image.open(path) as photo:
            photos.append(np.array(photo.convert("RGB")))
    for pixels in photos:
        expected = reference(pixels)
        np.testing.assert_allclose(extract(pixels, name), expected, **TOLERANCES[name])
        np.testing.assert_allclose(TWINS[name](pixels), expected, rtol=1e-6, atol=1e-9)
