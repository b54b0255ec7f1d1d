"""Simulated forgeries with their masks: pastes from another photo, and copy-moves."""

from dataclasses import dataclass

import numpy as np

from forensics.kernels.opencv import cv2
from forensics.sample.cameras import CAMERAS, decode, encode
from forensics.sample.scenes import draw_scene, pick_palette


@dataclass(frozen=True)
class Forgery:
    """A host photo and the same photo after forging. Neither has had its final save."""

    host: np.ndarray
    forged: np.ndarray
    mask: np.ndarray


def make_forgery(
    size: tuple[int, int],
    rng: np.random.Generator,
    copy_move: bool = False,
    compressed: bool = True,
) -> Forgery:
    """Shoot a host and forge it. Without `compressed`, nothing in it has ever been a JPEG."""
    host_camera, donor_camera = (CAMERAS[index] for index in rng.permutation(len(CAMERAS))[:2])
    palette = pick_palette(rng)  # Shared, so that the paste is not obvious to the eye.
    host = host_camera.expose(draw_scene(size, rng, palette), rng)
    if compressed:
        host = decode(encode(host, quality=int(rng.integers(60, 86))))
    if copy_move:
        return Forgery(host, *copy_within(host, rng))
    donor_scene = draw_scene(size, rng, palette)
    if compressed:
        donor = decode(donor_camera.shoot(donor_scene, rng))
    else:
        donor = donor_camera.expose(donor_scene, rng)
    return Forgery(host, *paste_from(donor, host, rng))


def paste_from(
    donor: np.ndarray, host: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Paste a piece of `donor`, a photo of the same size, into `host`. Returns photo and mask."""
    height, width = host.shape[:2]
    radius = rng.uniform(0.18, 0.3) * min(height, width)
    target = rng.uniform((radius, 0.66 * height), (width - radius, height - radius))
    source = np.array([rng.uniform(radius, width - radius), target[1]])
    return _transplant(donor, source, host, target, radius, np.eye(2), rng)


def copy_within(host: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Copy a piece of the ground sideways, at times turned, scaled or mirrored."""
    height, width = host.shape[:2]
    radius = rng.uniform(0.14, 0.2) * min(height, width)
    source, target = rng.permutation(
        [
            (rng.uniform(radius, width / 2 - radius), height - radius * rng.uniform(1.2, 1.6)),
            (width - rng.uniform(radius, width / 2 - radius), height - radius * 1.2),
        ]
    )
    warp = np.eye(2)
    if rng.random() < 0.5:
        warp = cv2.getRotationMatrix2D((0, 0), rng.uniform(-20, 20), rng.uniform(0.85, 1.2))[:, :2]
    if rng.random() < 0.25:
        warp = warp * (-1, 1)
    return _transplant(host, source, host, target, radius, warp, rng)


def _transplant(
    donor: np.ndarray,
    source: np.ndarray,
    host: np.ndarray,
    target: np.ndarray,
    radius: float,
    warp: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Carry a rounded piece from around `source` to around `target`, both (x, y)."""
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    wobble = sum(np.cos(lobes * angles + rng.uniform(0, 7)) / lobes for lobes in (2, 3, 5))
    outline = radius * (0.85 + 0.14 * wobble) * np.array([np.cos(angles), np.sin(angles)])
    mask = np.zeros(host.shape[:2], np.uint8)
    cv2.fillPoly(mask, [(outline.T + target).astype(np.int32)], 1)
    # A whole-pixel shift leaves an unwarped piece's noise as it was.
    placement = np.column_stack([warp, np.rint(target - warp @ source)])
    moved = cv2.warpAffine(
        donor, placement, mask.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    return cv2.copyTo(moved, mask, host.copy()), mask.view(bool)
