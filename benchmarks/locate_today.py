"""Score `locate` on today's edits: python -m benchmarks.locate_today CORPUS [--design]

It reads the owners and the halves of the public sets that shaped neither the cues nor the weights.
"""

import argparse
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.edit_hosts import hosts
from benchmarks.edit_sets import Picture, host_jobs, of_a_host, of_a_public_photo, public_jobs
from benchmarks.measuring import heading, row
from forensics.localization.cues import OURS
from forensics.localization.fusion import CONVINCING
from forensics.localization.locate import locate
from forensics.verdicts import INCONCLUSIVE, SPLICED

_HOSTS = 96


def _scored(pictures: Callable[..., Iterator[Picture]], job: tuple) -> list[dict[str, object]]:
    rows = []
    for name, kind, pixels, mask in pictures(*job):
        found = locate(pixels)
        f1 = (
            np.nan
            if mask is None
            else 2 * (found.mask & mask).sum() / (found.mask.sum() + mask.sum())
        )
        facts = {
            "set": name,
            "kind": kind,
            "verdict": found.verdict,
            "score": found.score,
            "f1": f1,
        }
        rows.append(facts | {each.cue: each.chance for each in found.cues})
    return rows


def _print(rows: pd.DataFrame) -> None:
    rows = rows.assign(is_called=rows.verdict == SPLICED, is_unsure=rows.verdict == INCONCLUSIVE)
    heading(
        "Set",
        "Edited",
        "Untouched",
        "AUC",
        "Found",
        "F1",
        "Masks",
        "False alarms",
        "Edited, read as clean",
        "Untouched, inconclusive",
    )
    for name, own in rows.groupby("set"):
        edited, clean = own[own.kind != ""], own[own.kind == ""]
        area = roc_auc_score(own.kind != "", own.score) if len(edited) else ""
        found = edited.is_called.mean(), edited.f1.mean(), edited.f1.count()
        missed = (~edited.is_called & ~edited.is_unsure).mean()
        row(
            name,
            len(edited),
            len(clean),
            area,
            *found,
            clean.is_called.mean(),
            missed,
            clean.is_unsure.mean(),
        )
    heading("Edit of a phone photo", "Found", "F1")
    for kind, own in rows.query("set == 'phone' and kind != ''").groupby("kind"):
        row(kind, own.is_called.mean(), own.f1.mean())
    convinced = rows[list(OURS)] >= CONVINCING
    alone = convinced[(convinced.sum(axis=1) == 1) & (rows.kind != "")]
    heading("Edits that one cue alone finds", *OURS)
    for name, own in alone.groupby(rows.set):
        row(name, *own.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--design", action="store_true", help="read the other owners and halves")
    parser.add_argument("--rows", type=Path, help="write every answer to this CSV file")
    options = parser.parse_args()
    photos = hosts(options.corpus)
    photos = photos[photos.part == ("fusion" if options.design else "scored")]
    jobs = [(of_a_host, job) for job in host_jobs(photos, _HOSTS)]
    jobs += [(of_a_public_photo, job) for job in public_jobs(options.corpus, design=options.design)]
    with ProcessPoolExecutor() as pool:
        rows = pd.DataFrame(itertools.chain(*pool.map(_scored, *zip(*jobs, strict=True))))
    if options.rows:
        rows.to_csv(options.rows, index=False)
    _print(rows)


if __name__ == "__main__":
    main()
