"""The pictures on which `locate` is scored: public forgeries, and edits of camera originals."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.controls import is_for_design, read_manifest
from benchmarks.edit_hosts import messenger, saved
from forensics import read_photo
from forensics.kernels.opencv import cv2
from forensics.localization.regions import blur, fill_holes, resize, square
from forensics.photos.edits import lettering
from forensics.photos.edits.kinds import change, edit, untouched
from forensics.photos.edits.shapes import between

PUBLIC = ("psbattles", "cocoglide", "coverage", "cvip", "noso")
PHONE_EDITS = ("paste", "inpaint", "clone", "retext", "paste", "heal")
_MESSENGER_SIDE = 1600


class Picture(NamedTuple):
    set: str
    kind: str  # of edit; empty for an untouched picture
    pixels: np.ndarray
    mask: np.ndarray | None = None


def sent(pixels: np.ndarray, rng: Generator) -> np.ndarray:
    factor = min(0.75, _MESSENGER_SIDE / max(pixels.shape))
    return messenger(untouched(pixels), factor, rng).pixels


def of_a_host(number: int, path: str, donor: str) -> Iterator[Picture]:
    """A camera original, an edit of it with the same photo saved alike, and innocent changes."""
    photo, rng = read_photo(path), np.random.default_rng([14, number])
    kind, quality = PHONE_EDITS[number % len(PHONE_EDITS)], rng.integers(85, 96)
    other = read_photo(donor) if kind == "paste" else photo
    forged = edit(untouched(photo), kind, between(rng, 0.005, 0.08), rng, other)
    both = [
        saved(pixels, quality, np.random.default_rng(number)) for pixels in (forged.pixels, photo)
    ]
    yield Picture("originals", "", photo)
    yield Picture("phone", kind, both[0], forged.mask)
    yield Picture("phone", "", both[1])
    if number % 4 == 0:
        yield Picture("phone, sent", kind, sent(both[0], rng))
        yield Picture("phone, sent", "", sent(both[1], rng))
    elif number % 4 == 1:
        yield Picture("tone", "", saved(change(untouched(photo), "tone", rng).pixels, quality, rng))
    else:
        small = untouched(sent(photo, rng))
        name = ("palette", "caption")[number // 4 % 2]
        changed = change(small, name, rng).pixels
        yield Picture(name, "", saved(changed, quality, rng) if rng.random() < 0.5 else changed)
        if number % 4 == 2:
            yield Picture("crushed", "", saved(small.pixels, rng.integers(10, 31), rng))
            screen = change(small, "screenshot", rng).pixels
            yield Picture(
                "screenshot", "", saved(screen, quality, rng) if number % 8 == 2 else screen
            )
        else:
            page = lettering.page((1100, 850), rng)
            yield Picture("pages", "", saved(page, quality, rng) if rng.random() < 0.5 else page)


def host_jobs(hosts: pd.DataFrame, count: int) -> list[tuple[int, str, str]]:
    """The devices take turns, and each paste comes from another device."""
    chosen = hosts.iloc[np.argsort(hosts.groupby("group").cumcount().to_numpy(), kind="stable")]
    paths = chosen.path[:count].tolist()
    return list(zip(itertools.count(), paths, np.roll(paths, 1).tolist()))


def public_jobs(corpus: Path, *, design: bool) -> list[tuple[str, str, bool, str, str]]:
    jobs = []
    for name in PUBLIC:
        photos = read_manifest(corpus / f"{name}.csv").astype({"group": "str"})
        photos = photos[is_for_design(photos) == design]
        hosts = photos[photos.label == "authentic"].groupby("group").path.first()
        jobs += [
            (name, row.path, row.label != "authentic", row.mask, hosts.get(row.group, ""))
            for row in photos.itertuples()
        ]
    return jobs


def of_a_public_photo(
    name: str, path: str, is_forged: bool, mask: str, host: str
) -> Iterator[Picture]:
    pixels, truth = read_photo(path), None
    if mask:
        truth = resize(cv2.imread(mask, cv2.IMREAD_GRAYSCALE), pixels.shape) > 127
    elif is_forged and host and name == "psbattles":
        truth = _difference(pixels, read_photo(host))
    yield Picture(name, "forged" * is_forged, pixels, truth)
    if name == "psbattles":
        yield Picture(
            "psbattles, sent", "forged" * is_forged, sent(pixels, np.random.default_rng(0))
        )


def _difference(edited: np.ndarray, host: np.ndarray) -> np.ndarray | None:
    """Where an edit differs from its host, once they are aligned. None if that is most of it."""
    factor = min(1, 800 / max(edited.shape))
    small, other = (
        cv2.resize(each, None, fx=by, fy=by, interpolation=cv2.INTER_AREA)
        for each, by in ((edited, factor), (host, min(1, 800 / max(host.shape))))
    )
    (these, mine), (those, theirs) = (
        cv2.SIFT_create(2000).detectAndCompute(each, None) for each in (small, other)
    )
    matches = [
        a for a, b in cv2.BFMatcher().knnMatch(theirs, mine, 2) if a.distance < 0.7 * b.distance
    ]
    if len(matches) < 12:
        return None
    pairs = np.float32([(those[m.queryIdx].pt, these[m.trainIdx].pt) for m in matches])
    affine, _ = cv2.estimateAffine2D(pairs[:, 0].copy(), pairs[:, 1].copy())
    aligned = cv2.warpAffine(other, affine, small.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    differs = cv2.absdiff(blur(small, 1.5), blur(aligned, 1.5)).max(axis=2) > 14
    opened = cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_OPEN, square(1))
    mask = fill_holes(cv2.morphologyEx(opened, cv2.MORPH_CLOSE, square(4)) > 0)
    return resize(mask * np.uint8(255), edited.shape) > 127 if 0.001 < mask.mean() < 0.6 else None
