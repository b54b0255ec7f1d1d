"""The extraction flow beside a bare process pool, on the same cores."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from dask.system import CPU_COUNT
from PIL import Image

import flows
from benchmarks.inputs import Inputs
from benchmarks.measuring import command, heading, row, seconds, started
from forensics import features, read_photo
from tests.features.plain import TWINS


def _kernels(path: Path) -> list[np.ndarray]:
    pixels = read_photo(path)
    return [features.extract(pixels, name) for name in TWINS]


def _plain(path: Path) -> list[np.ndarray]:
    pixels = np.asarray(Image.open(path).convert("RGB"))
    return [twin(pixels) for twin in TWINS.values()]


def _pool_rate(work: object, paths: list[Path], warm: list[Path]) -> float:
    with ProcessPoolExecutor(CPU_COUNT, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(work, warm * 10))
        chunk = max(1, len(paths) // (100 * CPU_COUNT))
        return len(paths) / seconds(lambda: list(pool.map(work, paths, chunksize=chunk)))


def run(inputs: Inputs, work: Path) -> None:
    warm = list(inputs.small(10).rglob("*.jpg"))
    full_size = inputs.full_size(inputs.scaled(200))
    heading("Photos", "Count", "Pool (/s)", "Flow (/s)", "Share")
    for name, source in (("12 MP", full_size), ("384×256", inputs.small(inputs.scaled(10_000)))):
        paths = list(source.rglob("*.jpg"))
        pool = _pool_rate(_kernels, paths, warm)
        with started():
            flows.extract(inputs.small(200), store=work / f"warm {name}")
            flow = len(paths) / seconds(flows.extract, source, store=work / name)
        row(name, len(paths), pool, flow, flow / pool)
    paths = list(full_size.rglob("*.jpg"))
    plain = _pool_rate(_plain, paths[:CPU_COUNT], warm[:1])
    shell = len(paths) / seconds(command, "extract", full_size, cwd=work)
    heading(
        "12 MP photos", "Plain libraries in a pool (/s)", "Command, with start-up (/s)", "Ratio"
    )
    row(len(paths), plain, shell, shell / plain)
