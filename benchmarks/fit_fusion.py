"""Fit the curves that turn the learned cues' leads into chances.

    python -m benchmarks.fit_fusion CORPUS

It rewrites forensics/localization/weights.json. Every edit is simulated, on owners that neither
the network nor the scores have seen.
"""

import argparse
import itertools
import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.edit_hosts import for_the_web, hosts, saved
from benchmarks.edit_sets import Picture, host_jobs, of_a_host, sent
from forensics import read_photo
from forensics.localization.cues import WEIGHTS_FILE
from forensics.localization.gathering import Gathered, gather
from forensics.localization.regions import resize, shrink_to
from forensics.photos.edits.kinds import change, edit, untouched
from forensics.photos.edits.shapes import between

_HOSTS = 60
_MOSTLY = 0.4
# The measures that count besides the strength; the log strength from which a lead is fitted, since
# the many weaker ones would flatten the curve where it decides; and by how much a false lead
# outweighs a true one. Most photos that an analyst sees are untouched.
_FITTED = {"patchwork": (["rival", "chances"], 0, 6), "twins": ([], 4, 9)}
_SIZES = ((256, 256), (256, 384), (256, 384), (400, 512), (576, 768))
_WEB_EDITS = {"paste": 0.55, "clone": 0.2, "regenerate": 0.15, "inpaint": 0.05, "heal": 0.05}
_CHANGES = {"tone": 0.12, "caption": 0.08, "frame": 0.04}


def _for_the_web(number: int, path: str, donor: str) -> Iterator[Picture]:
    photo, other = (shrink_to(read_photo(each), 4e6) for each in (path, donor))
    rng = np.random.default_rng([15, number])
    # A reduced photo has lost its noise, and the network is most often misled there.
    for copy in (sent(photo, rng), sent(other[::-1], rng)):
        yield Picture("sent", "", copy)
    for size in (_SIZES[at] for at in rng.integers(len(_SIZES), size=4)):
        host, kind = (
            untouched(for_the_web(photo, size, rng)),
            rng.choice([*_WEB_EDITS], p=[*_WEB_EDITS.values()]),
        )
        forged = edit(host, kind, between(rng, 0.02, 0.3), rng, for_the_web(other, size, rng))
        seed = rng.integers(2**32)
        for picture, name in ((host, ""), (forged, kind)):
            alike = np.random.default_rng(seed)
            for changed in itertools.compress(_CHANGES, alike.random(3) < [*_CHANGES.values()]):
                picture = change(picture, changed, alike)
            pixels = picture.pixels
            for _ in range(alike.choice(3, p=[0.25, 0.6, 0.15])):
                pixels = saved(pixels, alike.integers(65, 100), alike)
            yield Picture("web", name, pixels, picture.mask if name else None)


def pictures(*job: object) -> Iterator[Picture]:
    """Without the forgeries that have no mask, whose true leads would pass for false ones."""
    every = itertools.chain(of_a_host(*job), _for_the_web(*job))
    return (each for each in every if not each.kind or each.mask is not None)


def leads(gathered: Gathered, mask: np.ndarray | None) -> Iterator[dict[str, object]]:
    """Each cue's lead, with the share of it that lies in the edit."""
    for name, found in gathered.readings.items():
        if found.region.any():
            ends = [end for end in (found.region, found.twin) if end is not None]
            truth = 0 if mask is None else resize(mask.astype(np.float32), found.region.shape)
            yield found.measures | {
                "cue": name,
                "slope": np.log1p(found.strength),
                "is_forged": mask is not None,
                "inside": max((end * truth).sum() / (end.sum() + 1e-9) for end in ends),
            }


def fit(rows: pd.DataFrame) -> dict[str, dict[str, object]]:
    # A forgery with the wrong region marked is neither a true lead nor clearly a false one.
    rows, weights = rows[(rows.inside > _MOSTLY) | ~rows.is_forged], {}
    for name, (measures, least, caution) in _FITTED.items():
        own = rows[(rows.cue == name) & (rows.slope >= least)]
        model = LogisticRegression(class_weight={False: caution, True: 1}, max_iter=1000)
        model.fit(own[["slope", *measures]], own.is_forged)
        intercept, slope, *others = np.round([*model.intercept_, *model.coef_[0]], 3).tolist()
        weights[name] = {
            "slope": slope,
            "intercept": intercept,
            "weights": dict(zip(measures, others, strict=True)),
        }
    return weights


def _rows(job: tuple[int, str, str]) -> list[dict[str, object]]:
    return [row for each in pictures(*job) for row in leads(gather(each.pixels), each.mask)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    jobs = host_jobs(hosts(parser.parse_args().corpus).query("part == 'fusion'"), _HOSTS)
    with ProcessPoolExecutor() as pool:
        weights = fit(pd.DataFrame(itertools.chain(*pool.map(_rows, jobs))))
    earlier = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    weights = {name: curve | weights.get(name, {}) for name, curve in earlier.items()}
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
