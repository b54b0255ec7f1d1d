"""Fit the weights with which `locate` turns each cue's strength into a chance.

Run `python benchmarks/fit_fusion.py`; it rewrites forensics/localization/weights.json. Every
forgery is simulated. Half of the scenes are drawn; the rest are the freely licensed photos
that come with scikit-image, which add real edges and textures, shot by the simulated cameras.
"""

import argparse
import functools
import json
from collections.abc import Iterator

import numpy as np
from skimage import data
from skimage.color import gray2rgb
from skimage.exposure import adjust_gamma
from sklearn.linear_model import LogisticRegression

from forensics.localization.cues import OURS, WEIGHTS_FILE, read_cues
from forensics.localization.fusion import CONVINCING
from forensics.localization.regions import blur, resize
from forensics.sample.cameras import CAMERAS, decode, encode
from forensics.sample.scenes import draw_scene
from forensics.sample.splices import copy_within, paste_from

SIZES = ((256, 384), (256, 384), (384, 512), (576, 768))
# Not its brick, grass or gravel: those were made seamless by cloning, which `locate` finds.
BUNDLED = ("astronaut", "camera", "chelsea", "coffee", "coins", "immunohistochemistry", "rocket")
# Most photos that an analyst sees are untouched, so a false lead outweighs a true one.
FALSE_LEAD_WEIGHT = 10
LEAST_OVERLAP = 0.3


@functools.cache
def bundled(name: str) -> np.ndarray:
    photo = getattr(data, name)()
    return photo if photo.ndim == 3 else gray2rgb(photo)


def any_scene(size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.5:
        return draw_scene(size, rng)
    photo = np.rot90(bundled(rng.choice(BUNDLED)), rng.integers(4))
    top, left = (rng.integers(side // 4) for side in photo.shape[:2])
    return resize(np.ascontiguousarray(photo[top:, left:]), size)


def saved(pixels: np.ndarray, rng: np.random.Generator, chance: float) -> np.ndarray:
    if rng.random() >= chance:
        return pixels
    return decode(encode(pixels, quality=int(rng.integers(65, 99))))


def any_photo(size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Straight from a camera, or reduced for the web; then perhaps saved, toned and cropped."""
    camera = CAMERAS[rng.integers(len(CAMERAS))]
    spare = (size[0] + 8, size[1] + 8)
    if rng.random() < 0.5:
        photo = camera.expose(any_scene(spare, rng), rng)
    else:
        photo = resize(camera.expose(any_scene((2 * spare[0], 2 * spare[1]), rng), rng), spare)
    photo = saved(photo, rng, 0.75)
    if rng.random() < 0.1:
        photo = adjust_gamma(photo, rng.uniform(0.8, 1.2))
    top, left = rng.integers(8, size=2) if rng.random() < 0.2 else (0, 0)
    return np.ascontiguousarray(photo[top:, left:][: size[0], : size[1]])


def examples(count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Photos and their masks: each host, then a forgery of it, saved alike."""
    for number in range(count):
        rng = np.random.default_rng([1, number])
        size = SIZES[rng.integers(len(SIZES))]
        host = any_photo(size, rng)
        if rng.random() < 0.35:
            forged, mask = copy_within(host, rng)
        else:
            forged, mask = paste_from(any_photo(size, rng), host, rng)
        if rng.random() < 0.5:  # A careful forger feathers the edge.
            cover = blur(mask.astype(np.float32), 1.5)[..., None] ** 4 * mask[..., None]
            forged = np.rint(cover * forged + (1 - cover) * host).astype(np.uint8)
        for pixels, truth in ((host, np.zeros_like(mask)), (forged, mask)):
            saving = np.random.default_rng([2, number])
            yield saved(saved(pixels, saving, 0.75), saving, 0.2), truth


def leads(count: int) -> dict[str, np.ndarray]:
    """For each cue, rows of: log strength, whether the photo is forged, whether it found where."""
    rows: dict[str, list[tuple[float, bool, bool]]] = {name: [] for name in OURS}
    for pixels, mask in examples(count):
        for name, reading in read_cues(pixels, OURS).items():
            found = [reading.region] if reading.twin is None else [reading.region, reading.twin]
            right = any(overlap(region, mask) >= LEAST_OVERLAP for region in found)
            rows[name].append((np.log1p(reading.strength), mask.any(), right))
    return {name: np.array(found) for name, found in rows.items()}


def overlap(region: np.ndarray, mask: np.ndarray) -> float:
    marked = resize(region, mask.shape) > 0.5
    return (marked & mask).sum() / max(1, (marked | mask).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forgeries", type=int, default=600)
    weights = {}
    for name, rows in leads(parser.parse_args().forgeries).items():
        strength, forged, right = rows[:, :1], rows[:, 1] > 0, rows[:, 2] > 0
        # A forgery with the wrong region marked is neither a true lead nor clearly a false one.
        clear = right | ~forged
        model = LogisticRegression(class_weight={False: FALSE_LEAD_WEIGHT, True: 1})
        model.fit(strength[clear], right[clear])
        slope, intercept = model.coef_.item(), model.intercept_.item()
        weights[name] = {"slope": round(slope, 3), "intercept": round(intercept, 3)}
        called = model.predict_proba(strength)[:, 1] >= CONVINCING
        print(
            f"{name:13} convincing from {np.expm1(-intercept / slope):6.1f}: "
            f"{called[forged].mean():.1%} of forgeries, {called[~forged].mean():.1%} of hosts"
        )
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
