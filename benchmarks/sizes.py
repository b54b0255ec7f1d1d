"""Each step on one photo of each size, through Python, as a multiple of Pillow's decoding."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import flows
from benchmarks.inputs import SIZES, Inputs
from benchmarks.kernels import cpu_cost
from benchmarks.measuring import heading, row, started
from forensics import load_model, read_photo
from forensics.features import extract
from forensics.features.catalogue import NAMES
from forensics.photos.variants import make_variants
from tests.features.plain import TWINS

VARIANTS = ("jpeg70", "resize0.5", "resize2.0", "gamma0.8", "rotate90")
_FEATURES = [name for name in NAMES if name not in TWINS]  # `benchmarks.kernels` has those.

type Step = Callable[[Path, np.ndarray], object]


def _variant(name: str, path: Path, pixels: np.ndarray) -> None:
    for _, _, picture in make_variants(pixels, [name]):
        np.ascontiguousarray(picture)


def run(inputs: Inputs, work: Path) -> None:
    with started():
        for task in ("camera", "splice"):
            flows.train(inputs.small(20), task, work / task, store=work / "store")
    camera, splice = (load_model(work / task) for task in ("camera", "splice"))
    steps: dict[str, Step] = {
        "Pillow's decoding": lambda path, _: np.asarray(Image.open(path).convert("RGB")),
        "read_photo": lambda path, _: read_photo(path),
        **{name: partial(lambda n, _, pixels: extract(pixels, n), name) for name in _FEATURES},
        **{name: partial(_variant, name) for name in VARIANTS},
        "camera verdict, from the file": lambda path, _: camera.predict(path),
        "splice verdict, from the file": lambda path, _: splice.predict(path),
    }
    photos = [(path, read_photo(path)) for path in map(inputs.photo, SIZES)]
    heading("CPU ms per megapixel (× Pillow's decoding)", *SIZES)
    decoding: list[float] = []
    for name, step in steps.items():
        step(*photos[0])
        costs = [cpu_cost(partial(step, path), pixels) for path, pixels in photos]
        decoding = decoding or costs
        row(name, *(f"{c:.1f} ({c / unit:.1f}×)" for c, unit in zip(costs, decoding, strict=True)))
