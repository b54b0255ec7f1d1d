"""Write simulated photos as the folders and manifests that the commands read."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image

from forensics.errors import UsageError
from forensics.sample.cameras import CAMERAS, encode
from forensics.sample.scenes import draw_scene
from forensics.sample.splices import make_forgery


def write_cameras(
    folder: Path,
    photos_each: int,
    cameras: int = 4,
    size: tuple[int, int] = (512, 512),
    seed: int = 0,
) -> Path:
    """Write a sub-folder of JPEGs of `size` (height, width) for each camera. Returns `folder`."""
    if not 1 <= cameras <= len(CAMERAS):
        raise UsageError(f"Ask for 1 to {len(CAMERAS)} simulated cameras, not {cameras}.")
    for index, camera in enumerate(CAMERAS[:cameras]):
        (folder / camera.name).mkdir(parents=True, exist_ok=True)
        for number in range(photos_each):
            rng = np.random.default_rng([seed, index, number])
            jpeg = camera.shoot(draw_scene(size, rng), rng)
            (folder / camera.name / f"{camera.name}-{number:04}.jpg").write_bytes(jpeg)
    return folder


def write_splices(
    folder: Path, photos_each: int, size: tuple[int, int] = (256, 384), seed: int = 0
) -> Path:
    """Write hosts, their forgeries and the masks. Returns the manifest.

    Every third forgery is a copy-move. A host and its forgery share a group and a final save,
    so how a file was saved says nothing of its label.
    """
    for part in ("photos/authentic", "photos/spliced", "masks"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    rows = [("path", "label", "group", "mask")]
    for number in range(photos_each):
        rng = np.random.default_rng([seed, len(CAMERAS), number])
        forgery = make_forgery(size, rng, copy_move=number % 3 == 2)
        quality = int(rng.integers(90, 98))
        mask = f"masks/spliced-{number:04}.png"
        Image.fromarray(forgery.mask).save(folder / mask)
        for label, pixels, its_mask in (
            ("authentic", forgery.host, ""),
            ("spliced", forgery.forged, mask),
        ):
            path = f"photos/{label}/{label}-{number:04}.jpg"
            (folder / path).write_bytes(encode(pixels, quality=quality))
            rows.append((path, label, f"scene-{seed}-{number:04}", its_mask))
    manifest = folder / "manifest.csv"
    with manifest.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return manifest
