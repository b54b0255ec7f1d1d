"""Seeded landscapes: a smooth sky over textured hills, with trees, boulders and balloons."""

import numpy as np

from forensics.kernels.opencv import cv2

# Larger scenes are enlarged from this many pixels; the camera adds the finest detail anyway.
_MOST_DRAWN = 2_000_000
# Sky at the top, sky at the horizon, far hills, near ground.
_PALETTES = (
    ((58, 118, 196), (196, 218, 234), (104, 132, 160), (88, 126, 56)),
    ((70, 84, 150), (240, 186, 136), (134, 104, 132), (112, 100, 58)),
    ((88, 148, 204), (228, 222, 202), (172, 142, 124), (176, 128, 76)),
    ((104, 134, 172), (214, 218, 222), (108, 130, 142), (62, 108, 78)),
    ((64, 132, 184), (224, 214, 186), (122, 128, 150), (160, 140, 62)),
)


def pick_palette(rng: np.random.Generator) -> np.ndarray:
    return _PALETTES[rng.integers(len(_PALETTES))] + rng.normal(0, 5, (4, 3))


def draw_scene(
    size: tuple[int, int], rng: np.random.Generator, palette: np.ndarray | None = None
) -> np.ndarray:
    """A landscape of `size` (height, width), as uint8 RGB."""
    shrink = min(1.0, (_MOST_DRAWN / (size[0] * size[1])) ** 0.5)
    height, width = (max(1, round(side * shrink)) for side in size)
    zenith, haze, far, near = pick_palette(rng) if palette is None else palette
    horizon = rng.uniform(0.3, 0.5)
    scene = _sky((height, width), zenith, haze, horizon, rng)
    _add_balloons(scene, horizon, rng)
    for nearness in (0.0, 0.3, 0.65, 1.0):
        level = horizon + 0.28 * nearness
        _add_hill(scene, level, far + (near - far) * nearness, nearness, rng)
    _add_trees_and_boulders(scene, horizon + 0.3, near, rng)
    grain = 1 + 0.1 * _fractal((height, width), 2, 0.95, rng)
    nearness_by_row = np.clip((np.arange(height) / height - horizon) * 3, 0, 1).astype(np.float32)
    shading = 1 + (grain - 1) * nearness_by_row[:, None]
    scene = cv2.multiply(scene, cv2.merge([shading] * 3), dtype=cv2.CV_8U)
    return cv2.resize(scene, size[::-1], interpolation=cv2.INTER_CUBIC)


def _fractal(
    size: tuple[int, ...], finest: int, roughness: float, rng: np.random.Generator
) -> np.ndarray:
    """Unit-variance noise summed over octaves, each `roughness` times the coarser one."""
    octaves = max(1, int(np.log2(max(size) / finest)))
    field = np.zeros((2, 2), np.float32)
    for octave in range(octaves):
        height, width = (side // (finest << (octaves - 1 - octave)) + 2 for side in size)
        field = cv2.resize(field, (width, height), interpolation=cv2.INTER_CUBIC)
        field += roughness**octave * rng.standard_normal(field.shape, np.float32)
    field = (field - field.mean()) / field.std()
    return cv2.resize(field, size[::-1], interpolation=cv2.INTER_CUBIC)


def _sky(
    size: tuple[int, int],
    zenith: np.ndarray,
    haze: np.ndarray,
    horizon: float,
    rng: np.random.Generator,
) -> np.ndarray:
    lowness = np.clip(np.linspace(0, 1, size[0]) / (horizon + 0.1), 0, 1)[:, None, None]
    clear = (zenith + (haze - zenith) * lowness**1.4).astype(np.float32)
    # Drawn narrow and stretched, as clouds look towards the horizon.
    clouds = cv2.resize(_fractal((size[0], size[1] // 3 + 1), 2, 0.6, rng), size[::-1])
    cover = np.clip((clouds - rng.uniform(0, 0.8)) * 0.5, 0, 0.85)[..., None]
    return cv2.convertScaleAbs(clear + (244 - clear) * cover)


def _add_hill(
    scene: np.ndarray, level: float, colour: np.ndarray, nearness: float, rng: np.random.Generator
) -> None:
    height, width = scene.shape[:2]
    ridge = _fractal((1, width), 4, 0.55 - 0.15 * nearness, rng)[0]
    crest = height * (level + (0.055 - 0.03 * nearness) * ridge)
    top = int(np.clip(crest.min(), 0, height - 1))
    cover = np.clip(np.arange(top, height)[:, None] - crest, 0, 1).astype(np.float32)
    light = 1 + (0.04 + 0.07 * nearness) * _fractal(cover.shape, 4, 0.75, rng)
    hill = cv2.merge([cv2.convertScaleAbs(light, alpha=tone) for tone in colour])
    scene[top:] = cv2.blendLinear(hill, scene[top:], cover, 1 - cover)


def _add_balloons(scene: np.ndarray, horizon: float, rng: np.random.Generator) -> None:
    height, width = scene.shape[:2]
    for _ in range(rng.integers(3)):
        x, y = int(rng.uniform(0.1, 0.9) * width), int(rng.uniform(0.25, 0.6) * horizon * height)
        radius = int(rng.uniform(0.025, 0.055) * min(height, width)) + 1
        stripes = (rng.uniform((190, 40, 30), (240, 150, 90)).tolist(), (240, 228, 196))
        turn = rng.uniform(0.08, 0.16)
        neck = np.array([(-0.75, 0.7), (0.75, 0.7), (0, 1.6)]) * radius + (x, y)
        cv2.fillConvexPoly(scene, neck.astype(np.int32), stripes[0], cv2.LINE_AA)
        cv2.circle(scene, (x, y + radius * 7 // 4), radius // 6, (70, 50, 36), -1, cv2.LINE_AA)
        for stripe, share in enumerate((1, 0.65, 0.25)):
            # Seen from one side: a perfectly symmetrical balloon would be its own mirrored copy.
            middle, axes = (x + int(stripe * turn * radius), y), (int(radius * share), radius)
            cv2.ellipse(scene, middle, axes, 0, 0, 360, stripes[stripe % 2], -1, cv2.LINE_AA)


def _add_trees_and_boulders(
    scene: np.ndarray, nearest_crest: float, ground: np.ndarray, rng: np.random.Generator
) -> None:
    height, width = scene.shape[:2]
    for depth in np.sort(rng.uniform(nearest_crest, 1.02, rng.integers(8, 18))):
        foot = np.array([rng.uniform(0, width), depth * height])
        reach = min(height, width) * rng.uniform(0.1, 0.22) * (depth - nearest_crest + 0.25)
        if rng.random() < 0.7:
            trunk_top = foot - (0, reach)
            ends = (foot.astype(int).tolist(), trunk_top.astype(int).tolist())
            cv2.line(scene, *ends, (66, 48, 36), int(reach / 6) + 1, cv2.LINE_AA)
            leaves = ground * (0.5, 0.72, 0.55) + rng.normal(0, 8, 3)
            _add_clump(scene, trunk_top - (0, reach / 2), reach, leaves, 45, rng)
        else:
            _add_clump(scene, foot, reach / 2, rng.normal(128, 5, 3), 8, rng)


def _add_clump(
    scene: np.ndarray,
    centre: np.ndarray,
    reach: float,
    colour: np.ndarray,
    dabs: int,
    rng: np.random.Generator,
) -> None:
    """Overlapping dabs of one colour, lit from the upper left."""
    for offset in np.clip(rng.normal(0, 0.42, (dabs, 2)), -0.8, 0.8):
        tone = colour * (1 - 0.25 * offset.sum() + rng.normal(0, 0.08))
        radius = int(reach * rng.uniform(1.2, 2.4) / dabs**0.5) + 1
        where = (centre + offset * reach).astype(int).tolist()
        cv2.circle(scene, where, radius, tone.tolist(), -1, cv2.LINE_AA)
