"""Simulated camera models: colour filter, sensor noise, demosaicing, sharpening and JPEG."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from forensics.kernels.opencv import cv2

# A large photo is developed in bands, to bound memory. Even, to keep the filter's phase.
_BAND_ROWS = 512
_BAND_OVERLAP = 8


@dataclass(frozen=True)
class Camera:
    name: str
    colour_filter: str  # The 2×2 mosaic, row by row.
    demosaicing: str  # OpenCV's suffix: "" is bilinear, "_EA" edge-aware, "_VNG" by gradients.
    noise: float  # Standard deviation at mid-grey, in grey levels.
    sharpening: float  # Amount of unsharp mask.
    sharpening_radius: float
    jpeg_steps: tuple[float, float]  # The lowest frequency's step, and its growth per frequency.
    jpeg_subsampling: str
    sensor: int | None = None  # The seed of one device's pattern. A bare model has none.
    unevenness: float = 0.02  # Standard deviation of the pixels' gains.

    def expose(self, scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The developed photo, before any compression."""
        photo = np.empty_like(scene)
        gains = None if self.sensor is None else self._gains(scene.shape[:2])
        for top in range(0, len(scene), _BAND_ROWS):
            start = max(0, top - _BAND_OVERLAP)
            rows = slice(start, top + _BAND_ROWS + _BAND_OVERLAP)
            band = self._develop(self._sense(scene[rows], 1 if gains is None else gains[rows], rng))
            photo[top : top + _BAND_ROWS] = band[top - start :][:_BAND_ROWS]
        return photo

    def shoot(self, scene: np.ndarray, rng: np.random.Generator) -> bytes:
        """The JPEG file that this camera would write."""
        lowest, growth = self.jpeg_steps
        luma = lowest + growth * np.add.outer(np.arange(8), np.arange(8)).ravel()
        tables = [np.rint(steps).astype(int).tolist() for steps in (luma, 1.4 * luma)]
        return encode(self.expose(scene, rng), qtables=tables, subsampling=self.jpeg_subsampling)

    def _gains(self, size: tuple[int, ...]) -> np.ndarray:
        pattern = np.random.default_rng(self.sensor).standard_normal(size, np.float32)
        return 1 + self.unevenness * pattern

    def _sense(
        self, scene: np.ndarray, gains: np.ndarray | int, rng: np.random.Generator
    ) -> np.ndarray:
        focused = cv2.GaussianBlur(scene, (3, 3), 0.5)
        mosaic = np.empty(scene.shape[:2], np.float32)
        for site, colour in enumerate(self.colour_filter):
            row, column = divmod(site, 2)
            mosaic[row::2, column::2] = focused[row::2, column::2, "RGB".index(colour)]
        mosaic *= gains
        shot_noise = self.noise * np.sqrt(0.5 + mosaic / 256)
        mosaic += shot_noise * rng.standard_normal(mosaic.shape, np.float32)
        return np.clip(np.rint(mosaic), 0, 255).astype(np.uint8)

    def _develop(self, mosaic: np.ndarray) -> np.ndarray:
        conversion = getattr(cv2, f"COLOR_Bayer{self.colour_filter}2RGB{self.demosaicing}")
        # Demosaicing leaves a rim of a few pixels unfinished, so it is given a spare one.
        padded = cv2.copyMakeBorder(mosaic, 4, 4, 4, 4, cv2.BORDER_REFLECT_101)
        colour = cv2.cvtColor(padded, conversion)[4:-4, 4:-4]
        blurred = cv2.GaussianBlur(colour, (0, 0), self.sharpening_radius)
        return cv2.addWeighted(colour, 1 + self.sharpening, blurred, -self.sharpening, 0)


CAMERAS = (
    Camera("alder-a1", "RGGB", "", 1.6, 0.3, 1.2, (2, 0.5), "4:2:2"),
    Camera("birch-b2", "GRBG", "_EA", 3.2, 0.9, 0.8, (1, 0.3), "4:4:4"),
    Camera("cedar-c3", "BGGR", "_VNG", 2.2, 0.0, 1.0, (3, 1.0), "4:2:0"),
    Camera("hazel-h4", "GBRG", "", 4.5, 1.3, 1.0, (4, 1.5), "4:2:0"),
    Camera("larch-l5", "RGGB", "_VNG", 1.1, 0.6, 1.6, (1, 0.15), "4:2:2"),
    Camera("rowan-r6", "BGGR", "_EA", 5.5, 0.1, 0.7, (2, 0.8), "4:4:4"),
)


def encode(pixels: np.ndarray, **jpeg_settings: object) -> bytes:
    """A JPEG file's bytes, from Pillow's settings."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", **jpeg_settings)
    return file.getvalue()


def decode(jpeg: bytes) -> np.ndarray:
    return np.array(Image.open(io.BytesIO(jpeg)))
