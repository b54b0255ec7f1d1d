import numpy as np

from forensics.judges.camera.moments import Moments

rng = np.random.default_rng(0)
CLASSES = rng.integers(0, 3, 50)
# Far from zero, where plain sums of squares would lose their digits in float32.
VALUES = (1000 + CLASSES[:, None] + rng.normal(size=(50, 4))).astype(np.float32)


def plain_scatter(classes):
    values = VALUES.astype(float)
    return sum(np.cov(values[classes == k].T, ddof=0) * np.sum(classes == k) for k in set(classes))


def test_blocks_add_up_to_the_whole():
    first, second = (Moments.of(VALUES[at], CLASSES[at], 4) for at in (slice(2), slice(2, None)))
    both = first + second
    np.testing.assert_allclose(both.scatter, plain_scatter(CLASSES), atol=0.01)
    np.testing.assert_allclose(both.classes.means[1], VALUES[CLASSES == 1].mean(axis=0), rtol=1e-6)
    assert both.classes.counts.tolist() == np.bincount(CLASSES, minlength=4).tolist()


def test_classes_can_be_merged():
    merged = Moments.of(VALUES, CLASSES, 3).as_class(1, 2)
    np.testing.assert_allclose(merged.scatter, plain_scatter(0 * CLASSES), atol=0.02)
    assert merged.classes.counts.tolist() == [0, 50]
