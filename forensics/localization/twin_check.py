"""Outline what a proposed placement matches, and measure whether it matches as only a copy can.

Two like things agree in their edges. A copy agrees with its source in its noise too.
"""

from typing import NamedTuple

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.localization.placements import NEAREST_COPY, Placement
from forensics.localization.regions import blur, fill_holes, square, strongest_region

MEASURES = (
    "size", "likeness", "fine_likeness", "calm_likeness", "closeness", "sharing", "ridges",
    "apart", "repeats", "solidity", "blank", "anchors", "warped", "contrast",
)  # fmt: skip
_OUTLINING_SIDE = 260
_FINE_SIDE = 192
_ALIKE = 0.5
_FEWEST_PIXELS = 150
_ENOUGH = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)


class Twins(NamedTuple):
    affine: np.ndarray  # 3×3, in the plane's pixels: from the region to what it matches
    frame: np.ndarray  # 3×3: from a pixel of `region` to the plane's
    region: np.ndarray
    measures: dict[str, float]


def scaling(factor: float, left: float = 0, top: float = 0) -> np.ndarray:
    """From a pixel of a reduced window to the place of its middle in the whole."""
    offset = (factor - 1) / 2
    return np.array([[factor, 0, left + offset], [0, factor, top + offset], [0, 0, 1]])


def _view(pyramid: list[np.ndarray], frame: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """What lies where `frame` leads, from the level of the pyramid that suits its scale."""
    level = int(np.clip(np.log2(abs(np.linalg.det(frame)) + 1e-9) / 2 + 0.3, 0, len(pyramid) - 1))
    to_level = np.diag([0.5**level] * 2) @ frame[:2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pyramid[level], to_level, size[::-1], None, flags, cv2.BORDER_REPLICATE)


def _whitened(plane: np.ndarray, sigma: float, quiet: float) -> tuple[np.ndarray, np.ndarray]:
    """A band of detail divided by its local strength, so that edges count no more than noise."""
    band = blur(plane, sigma) if sigma else plane
    band = band - blur(band, 0.8 + sigma)
    energy = cv2.blur(band * band, (5, 5))
    return band / np.sqrt(np.abs(energy) + quiet), energy


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(one @ other / np.sqrt((one @ one + 1) * (other @ other + 1)))


def _refined(
    pyramid: list[np.ndarray],
    affine: np.ndarray,
    frame: np.ndarray,
    within: np.ndarray,
    rigid: bool,
) -> np.ndarray:
    """The placement, adjusted until the two sides agree best `within` (Evangelidis, 2008)."""
    left, top, width, height = cv2.boundingRect(within.view(np.uint8))
    frame = frame @ scaling(1, left, top)
    here, there = (
        _whitened(_view(pyramid, to, (height, width)), 1.2, 1)[0] for to in (frame, affine @ frame)
    )
    motion = cv2.MOTION_TRANSLATION if rigid else cv2.MOTION_AFFINE
    mask = np.ascontiguousarray(within[top:, left:][:height, :width]).view(np.uint8)
    try:
        _, nudge = cv2.findTransformECC(
            here, there, np.eye(2, 3, dtype="f4"), motion, _ENOUGH, mask, 1
        )
    except cv2.error:  # They do not converge, so they are not alike.
        return affine
    if np.abs(nudge[:, :2] - np.eye(2)).max() > 0.25:
        return affine
    return affine @ frame @ np.vstack([nudge, (0, 0, 1)]) @ np.linalg.inv(frame)


def _window(points: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, tuple[int, int]]:
    """A reduced window with room around the points."""
    room = 24 + 0.5 * np.ptp(points, axis=0).max()
    first = np.maximum(points.min(axis=0) - room, 0).astype(int)
    extent = np.minimum(points.max(axis=0) + room, shape[::-1]) - first
    factor = max(1, np.sqrt(extent.prod()) / _OUTLINING_SIDE)
    width, height = np.maximum(extent / factor, 8).astype(int)
    return scaling(factor, *first), (height, width)


def _carried(points: np.ndarray, affine: np.ndarray) -> np.ndarray:
    return points @ affine[:2, :2].T + affine[:2, 2]


def _outline(
    pyramid: list[np.ndarray], affine: np.ndarray, frame: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    here, there = (
        _whitened(_view(pyramid, to, size), 0.7, 0.003)[0] for to in (frame, affine @ frame)
    )
    likeness = cv2.blur(here * there, (9, 9)) / (cv2.blur(here**2 + there**2, (9, 9)) / 2 + 0.05)
    down, across = (axis.astype(np.float32) for axis in np.indices(size, sparse=True))
    ends, moves = (
        [by_x * across + (by_y * down + shift) for by_x, by_y, shift in to[:2].astype(np.float32)]
        for to in (affine @ frame, affine @ frame - frame)
    )
    # Near a mirror's axis or a turn's centre, pixels merely match themselves.
    matching = (likeness > _ALIKE) & (moves[0] ** 2 + moves[1] ** 2 > NEAREST_COPY**2)
    for end, limit in zip(ends, pyramid[0].shape[::-1], strict=True):
        matching &= (end >= 0) & (end < limit)
    joined = cv2.morphologyEx(matching.view(np.uint8), cv2.MORPH_CLOSE, square(2)) > 0
    return strongest_region(np.maximum(likeness - _ALIKE, 0), joined)[0]


def check(pyramid: list[np.ndarray], placement: Placement) -> Twins | None:
    """`pyramid` is a plane of luma, then its halvings. None if nothing much matches."""
    affine, points = np.vstack([placement.affine, (0, 0, 1)]), placement.anchors
    frame, size = _window(points, pyramid[0].shape)
    hull = cv2.convexHull(np.rint(_carried(points, np.linalg.inv(frame))).astype(np.int32))
    region = cv2.dilate(cv2.fillConvexPoly(np.zeros(size, np.uint8), hull, 1), square(8)) > 0
    for _ in range(3):
        if not region.any():
            return None
        affine = _refined(pyramid, affine, frame, region, placement.rigid)
        region = _outline(pyramid, affine, frame, size)
        if region.sum() < _FEWEST_PIXELS:
            return None
        left, top, width, height = cv2.boundingRect(region.view(np.uint8))
        corners = _carried(np.array([(left, top), (left + width, top + height)]), frame)
        wider, wider_size = _window(corners, pyramid[0].shape)
        # The keypoints may have covered only a corner of the copy.
        if np.prod(wider_size) * wider[0, 0] ** 2 < 1.4 * np.prod(size) * frame[0, 0] ** 2:
            break
        to_wider = (np.linalg.inv(wider) @ frame)[:2]
        region = cv2.warpAffine(region.view(np.uint8), to_wider, wider_size[::-1]) > 0
        frame, size = wider, wider_size
    if region.sum() < _FEWEST_PIXELS / 4:
        return None
    measures = {
        **_overall(pyramid, affine, frame, region),
        **_finely(pyramid, affine, frame, region, placement.rigid),
        "anchors": np.log(len(points)),
        "warped": float(np.abs(np.abs(affine[:2, :2]) - np.eye(2)).max() > 0.015),
    }
    return Twins(affine, frame, region, measures)


def _overall(
    pyramid: list[np.ndarray], affine: np.ndarray, frame: np.ndarray, region: np.ndarray
) -> dict[str, float]:
    def detail(to: np.ndarray) -> np.ndarray:
        return _whitened(_view(pyramid, to, region.shape), 0.7, 0.003)[0]

    here, inside = detail(frame), region.view(np.uint8)
    there, *others = (
        _correlation(here[region], detail(to @ frame)[region])
        for to in (affine, affine @ affine, np.linalg.inv(affine))
    )
    slips = ((0, 4), (4, 0), (3, 3), (3, -3))
    onto_itself = (np.linalg.inv(frame) @ affine @ frame)[:2]
    overlap = cv2.warpAffine(inside, onto_itself, region.shape[::-1])[region].mean()
    hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(inside)))
    is_mirror = np.linalg.det(affine) < 0
    return {
        "size": np.log(region.sum() * frame[0, 0] ** 2),
        "likeness": np.arctanh(0.99 * there),
        # A straight edge matches itself anywhere along its length.
        "ridges": max(
            _correlation(here[region], np.roll(here, by, (0, 1))[region]) for by in slips
        ),
        # A pattern, or a row of like things, leads on to more of itself. A mirror always does.
        "apart": 1 - overlap,
        "repeats": 0 if is_mirror else max(others),
        "solidity": region.sum() / (hull + 9),
    }


def _finely(
    pyramid: list[np.ndarray],
    affine: np.ndarray,
    frame: np.ndarray,
    region: np.ndarray,
    rigid: bool,
) -> dict[str, float]:
    """At the plane's own resolution, around the deepest point of the region."""
    depth = cv2.distanceTransform(np.pad(fill_holes(region), 1).view(np.uint8), cv2.DIST_L1, 3)
    middle = _carried(np.array(np.unravel_index(depth.argmax(), depth.shape)[::-1]) - 1, frame)
    side = int(np.clip(2 * np.sqrt(region.sum()) * frame[0, 0], 32, _FINE_SIDE))
    close = scaling(1, *np.rint(middle - side / 2))
    to_close = (np.linalg.inv(close) @ frame)[:2]
    core = depth[1:-1, 1:-1] > min(3, depth.max() / 2)
    within = cv2.warpAffine(core.view(np.uint8), to_close, (side, side)) > 0
    within[side // 2, side // 2] = True
    if frame[0, 0] > 1.3:
        affine = _refined(pyramid, affine, close, within, rigid)
    here, there = (_view(pyramid[:1], to, within.shape) for to in (close, affine @ close))
    (fine, energy), (other_fine, _) = (_whitened(plane, 0, 0.01) for plane in (here, there))
    (band, strength), (other_band, other) = (
        _whitened(plane, 0.7, 0.003) for plane in (here, there)
    )
    has_noise = within & (energy > 0.01)
    calm = has_noise.copy()
    calm[calm] = strength[calm] <= np.quantile(strength[calm] if calm.any() else 0, 0.35)
    difference = band * np.sqrt(strength + 0.003) - other_band * np.sqrt(other + 0.003)
    miss = cv2.blur(difference**2, (5, 5))
    return {
        "fine_likeness": np.arctanh(0.99 * _correlation(fine[within], other_fine[within])),
        "calm_likeness": np.arctanh(0.99 * _correlation(band[calm], other_band[calm])),
        "closeness": float(np.median(np.log((strength + 0.02) / (miss + 0.02))[within])),
        "sharing": float(np.mean((miss < 0.1 * strength)[within])),
        "blank": 1 - has_noise.sum() / within.sum(),
        "contrast": float(np.log(np.median(strength[within]) + 0.02)),
    }
