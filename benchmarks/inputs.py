"""Simulated photos to time things on, made once."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import simplejpeg

from forensics import read_photo
from forensics.sample.folders import write_cameras

SIZES = {"512 px": (512, 512), "12 MP": (3000, 4000)}
LABELS = ("authentic", "spliced")  # which serve the camera task too


@dataclass(frozen=True)
class Inputs:
    folder: Path
    share: float
    corpus: Path | None = None
    crops: Path | None = None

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

    def small(self, count: int, size: tuple[int, int] = (256, 384)) -> Path:
        """Distinct JPEGs under two labels: crops of two simulated cameras' photos."""

        def make(folder: Path) -> None:
            scenes = self._once("scenes", lambda f: write_cameras(f, 6, 2, (1024, 1024), seed=72))
            rng, spots = np.random.default_rng(count), (6, 1024 - size[0], 1024 - size[1])
            for label, camera in zip(LABELS, sorted(scenes.iterdir()), strict=True):
                (folder / label).mkdir(parents=True, exist_ok=True)
                photos = list(map(read_photo, camera.iterdir()))
                chosen = rng.choice(np.prod(spots), count // 2, replace=False)
                for number, (at, top, left) in enumerate(
                    np.transpose(np.unravel_index(chosen, spots))
                ):
                    crop = photos[at][top : top + size[0], left : left + size[1]].copy()
                    data = simplejpeg.encode_jpeg(crop, 90, "RGB", "420")
                    (folder / label / f"IMG_{number:07}.jpg").write_bytes(data)

        return self._once(f"small-{count}-{size[1]}", make)

    def million(self, count: int = 1_000_000) -> Path:
        return self.small(self.scaled(count), (64, 96))

    def full_size(self, count: int) -> Path:
        """12 MP JPEGs that differ only after their end, so that each is hashed and computed."""

        def make(folder: Path) -> None:
            folder.mkdir(parents=True, exist_ok=True)
            copies = itertools.repeat(self.photo("12 MP").read_bytes(), count)
            for number, data in enumerate(copies):
                (folder / f"{number}.jpg").write_bytes(data + str(number).encode())

        return self._once(f"full-size-{count}", make)
