"""Residuals beside the classic method, a search of 100 devices, and grouping at two sizes.

All in one process, by its CPU time. The pile's residuals are drawn at random, since thousands of
12 MP photos take hours to simulate; what it costs to compute one is measured on a few JPEGs.
"""

import hashlib
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks import classic_prnu as classic
from benchmarks.inputs import Inputs
from benchmarks.measuring import heading, row, usage
from forensics import read_photo
from forensics.devices.fingerprint import View
from forensics.devices.pattern import Pattern
from forensics.devices.residual import Residual, residual_of
from forensics.extraction.extract import extract, for_all
from forensics.extraction.fanout import Runner
from forensics.extraction.grouping import FEATURE, device_groups
from forensics.extraction.keyed_results import KeyedResults
from forensics.extraction.survey import survey
from forensics.judges.device.judge import DeviceJudge, Known
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL
from forensics.store.store import Store

PHOTOS_A_DEVICE = 40
LONE_SHARE = 0.2


def cpu(work: Callable[[], object], repeats: int = 1) -> float:
    spent = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        spent.append(time.process_time() - started)
    return float(np.median(spent))


def drawn(like: Residual, device: int, photo: int) -> Residual:
    """One pixel in sixteen is the device's: two photos then agree as an iPhone's do."""
    shared, own = np.random.default_rng([0, device]), np.random.default_rng([1, photo])

    def pattern(model: Pattern) -> Pattern:
        fixed, noise = (rng.bit_generator.random_raw(model.bits.shape) for rng in (shared, own))
        chosen = np.bitwise_and.reduce(
            np.random.default_rng([2, photo]).bit_generator.random_raw((4, *model.bits.shape[1:]))
        )
        return Pattern(fixed & chosen | noise & ~chosen, model.width)

    return Residual(pattern(like.full), pattern(like.small))


def _one_photo(pixels: np.ndarray) -> None:
    residual, megapixels = residual_of(pixels), pixels.size / 3e6
    views = (View(drawn(residual, at, at), 8, 40.0, 15.0) for at in range(100))
    judge = DeviceJudge(tuple(map(str, range(100))), tuple(map(Known, range(100), views)), 0.001)
    steps = {
        "Residual": (lambda: residual_of(pixels), 5),
        "Classic residual": (lambda: classic.cleaned(classic.noise_of(pixels[..., 1])), 1),
        "Search of 100 devices, with no match": (lambda: judge.compare(residual), 5),
    }
    heading("Step, at 12 MP", "CPU ms per MP")
    for name, (step, repeats) in steps.items():
        row(name, 1000 * cpu(step, repeats) / megapixels)


def _stored_residual(inputs: Inputs, work: Path, count: int = 12) -> float:
    photos = survey(Runner(), list_source(inputs.full_size(count)).photos)
    store, requests = Store.create(str(work / "store")), for_all(photos, [ORIGINAL])
    return cpu(lambda: extract(Runner(), store, photos, [FEATURE], requests)) / count


def _pile(like: Residual, count: int, store: Path, residual_seconds: float) -> None:
    lone = int(LONE_SHARE * count)
    devices = np.r_[np.arange(lone), lone + np.arange(count - lone) // PHOTOS_A_DEVICE]
    devices = np.random.default_rng(0).permutation(devices)  # So pre-sorting is of no help.
    hashes = [hashlib.sha256(str(photo).encode()).hexdigest() for photo in range(count)]
    for photo, sha256 in enumerate(hashes):
        KeyedResults(str(store), FEATURE).write(
            sha256, ORIGINAL, drawn(like, devices[photo], photo)
        )
    groups = []
    with usage() as used:
        shapes = [like.shape] * count
        spent = cpu(lambda: groups.extend(device_groups(Runner(), str(store), hashes, shapes)))
    whole = sum(
        len(group.members) == PHOTOS_A_DEVICE and len(set(devices[list(group.members)])) == 1
        for group in groups
    )
    stored = sum(path.stat().st_size for path in store.rglob("*.npz")) / count / 1e6
    found = f"{whole} of {(count - lone) // PHOTOS_A_DEVICE}"
    row(count, 1000 * spent / count, 1 + spent / count / residual_seconds, used.own, stored, found)
    shutil.rmtree(store)


def run(inputs: Inputs, work: Path) -> None:
    pixels = read_photo(inputs.photo("12 MP"))
    _one_photo(pixels)
    like, seconds = residual_of(pixels), _stored_residual(inputs, work)
    print(f"\nFrom a JPEG to a stored residual: {1000 * seconds:.0f} ms")
    heading("Photos", "Grouping, ms a photo", "× residuals", "Peak MB", "MB a photo", "Found whole")
    for count in map(inputs.scaled, (500, 5000)):
        _pile(like, count, work / "pile", seconds)
