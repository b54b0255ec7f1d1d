"""Fit the weights that tell a copy from a likeness: python -m benchmarks.fit_twins CORPUS

Clones are simulated in camera photos. The likenesses are whatever else matches in those photos.
"""

import argparse
import itertools
import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier

from benchmarks.edit_hosts import for_the_web, hosts, messenger, saved
from forensics import read_photo
from forensics.localization import twins
from forensics.localization.regions import resize, shrink_to
from forensics.localization.twin_check import MEASURES
from forensics.photos.edits import lettering
from forensics.photos.edits.kinds import change, edit, untouched
from forensics.photos.edits.shapes import Edited, between

_PHOTOS, _MEMBERS = 200, 5
_SIZES = ((256, 384), (400, 512), (480, 640), (684, 1024))


def _pictures(photo: np.ndarray, rng: Generator) -> Iterator[Edited]:
    reduced = shrink_to(photo, 4e6)
    sizes = [_SIZES[at] for at in rng.integers(len(_SIZES), size=2)]
    for pixels in (photo, *(for_the_web(reduced, size, rng) for size in sizes)):
        is_whole, picture = pixels is photo, untouched(pixels)
        if not is_whole and rng.random() < 0.1:
            picture = untouched(lettering.page(pixels.shape, rng))
        else:
            for kind in ("clone", rng.choice(["clone", "heal"])):
                picture = edit(
                    picture,
                    kind,
                    between(rng, *((0.001, 0.03) if is_whole else (0.004, 0.1))),
                    rng,
                    pixels,
                )
        picture = change(picture, "caption", rng) if rng.random() < 0.1 else picture
        if is_whole or rng.random() < 0.6:
            picture = picture._replace(pixels=saved(picture.pixels, rng.integers(70, 98), rng))
        yield messenger(picture, 0.4, rng) if is_whole and rng.random() < 0.15 else picture


def _rows(number: int, path: str) -> list[dict[str, float]]:
    rows = []
    for at, (pixels, mask) in enumerate(_pictures(read_photo(path), np.random.default_rng(number))):
        plane = twins.plane_of(pixels)
        truth = resize(mask * np.uint8(255), (len(plane) // 2, plane.shape[1] // 2)) > 127
        for found in twins.candidates(plane):
            sides = twins.both_sides(found, plane.shape, truth.shape)
            inside = max(side[truth].sum() / (side.sum() + 1e-9) for side in sides)
            rows.append({"photo": number, "picture": at, "inside": inside, **found.measures})
    return rows


def fit(rows: pd.DataFrame) -> None:
    """The mean of a few small networks, laid side by side as one."""
    rows = rows[~rows.inside.between(0.05, 0.5)]
    given = rows[list(MEASURES)].to_numpy()
    centre, scale = given.mean(axis=0), given.std(axis=0)
    hidden, output, bias = [], [], 0.0
    for seed in range(_MEMBERS):
        member = MLPClassifier(
            (12,), alpha=3, solver="lbfgs", max_iter=2000, tol=1e-3, random_state=seed
        )
        member.fit((given - centre) / scale, rows.inside > 0.5)
        weights = member.coefs_[0].T / scale
        hidden += np.column_stack([weights, member.intercepts_[0] - weights @ centre]).tolist()
        output += (member.coefs_[1][:, 0] / _MEMBERS).tolist()
        bias += member.intercepts_[1][0] / _MEMBERS
    layers = [np.round(layer, 4).tolist() for layer in (hidden, [*output, bias])]
    twins.WEIGHTS_FILE.write_text(json.dumps(layers) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    paths = hosts(parser.parse_args().corpus).query("part == 'network'").path[:_PHOTOS]
    with ProcessPoolExecutor() as pool:
        rows = pd.DataFrame(itertools.chain(*pool.map(_rows, itertools.count(), paths)))
    fit(rows)


if __name__ == "__main__":
    main()
