"""Simulated photos to time things on, made once."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from forensics import read_photo
from forensics.sample.folders import write_cameras

SIZES = {"128 px": (128, 128), "512 px": (512, 512), "12 MP": (3000, 4000), "48 MP": (6000, 8000)}
LABELS = ("authentic", "spliced")  # which serve the camera task too


@dataclass(frozen=True)
class Inputs:
    folder: Path
    share: float

    def scaled(self, count: int) -> int:
        return max(10, round(count * self.share))

    def _once(self, name: str, make: Callable[[Path], object]) -> Path:
        folder = self.folder / name
        if not folder.exists():
            make(partial := self.folder / f"{name}.partial")
            partial.rename(folder)
        return folder

    def photo(self, size: str) -> Path:
        made = self._once(size, lambda folder: write_cameras(folder, 1, 1, SIZES[size], seed=71))
        return next(made.rglob("*.jpg"))

    def small(self, count: int) -> Path:
        """Distinct 384×256 JPEGs under two labels: crops of two simulated cameras' photos."""

        def make(folder: Path) -> None:
            scenes = self._once("scenes", lambda f: write_cameras(f, 6, 2, (1024, 1024), seed=72))
            rng = np.random.default_rng(count)
            for label, camera in zip(LABELS, sorted(scenes.iterdir()), strict=True):
                (folder / label).mkdir(parents=True, exist_ok=True)
                images = [Image.fromarray(read_photo(path)) for path in camera.iterdir()]
                for number, spot in enumerate(rng.choice(6 * 640 * 768, count // 2, replace=False)):
                    scene, left, top = map(int, np.unravel_index(spot, (6, 640, 768)))
                    crop = images[scene].crop((left, top, left + 384, top + 256))
                    crop.save(folder / label / f"{number}.jpg", quality=90)

        return self._once(f"small-{count}", make)

    def full_size(self, count: int) -> Path:
        """12 MP JPEGs that differ only after their end, so that each is hashed and computed."""

        def make(folder: Path) -> None:
            folder.mkdir(parents=True, exist_ok=True)
            copies = itertools.repeat(self.photo("12 MP").read_bytes(), count)
            for number, data in enumerate(copies):
                (folder / f"{number}.jpg").write_bytes(data + str(number).encode())

        return self._once(f"full-size-{count}", make)
