"""Propose where a piece was copied to: at any turn and scale, and where there is no texture."""

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.opencv import cv2
from forensics.localization.placements import NEAREST_COPY, Matches, Placement, agreeing
from forensics.localization.regions import blur

_MOST_KEYPOINTS = 2000
_BEST_MATCHES = 250
_ROWS_AT_ONCE = 128
_CLEARLY = 0.75  # The best match's distance, over that of the third best.
_REACH = 6  # of a speck's description
_AROUND = np.array(
    [(y, x) for y in range(-_REACH, _REACH + 1, 3) for x in range(-_REACH, _REACH + 1, 3) if y or x]
)
_HASHES = np.linalg.qr(np.random.default_rng(0).normal(size=(4, len(_AROUND), 18)))[0].astype("f4")
_ALIKE = 0.85
_NEIGHBOURHOOD = 96


def by_sift(luma: np.ndarray) -> list[Placement]:
    """Turned, scaled and mirrored copies, by RootSIFT (Lowe, 2004; Amerini et al., 2011)."""
    sift = cv2.SIFT_create(_MOST_KEYPOINTS, contrastThreshold=0.008, enable_precise_upscale=True)
    points, described = sift.detectAndCompute(cv2.convertScaleAbs(luma), None)
    if len(points) < 8:
        return []
    described = np.sqrt(described / (described.sum(axis=1, keepdims=True) + 1e-6))
    places = np.array([complex(*point.pt) for point in points], np.complex64)
    frames = np.array([point.size * np.exp(1j * np.radians(point.angle)) for point in points])
    mirrors = np.roll(described.reshape(-1, 4, 4, 8)[:, ::-1, :, ::-1], 1, axis=3)
    others = np.vstack([described, mirrors.reshape(len(points), -1)]).T.copy()
    ranked, likeness = np.zeros(len(points), np.int64), np.zeros((len(points), 3), np.float32)
    for start in range(0, len(points), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        _best_three(described[rows] @ others, places[rows], places, ranked[rows], likeness[rows])
    doubts = np.sqrt((1.001 - likeness[:, 0]) / (1.001 - likeness[:, 2]))
    kept = np.argsort(doubts, kind="stable")[:_BEST_MATCHES]
    kept = kept[doubts[kept] < _CLEARLY]
    # A point with two directions would vote twice.
    kept = kept[np.sort(np.unique(places[kept], return_index=True)[1])]
    mirrored, partners = np.divmod(ranked[kept], len(points))
    twists = frames[partners] / np.where(mirrored, -frames[kept].conj(), frames[kept])
    matches = Matches(places[kept], places[partners], twists, mirrored > 0)
    return agreeing(matches, slack=0.2, fewest=5, most=4)


@kernel(fastmath=True)
def _best_three(
    products: np.ndarray, these: np.ndarray, places: np.ndarray, best: np.ndarray, top: np.ndarray
) -> None:
    for row in range(len(products)):
        first = second = third = np.float32(0)
        for other in range(products.shape[1]):
            found = products[row, other]
            if found > third and abs(these[row] - places[other % len(places)]) >= NEAREST_COPY:
                best[row] = other if found > first else best[row]
                first, second, third = (
                    max(first, found),
                    max(second, min(first, found)),
                    min(second, found),
                )
        top[row] = first, second, third


def by_specks(luma: np.ndarray) -> list[Placement]:
    """Shifted copies of anything, sky included: every speck of noise is hashed by its surround."""
    band = blur(luma, 1.0)
    band -= cv2.blur(band, (7, 7))
    is_peak = (band == cv2.dilate(band, np.ones((5, 5), np.uint8))) & (band > 0.1)
    y, x = np.nonzero(is_peak[_REACH:-_REACH, _REACH:-_REACH])
    places = np.column_stack([x, y]) + _REACH
    spots = places[:, 1] * band.shape[1] + places[:, 0]
    described = band.ravel()[spots[:, None] + _AROUND @ (band.shape[1], 1)]
    described /= np.sqrt(np.einsum("ij,ij->i", described, described))[:, None] + 1e-6
    found = []
    for planes in _HASHES:
        hashes = (described @ planes > 0) @ (2.0 ** np.arange(planes.shape[1])).astype("f4")
        order = np.argsort(hashes.astype(np.int64) * len(spots) + np.arange(len(spots)))
        for gap in (1, 2):
            pairs = np.array([order[:-gap], order[gap:]])
            first, second = pairs = pairs[:, np.equal(*hashes[pairs])]
            is_alike = np.einsum("ij,ij->i", described[first], described[second]) > _ALIKE
            found.append(first[is_alike] * len(spots) + second[is_alike])
    first, second = np.divmod(np.unique(np.concatenate(found)), max(1, len(spots)))
    return _commonest_shifts(places[first], places[second] - places[first])


def _commonest_shifts(starts: np.ndarray, shifts: np.ndarray, most: int = 3) -> list[Placement]:
    """Those that the most specks of one neighbourhood share."""
    is_far = np.hypot(*shifts.T) >= 2 * NEAREST_COPY
    starts, shifts = starts[is_far], shifts[is_far]
    keys = np.column_stack([shifts // 2, starts // _NEIGHBOURHOOD]) @ (2**44, 2**24, 2**12, 1)
    _, votes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    support, placements = counts[votes], list[Placement]()
    while len(placements) < most and support.max(initial=0) >= 3:
        leader = support.argmax()
        same = np.abs(shifts - shifts[leader]).max(axis=1) <= 1
        anchors = same & (support >= 2)
        affine = np.column_stack([np.eye(2), shifts[anchors].mean(axis=0)])
        placements.append(Placement(affine, starts[anchors].astype(np.float32), rigid=True))
        support[same] = 0
    return placements
