"""Write simulated photos as the folders and manifests that the commands read."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from forensics.errors import UsageError
from forensics.sample.cameras import CAMERAS, Camera, encode
from forensics.sample.scenes import draw_scene
from forensics.sample.splices import make_forgery


def _write_shots(
    folder: Path, camera: Camera, count: int, size: tuple[int, int], seeds: list[int]
) -> None:
    (folder / camera.name).mkdir(parents=True, exist_ok=True)
    for number in range(count):
        rng = np.random.default_rng([*seeds, number])
        jpeg = camera.shoot(draw_scene(size, rng), rng)
        (folder / camera.name / f"{camera.name}-{number:04}.jpg").write_bytes(jpeg)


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
        _write_shots(folder, camera, photos_each, size, [seed, index])
    return folder


def write_devices(
    folder: Path,
    photos_each: int,
    devices: Iterable[int] = range(3),
    size: tuple[int, int] = (384, 512),
    seed: int = 0,
) -> Path:
    """Write a sub-folder of JPEGs for each numbered phone. Returns `folder`.

    The phones are of one model, and differ only in their sensors' patterns.
    """
    for device in devices:
        phone = replace(CAMERAS[0], name=f"phone-{device}", sensor=device)
        _write_shots(folder, phone, photos_each, size, [seed, len(CAMERAS) + 1 + device])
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
