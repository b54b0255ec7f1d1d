"""Propose where a piece of a photo may have been copied to, from keypoints that look alike."""

from typing import NamedTuple

import numpy as np

from forensics.kernels.jit import kernel
from forensics.kernels.opencv import cv2
from forensics.localization.keypoints import Keypoints, find_keypoints

# A copy lies at least this many pixels from its source.
NEAREST_COPY = 12
_SIZES = (1.22, 1.5, 1.85)
_BEST_MATCHES = 160
_STRIDE = 64
_UNLIKE = 0.7  # Some keypoint always correlates this well by chance.
_ROWS_AT_ONCE = 64  # Keeps a slab of similarities in the cache.


class Placement(NamedTuple):
    affine: np.ndarray  # 2×3: from (x, y) in one copy to (x, y) in the other
    anchors: np.ndarray  # The (x, y) of the keypoints that agree on it.
    rigid: bool  # Only shifted, and perhaps mirrored.


class Matches(NamedTuple):
    starts: np.ndarray
    ends: np.ndarray
    twists: np.ndarray  # scale × exp(i × angle)
    mirrored: np.ndarray


def propose_placements(luma: np.ndarray) -> list[Placement] | None:
    """A few candidates: shifts first, then turned and scaled copies. None without keypoints."""
    # Matching costs the square of the count, so this keeps the time in step with the area.
    count = int(min(4.4 * np.sqrt(luma.size), 6000))
    upright = find_keypoints(luma, count)
    if len(upright.places) < 8:
        return None
    few = upright.first(count // 2)
    levels = [few, *(find_keypoints(luma, int(count / 3 / size**2), size) for size in _SIZES)]
    any_size = Keypoints(*map(np.concatenate, zip(*levels, strict=True)))
    return [
        *agreeing(_match(upright, upright), slack=0.0, fewest=3, most=3),
        *agreeing(_match(few.turned(), any_size.turned()), slack=0.18, fewest=4, most=2),
    ]


def _match(these: Keypoints, those: Keypoints) -> Matches:
    """Each keypoint's best likeness elsewhere, keeping those that beat the runner-up clearly."""
    # Mirroring negates the imaginary parts, so two half-size products cover both ways round.
    even, odd, other_even, other_odd = (
        np.ascontiguousarray(part).reshape(len(part), -1)
        for part in (these.rings.real, these.rings.imag, those.rings.real, those.rings.imag)
    )
    other_even, other_odd = other_even.T.copy(), other_odd.T.copy()
    partners, doubts = np.empty(len(even), np.int64), np.empty(len(even), np.float32)
    for start in range(0, len(even), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        products = even[rows] @ other_even, odd[rows] @ other_odd
        _pick_partners(*products, these.places[rows], those.places, partners[rows], doubts[rows])
    kept = np.argsort(doubts, kind="stable")[:_BEST_MATCHES]
    kept = kept[doubts[kept] < 0.85]
    partners = partners[kept]
    mirrored = (odd[kept] * other_odd.T[partners]).sum(axis=1) < 0
    frames = these.frames[kept]
    twists = those.frames[partners] / np.where(mirrored, frames.conj(), frames)
    return Matches(these.places[kept], those.places[partners], twists, mirrored)


@kernel(fastmath=True)
def _pick_partners(
    even: np.ndarray,
    odd: np.ndarray,
    places: np.ndarray,
    other_places: np.ndarray,
    partners: np.ndarray,
    doubts: np.ndarray,
) -> None:
    for row in range(len(places)):
        best = runner_up = np.float32(_UNLIKE)
        partner = 0
        for start in range(0, len(other_places), _STRIDE):
            evens, odds = even[row, start : start + _STRIDE], odd[row, start : start + _STRIDE]
            # Counting vectorises where a running maximum does not, and most stretches have none.
            contenders = 0
            for step in range(len(evens)):
                contenders += evens[step] + abs(odds[step]) > runner_up
            for step in range(len(evens) if contenders else 0):
                likeness = evens[step] + abs(odds[step])
                if likeness > runner_up:
                    apart = places[row] - other_places[start + step]
                    if apart.real * apart.real + apart.imag * apart.imag >= NEAREST_COPY**2:
                        runner_up = min(best, likeness)
                        if likeness > best:
                            best, partner = likeness, start + step
        partners[row] = partner
        doubts[row] = (1.001 - best) / (1.001 - runner_up)


def agreeing(matches: Matches, slack: float, fewest: int, most: int) -> list[Placement]:
    """The largest groups of matches that move together, to within `slack` of their spread."""
    starts, ends, twists, mirrored = matches
    spread = starts - starts[:, None]
    carried = np.where(mirrored[:, None], -spread.conj(), spread) * twists[:, None]
    agree = (
        (np.abs(ends - ends[:, None] - carried) < 1.5 + slack * np.abs(spread))
        & (np.abs(twists - twists[:, None]) < 0.35 * np.abs(twists))
        & (mirrored == mirrored[:, None])
    )
    points = [np.column_stack([side.real, side.imag]) for side in (starts, ends)]
    placements: list[Placement] = []
    while len(agree) and len(placements) < most:
        group = agree[agree.sum(axis=1).argmax()].copy()
        if group.sum() < fewest:
            break
        affine = _fit(points[0][group], points[1][group], mirrored[group][0], rigid=not slack)
        # The same copy is matched in both directions; one of them is enough.
        for here, there in (points, points[::-1]):
            misses = np.linalg.norm(here @ affine[:, :2].T + affine[:, 2] - there, axis=1)
            agree[:, group | (misses < 2)] = False
        placements.append(Placement(affine, points[0][group], rigid=not slack))
    return placements


def _fit(starts: np.ndarray, ends: np.ndarray, mirrored: bool, rigid: bool) -> np.ndarray:
    flip = np.array([-1.0 if mirrored else 1.0, 1.0])
    if not rigid:
        estimate = cv2.estimateAffine2D if len(starts) > 9 else cv2.estimateAffinePartial2D
        affine, _ = estimate(starts * flip, ends, ransacReprojThreshold=1.5, maxIters=100)
        if affine is not None and 0.1 < np.linalg.det(affine[:, :2]) < 10:
            return affine * (*flip, 1)
    return np.column_stack([np.diag(flip), np.median(ends - starts * flip, axis=0)])
