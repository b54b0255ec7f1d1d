import numba
import numpy as np

from forensics.kernels.bits import count_ones, pack_flags
from forensics.kernels.lanes import deinterleave, interleave, load, sign_bits, store, total
from forensics.kernels.logarithm import log2


def test_lanes_compute_as_arrays_do():
    @numba.njit
    def compute(values, results):
        run = load(values, 1, 8)
        even, odd = deinterleave(run)
        store(results, (0, 0), (2 * run - 1) / (abs(run) + 1))
        store(results, (1, 0), min(max(round(run), -2), 3))
        store(results, (2, 0), (run < 0) + 2 * (run >= 2.5) + 4 * (run == 0.5))
        store(results, (3, 0), interleave(odd, even))
        return total(run), sign_bits(run)

    values = np.float32([9, -3.5, -1.5, 0, 0.5, 1.5, 2.5, 2.75, 7])
    run, results = values[1:], np.empty((4, 8), np.float32)
    assert compute(values, results) == (run.sum(), 0b11)
    expected = [
        (2 * run - 1) / (abs(run) + 1),
        run.round().clip(-2, 3),
        (run < 0) + 2 * (run >= 2.5) + 4 * (run == 0.5),
        run.reshape(4, 2)[:, ::-1].ravel(),
    ]
    np.testing.assert_array_equal(results, expected)


def test_log2_is_close_over_the_whole_range():
    @numba.njit
    def in_place(values):
        for i in range(0, values.size, 16):
            store(values, i, log2(load(values, i, 16)))

    values = np.geomspace(1e-12, 1e12, 1600, dtype=np.float32)
    expected = np.log2(values.astype(float))
    in_place(values)
    np.testing.assert_allclose(values, expected, rtol=2e-7, atol=2e-6)


def test_flags_pack_lowest_bit_first():
    @numba.njit
    def pack(flags):
        word = pack_flags(flags, 3)
        return word, count_ones(word)

    flags = np.zeros(70, np.uint8)
    flags[[2, 3, 12, 66, 67]] = 1
    assert pack(flags) == (1 | 1 << 9 | 1 << 63, 3)
