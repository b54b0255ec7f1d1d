"""Time the feature kernels beside their plain-library twins, on one core.

From the repository's root:  python -m benchmarks.kernels [PHOTO] [--baseline FILE.py]
"""

import argparse
import runpy
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import zoom
from threadpoolctl import threadpool_limits

if not __package__:  # run as a file, the root that holds `tests` is not on the path
    sys.path.insert(0, str(Path(__file__).parents[1]))

from forensics.features.catalogue import feature_set
from tests.features.plain import TWINS

type Extractor = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Timing:
    """CPU milliseconds per megapixel."""

    name: str
    kernel: float
    plain: float

    @property
    def ratio(self) -> float:
        return self.plain / self.kernel


def generated_photo(height: int = 3000, width: int = 4000) -> np.ndarray:
    """Smooth shapes under sensor-like noise."""
    random = np.random.default_rng(0)
    planes = []
    for _ in range(3):
        coarse = random.uniform(20, 235, (height // 50 + 1, width // 50 + 1)).astype(np.float32)
        scene = zoom(coarse, 50, order=1)[:height, :width]
        planes.append((scene + 2 * random.standard_normal(scene.shape, np.float32)).clip(0, 255))
    return np.dstack(planes).astype(np.uint8)


def centre_crop(pixels: np.ndarray, height: int, width: int) -> np.ndarray:
    top, left = max(pixels.shape[0] - height, 0) // 2, max(pixels.shape[1] - width, 0) // 2
    return pixels[top : top + height, left : left + width].copy()


def cpu_cost(compute: Extractor, pixels: np.ndarray) -> float:
    """CPU milliseconds per megapixel: the best of as many runs as start within a second."""
    runs: list[float] = []
    with threadpool_limits(1):
        while sum(runs) < 1:
            start = time.process_time()
            compute(pixels)
            runs.append(time.process_time() - start)
    return min(runs) * 1e9 / (pixels.shape[0] * pixels.shape[1])


def time_kernels(pixels: np.ndarray, twins: Mapping[str, Extractor] = TWINS) -> list[Timing]:
    """A timing for each feature set, then one for all together. Compiling is left out."""
    timings = []
    for name, twin in twins.items():
        compute = feature_set(name).compute
        compute(centre_crop(pixels, 64, 64))
        timings.append(Timing(name, cpu_cost(compute, pixels), cpu_cost(twin, pixels)))
    together = Timing("together", sum(t.kernel for t in timings), sum(t.plain for t in timings))
    return [*timings, together]


def load_baseline(path: str | Path) -> dict[str, Extractor]:
    """The function NAME_features of a Python file, for each feature set."""
    functions = runpy.run_path(str(path))
    return {name: functions[f"{name}_features"] for name in TWINS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", help="a full-size photo; by default, a generated one")
    parser.add_argument("--baseline", help="a file with wavelet_features etc., to time instead")
    options = parser.parse_args()
    twins = load_baseline(options.baseline) if options.baseline else TWINS
    photo = (
        np.array(Image.open(options.photo).convert("RGB")) if options.photo else generated_photo()
    )
    print(f"{'size':>10} {'feature set':>12} {'kernel ms/MP':>13} {'plain ms/MP':>12} {'ratio':>6}")
    for pixels in photo, centre_crop(photo, 512, 512), centre_crop(photo, 256, 384):
        size = f"{pixels.shape[1]}×{pixels.shape[0]}"
        for t in time_kernels(pixels, twins):
            print(f"{size:>10} {t.name:>12} {t.kernel:13.1f} {t.plain:12.0f} {t.ratio:5.0f}×")


if __name__ == "__main__":
    main()
