"""Device matching and grouping on real photos, from a manifest whose `group` is one device.

python -m benchmarks.device_accuracy CAMERAS.csv WORK [--design] [--steps ...]

A group's name ends with its owner. Half of the owners, by a hash, were set aside while the method
was designed, and only their photos are scored. Every device with a photo to spare is searched.
"""

import argparse
import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks import classic_prnu as classic
from benchmarks.measuring import heading, row
from forensics import read_photo
from forensics.devices.fingerprint import fingerprint_of
from forensics.devices.residual import residual_of
from forensics.extraction.fanout import Runner
from forensics.extraction.grouping import FEATURE, device_groups
from forensics.extraction.keyed_results import KeyedResults
from forensics.judges.device.judge import DeviceJudge, Known
from forensics.judges.device.sharing import agreement_table, with_shared
from forensics.kernels.opencv import cv2
from forensics.photos.variants import ORIGINAL
from forensics.tasks import TASKS

REFERENCES = 8
MESSENGER = "messenger"


def listed(manifest: Path) -> pd.DataFrame:
    photos = pd.read_csv(manifest)
    owners = photos.group.str.rpartition("-")[2]
    photos["aside"] = [hashlib.sha256(owner.encode()).digest()[0] % 2 == 1 for owner in owners]
    photos["key"] = [hashlib.sha256(path.encode()).hexdigest() for path in photos.path]
    photos["path"] = [manifest.parent / path for path in photos.path]
    photos["is_known"] = photos.groupby("group").key.transform("size") > REFERENCES
    photos["is_reference"] = photos.is_known & (photos.groupby("group").key.rank() <= REFERENCES)
    return photos.sort_values("key")


def luma_of(path: Path) -> np.ndarray:
    return cv2.cvtColor(read_photo(path), cv2.COLOR_RGB2GRAY)


def sent(luma: np.ndarray) -> np.ndarray:
    picture = Image.fromarray(luma)
    picture.thumbnail((1600, 1600), Image.Resampling.LANCZOS, reducing_gap=None)
    saved = cv2.imencode(".jpg", np.asarray(picture), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return cv2.imdecode(saved, cv2.IMREAD_GRAYSCALE)


def prepare(photos: pd.DataFrame, results: KeyedResults, work: Path) -> None:
    """Decode each photo once. Its centre is written last, and marks it as done."""
    for photo in photos.itertuples():
        if not (centre := work / f"{photo.key}.npy").exists():
            luma = luma_of(photo.path)
            results.write(photo.key, ORIGINAL, residual_of(luma))
            if not photo.is_reference:
                results.write(photo.key, MESSENGER, residual_of(sent(luma)))
            np.save(centre, classic.centre(luma))


def searches(photos: pd.DataFrame, scored: pd.DataFrame, results: KeyedResults) -> pd.DataFrame:
    """Each photo against all the devices and, as a stranger, against all but its own."""
    labels, known = tuple(sorted(set(photos.group[photos.is_known]))), []
    for number, label in enumerate(labels):
        keys = photos.key[photos.is_reference & (photos.group == label)].tolist()
        made = fingerprint_of(len(keys), lambda at, keys=keys: results.read(keys[at]))
        known += [Known(number, view) for view in made.views]
    table, rate = agreement_table(Runner(), known), TASKS["device"].recipe().false_match_rate
    everyone, rows = DeviceJudge(labels, with_shared(known, table)[0], rate), []
    for label, own in scored.groupby("group"):
        others = [at for at, each in enumerate(known) if labels[each.label] != label]
        rest = with_shared([known[at] for at in others], table[np.ix_(others, others)])[0]
        for photo in own.itertuples():
            judges = {True: replace(everyone, known=rest)}
            if photo.is_known and not photo.is_reference:
                judges[False] = everyone
            for variant in (ORIGINAL, MESSENGER)[: 2 - photo.is_reference]:
                residual = results.read(photo.key, variant)
                for is_stranger, judge in judges.items():
                    values = np.r_[1, judge.compare(residual)][None]
                    found = judge.judge(values, np.zeros(1, int))
                    answer = found.verdicts[0], found.signs[0].strengths[0]
                    rows.append((photo.path, label, variant, is_stranger, *answer))
    found = pd.DataFrame(rows, columns=["path", "label", "variant", "stranger", "verdict", "score"])
    right = found.verdict == found.label
    return found.assign(right=right, wrong=found.verdict.isin(labels) & ~right)


def report_searches(found: pd.DataFrame) -> None:
    heading("Variant", "Own device", "Photos", "Matched", "Mean of devices", "Wrong")
    for (variant, is_stranger), part in found.groupby(["variant", "stranger"]):
        rates = part.right.mean(), part.groupby("label").right.mean().mean()
        row(variant, "absent" if is_stranger else "known", len(part), *rates, part.wrong.sum())
    heading("Device", "Photos", "Matched", "After a messenger")
    for label, part in found[~found.stranger].groupby("label"):
        shares = part.groupby("variant").right.mean()
        row(label, len(part) // 2, shares[ORIGINAL], shares[MESSENGER])


def report_classic(photos: pd.DataFrame, scored: pd.DataFrame, work: Path) -> None:
    references = photos[photos.is_reference].groupby("group").key.agg(list)
    crops = ([np.load(work / f"{key}.npy") for key in keys] for keys in references)
    fingerprints = np.stack([classic.fingerprint_of(each) for each in crops])
    asked = scored[~scored.is_reference]
    lumas = (np.load(work / f"{key}.npy") for key in asked.key)
    table = np.array(
        [classic.energies(fingerprints, y, classic.cleaned(classic.noise_of(y))) for y in lumas]
    )
    is_own = asked.group.to_numpy()[:, None] == references.index.to_numpy()
    own, other = (np.where(side, table, 0).max(axis=1) for side in (is_own, ~is_own))
    heading("Classic method's PCE", "Matched", "Strangers given a device")
    for limit in (classic.CUSTOMARY_PCE, np.quantile(other, 0.995)):
        row(limit, (own > np.maximum(other, limit))[asked.is_known].mean(), (other > limit).mean())


def report_groups(scored: pd.DataFrame, results: KeyedResults) -> None:
    shapes = [results.read(key).shape for key in scored.key]
    pile = scored.assign(shape=shapes, device=-1).sort_values(["shape", "key"], ignore_index=True)
    groups = device_groups(Runner(), results.store, pile.key.tolist(), pile["shape"].tolist())
    for number, group in enumerate(groups):
        pile.loc[list(group.members), "device"] = number
    grouped = pile[pile.device >= 0]
    sizes = grouped.groupby(["device", "group"]).size(), grouped.device.value_counts()
    right, made, true = ((n * (n - 1)).sum() for n in (*sizes, pile.group.value_counts()))
    heading("Photos", "Groups", "Left alone", "Pair precision", "Pair recall")
    row(len(pile), len(groups), len(pile) - len(grouped), right / made, right / true)
    pile.to_csv(f"{results.store}/groups.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("work", type=Path, help="a folder for about 10 GB, kept between runs")
    parser.add_argument("--design", action="store_true", help="use only the other owners")
    parser.add_argument("--steps", nargs="*", default=["search", "group", "classic"])
    options = parser.parse_args()
    photos, work = listed(options.manifest), options.work.absolute()
    photos = photos[~photos.aside] if options.design else photos
    scored = photos if options.design else photos[photos.aside]
    results = KeyedResults(str(work), FEATURE)
    prepare(photos[photos.is_reference | photos.key.isin(scored.key)], results, work)
    if "search" in options.steps:
        found = searches(photos, scored, results)
        found.to_csv(work / "searches.csv")
        report_searches(found)
    if "group" in options.steps:
        report_groups(scored, results)
    if "classic" in options.steps:
        report_classic(photos, scored, work)


if __name__ == "__main__":
    main()
