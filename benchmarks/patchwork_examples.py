"""Simulate the examples that `train_patchwork.py` learns from.

    python -m benchmarks.patchwork_examples CORPUS OUT

CORPUS holds cameras.csv and assorted.csv. No forgery set is read, and no owner that is scored.
"""

import argparse
import collections
import itertools
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.edit_hosts import for_the_web, hosts, messenger, saved
from forensics import read_photo
from forensics.errors import PhotoError
from forensics.jpeg.block_dct import BLOCK
from forensics.localization.blocks import LIMIT, measure_blocks
from forensics.localization.regions import resize, shrink_to
from forensics.photos.edits import EDITS, lettering
from forensics.photos.edits.kinds import change, edit, untouched
from forensics.photos.edits.shapes import Edited, any_window, between


class Kind(NamedTuple):
    side: int
    of_a_photo: int  # examples
    chances: tuple[float, ...]  # of `EDITS`
    shares: tuple[float, float]
    lossless: float  # the share that is not saved as JPEG at the end
    sent: float  # and that goes through a messenger after that


KINDS = {
    "full": Kind(1024, 5, (0.4, 0.1, 0.14, 0.14, 0.08, 0.14), (0.008, 0.35), 0.2, 0),
    "web": Kind(512, 6, (0.62, 0.05, 0.05, 0.05, 0.2, 0.03), (0.015, 0.3), 0.2, 0.3),
    "small": Kind(256, 14, (0.3, 0.02, 0.03, 0.02, 0.63, 0), (0.02, 0.5), 0.7, 0.05),
}
_CHANGES = {"tone": 0.1, "sharpen": 0.05, "caption": 0.05, "frame": 0.04, "palette": 0.02}
_OF_A_DEVICE = 60
_AT_ONCE = 40  # photos, which are each other's donors


def _cropped(photo: Edited, side: int, grid: int, rng: Generator) -> Edited:
    top, left = (at.start // grid * grid for at in any_window(photo.mask.shape, (side, side), rng))
    return Edited(*(plane[top : top + side, left : left + side] for plane in photo))


def _finished(picture: Edited, kind: Kind, rng: Generator) -> Edited:
    for name, chance in _CHANGES.items():
        picture = change(picture, name, rng) if rng.random() < chance else picture
    if rng.random() < kind.lossless:
        return picture
    qualities = [(85, 96), (70, 101), (20, 70)][rng.choice(3, p=[0.55, 0.42, 0.03])]
    return picture._replace(pixels=saved(picture.pixels, rng.integers(*qualities), rng))


def _measured(picture: Edited) -> np.ndarray:
    """The blocks' measures as bytes, and the mask as one more plane."""
    measures = np.rint(measure_blocks(picture.pixels) * (127 / LIMIT))
    truth = resize(picture.mask * np.uint8(127), measures.shape[1:])
    return np.concatenate([measures.astype(np.int8), [truth.astype(np.int8)]])


def _example(name: str, photo: np.ndarray, donor: np.ndarray, rng: Generator) -> np.ndarray:
    kind = KINDS[name]
    factor = between(rng, 0.6, 0.9) if rng.random() < kind.sent else 1
    # With room around it, so that an edit may cross the example's border.
    side = int((kind.side + 128) / factor) + 1
    if name == "full":
        picture = _cropped(untouched(photo), side, 64 if rng.random() < 0.88 else 1, rng)
    else:
        size, twice = (side, side), 0.6 if name == "small" else 0.2
        made = (
            lettering.page(size, rng)
            if rng.random() < 0.01
            else for_the_web(photo, size, rng, twice)
        )
        picture, donor = untouched(made), for_the_web(donor, size, rng, 0.1)
    for _ in range(rng.choice([0, 1, 2], p=[0.3, 0.45, 0.25])):
        chosen = rng.choice(EDITS, p=kind.chances)
        picture = edit(picture, chosen, between(rng, *kind.shares), rng, donor)
    picture = _finished(picture, kind, rng)
    picture = messenger(picture, factor, rng) if factor < 1 else picture
    return _measured(_cropped(picture, kind.side, 16 if rng.random() < 0.97 else 1, rng))


def _tiles(photo: np.ndarray, donor: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Of a whole photo with a few edits, measured as one. Most of what it teaches is restraint."""
    kind, picture = KINDS["full"], untouched(photo)
    for chosen in rng.choice(EDITS, rng.integers(6), p=kind.chances):
        picture = edit(picture, chosen, between(rng, 0.003, 0.06), rng, donor)
    measured, side = _measured(_finished(picture, kind, rng)), kind.side // BLOCK
    starts = (np.linspace(0, n - side, round(n / side)).astype(int) for n in measured.shape[1:])
    tiles = [measured[:, y : y + side, x : x + side] for y, x in itertools.product(*starts)]
    return [tiles[at] for at in rng.permutation(len(tiles))[:12]]


def _photos(paths: tuple[str, ...]) -> Iterator[np.ndarray]:
    for path in paths:
        try:
            photo = read_photo(path)
        except PhotoError:
            continue
        if min(photo.shape[:2]) >= 700:
            yield photo


def _write(out: Path, number: int, paths: tuple[str, ...]) -> None:
    rng, examples = np.random.default_rng(number), collections.defaultdict(list)
    donors: collections.deque[dict[str, np.ndarray]] = collections.deque(maxlen=8)
    for photo in _photos(paths):
        sizes = {"full": photo, "web": shrink_to(photo, 4e6), "small": shrink_to(photo, 1e6)}
        for name, kind in KINDS.items():
            if donors and (name != "full" or min(photo.shape[:2]) > 1.2 * kind.side):
                if name == "full":
                    examples[name] += _tiles(photo, donors[-1][name], rng)
                for at in rng.integers(len(donors), size=kind.of_a_photo):
                    examples[name].append(_example(name, sizes[name], donors[at][name], rng))
        donors.append(sizes)
    for name, made in examples.items():
        np.save(out / f"{name}-{number}.npy", made)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    options.out.mkdir(exist_ok=True)
    assorted = pd.read_csv(options.corpus / "assorted.csv").query("label == 'mixed'").path
    paths = [*hosts(options.corpus, most=_OF_A_DEVICE).query("part == 'network'").path]
    paths = np.random.default_rng(0).permutation([*paths, *(f"{options.corpus}/" + assorted)])
    with ProcessPoolExecutor() as pool:
        batches = enumerate(itertools.batched(paths.tolist(), _AT_ONCE))
        for done in [pool.submit(_write, options.out, *batch) for batch in batches]:
            done.result()


if __name__ == "__main__":
    main()
