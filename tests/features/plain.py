"""Slow, obvious twins of the three paper feature sets, on PyWavelets and scikit-image.

They are also what the kernels are timed against, so they are plain but not wasteful.
"""

import warnings

import numpy as np
import pywt
from skimage.feature import graycomatrix, graycoprops, local_binary_pattern


def decompose(plane, name):
    """The approximation, and the details of four levels, finest first."""
    with warnings.catch_warnings(action="ignore"):  # small photos are all boundary at level 4
        approximation, *details = pywt.wavedec2(plane.astype(np.float64), name, level=4)
    return approximation, details[::-1]


def four_moments(sample):
    deviation = sample - sample.mean()
    second = deviation * deviation
    spread = second.mean()
    if spread < 1e-6:
        return sample.mean(), 0, 0, 0
    third, fourth = np.mean(second * deviation), np.mean(second * second)
    return sample.mean(), spread, third / spread**1.5, fourth / spread**2


def log_errors(children, parents, orientation, shift):
    rows, columns = children[0].shape

    def parent(which):
        doubled = np.abs(parents[which]).repeat(2, axis=0).repeat(2, axis=1)
        return doubled[shift + 1 : shift + rows - 1, shift + 1 : shift + columns - 1]

    size = np.abs(children[orientation])
    cousin, cousins_parent = [(2, 2), (2, 2), (0, 1)][orientation]
    beside = size[1:-1, :-2], size[1:-1, 2:], size[:-2, 1:-1], size[2:, 1:-1]
    kin = np.abs(children[cousin][1:-1, 1:-1]), parent(orientation), parent(cousins_parent)
    known, actual = np.array([*beside, *kin]).reshape(7, -1), size[1:-1, 1:-1].ravel()
    fit, *_ = np.linalg.lstsq(known @ known.T, known @ actual)
    return np.log2((actual + 0.1) / (np.abs(fit @ known) + 0.1))


def haralick(values):
    grey = (values.round().clip(-16, 15) + 16).astype(np.uint8)
    pairs = graycomatrix(grey, [1], np.arange(4) * np.pi / 4, levels=32, symmetric=True)
    names = "energy", "entropy", "contrast", "homogeneity", "correlation"
    return [graycoprops(pairs, name).mean() for name in names]


def wavelet(pixels, wavelet="db8"):
    shift = pywt.Wavelet(wavelet).dec_len // 2 - 1
    vector = []
    for plane in np.moveaxis(pixels, 2, 0):
        _, details = decompose(plane, wavelet)
        for depth, orientation in np.ndindex(3, 3):
            band = details[depth][orientation]
            errors = log_errors(details[depth], details[depth + 1], orientation, shift)
            vector += [*four_moments(band), *four_moments(errors), *haralick(band / 4**depth)]
    return np.array(vector)


def noise(plane, threshold, wavelet):
    approximation, details = decompose(plane, wavelet)
    large = [[np.where(abs(band) < threshold, 0, band) for band in level] for level in details]
    denoised = pywt.waverec2([approximation, *large[::-1]], wavelet)
    return plane - denoised[: len(plane), : plane.shape[1]]


def lbp(pixels, threshold=5.1, wavelet="bior3.5"):
    counts = []
    for plane in np.moveaxis(pixels, 2, 0):
        sixteenths = (16 * noise(plane, threshold, wavelet)).round().astype(np.int32)
        classes = local_binary_pattern(sixteenths, P=8, R=1, method="uniform").astype(np.intp)
        counts.append(np.bincount(classes.ravel(), minlength=10))
    return np.ravel(counts) / pixels[..., 0].size


def run_numbers(values, down, right):
    """How many pixels lie in runs of each length from 1 to 25, in one direction."""
    # In a frame of -1, every line in that direction is a stretch of one flat sequence.
    framed = np.pad(values, 1, constant_values=-1)
    step = down * framed.shape[1] + right
    flat = np.pad(framed.ravel(), (0, -framed.size % step), constant_values=-1)
    sequence = flat.reshape(-1, step).T.ravel()
    ends = np.flatnonzero(sequence[1:] != sequence[:-1])
    lengths = np.diff(ends)[sequence[ends[1:]] != -1]
    return (np.bincount(lengths, minlength=26)[:26] * np.arange(26))[1:]


def rlrn(pixels):
    red, green, blue = np.moveaxis(pixels, 2, 0).astype(np.int32, order="C")
    luma = (19595 * red + 38470 * green + 7471 * blue + 32767) // 65536
    blueness = (32768 * blue - 11059 * red - 21709 * green + 32767) // 65536
    redness = (32768 * red - 27439 * green - 5329 * blue + 32767) // 65536
    vector = []
    for channel in red, green, blue, luma, blueness, redness:
        plane = channel.astype(np.int16)
        vector += [
            run_numbers(abs(np.diff(plane, axis=1)), 0, 1),
            run_numbers(abs(np.diff(plane, axis=0)), 1, 0),
            run_numbers(abs(plane[1:, 1:] - plane[:-1, :-1]), 1, 1),
            run_numbers(abs(plane[1:, :-1] - plane[:-1, 1:]), 1, -1),
        ]
    return np.ravel(vector) / red.size


TWINS = {"wavelet": wavelet, "lbp": lbp, "rlrn": rlrn}
