"""Bring a store up to date: compute the requested rows that it lacks, and no others."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from forensics.extraction.batch import Job
from forensics.extraction.done import Extraction
from forensics.extraction.fanout import Runner
from forensics.extraction.keyed_results import KeyedResults
from forensics.extraction.measure import Measured, Needs, measure_pixels
from forensics.extraction.recheck import recheck
from forensics.extraction.survey import (
    contents_of,
    pixel_counts,
    surveyed_bytes,
    with_errors,
)
from forensics.features import feature_set
from forensics.photos.decode import decode
from forensics.store.index import digests, read_index
from forensics.store.manifest import Manifest, Segment
from forensics.store.segment import feature_key, write_segment
from forensics.store.selection import Request
from forensics.store.store import Store

_PUBLISH_SECONDS = 2.0

type Wanted = Mapping[str, Sequence[Request]]  # by feature set
# More work for a worker that has a photo's hash, bytes and pixels, so that it is decoded once.
type Alongside = Callable[[str, bytes, np.ndarray], object]


def for_all(photos: pd.DataFrame, variants: Sequence[str]) -> list[Request]:
    sound = np.flatnonzero(photos.error == "")
    return [Request(variant, sound) for variant in variants]


def _measure(
    store: str, alongside: Alongside | None, path: str, sha256: str, needs: Needs
) -> tuple[str, list[Measured]]:
    data = surveyed_bytes(path, sha256)
    pixels = decode(data, path)
    if alongside:
        alongside(sha256, data, pixels)
    measured = measure_pixels(pixels, needs)
    for at, item in enumerate(measured):
        if item.keyed:
            KeyedResults(store, item.feature).write(sha256, item.resolved, item.keyed)
            measured[at] = item._replace(keyed=None)
    # A variant that gives no picture is recorded too, or every run would try it again.
    for variant in needs.keys() - {item.variant for item in measured}:
        for spec in needs[variant]:
            blank = np.full(feature_set(spec).size, np.nan, np.float32)
            measured.append(Measured(spec, variant, "", blank))
    return sha256, measured


def _write(store: str, results: list[tuple[str, list[Measured]]]) -> list[Segment]:
    keys, values = defaultdict(list), defaultdict(list)
    for sha256, measured in results:
        for item in measured:
            keys[item.feature].append((sha256, item.variant, item.resolved))
            values[item.feature].append(item.values)
    return [
        write_segment(
            store, feature_key(feature_set(spec)), np.array(keys[spec], object), np.stack(rows)
        )
        for spec, rows in values.items()
    ]


def _missing(store: Store, photos: pd.DataFrame, wanted: Wanted) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the distinct photos that lack rows, in order of hash; and each photo's
    `Needs`. Equal needs are one object."""
    contents, content_of = contents_of(photos)
    hashes = digests(photos.sha256, contents)

    def plan(manifest: Manifest) -> tuple[np.ndarray, list[Needs]]:
        kinds: list[Needs] = [{}]
        kind_of = np.zeros(len(contents), np.int64)
        for name, requests in wanted.items():
            spec = feature_set(name).spec
            index = read_index(store.path, manifest, feature_key(feature_set(spec)))
            for variant, positions in requests:
                asked = np.unique(content_of[positions])
                asked = asked[asked >= 0]
                has = index.has(variant, hashes[asked])
                if feature_set(spec).definition.keyed:
                    asked_for = photos.sha256.iloc[contents[asked]]
                    has &= ~KeyedResults(store.path, spec).lost(variant, asked_for)
                lacking = asked[~has]
                before, inverse = np.unique(kind_of[lacking], return_inverse=True)
                kind_of[lacking] = len(kinds) + inverse
                kinds += [
                    {**needs, variant: tuple(dict.fromkeys((*needs.get(variant, ()), spec)))}
                    for needs in (kinds[kind] for kind in before)
                ]
        return kind_of, kinds

    kind_of, kinds = store.consistently(plan)
    return contents[kind_of > 0], np.array(kinds, object)[np.append(kind_of, 0)[content_of]]


def extract(
    runner: Runner,
    store: Store,
    photos: pd.DataFrame,
    features: Sequence[str],
    requests: Sequence[Request],
) -> Extraction:
    specs = (feature_set(spec).spec for spec in features)
    return extract_wanted(runner, store, photos, dict.fromkeys(specs, requests))


def extract_wanted(
    runner: Runner,
    store: Store,
    photos: pd.DataFrame,
    wanted: Wanted,
    alongside: Alongside | None = None,
    title: str = "Extracting features",
) -> Extraction:
    """As `extract`, where feature sets need different variants."""
    photos = with_errors(photos, recheck(runner, store, photos))
    missing, needs = _missing(store, photos, wanted)
    job = Job(title, partial(_measure, store.path, alongside), partial(_write, store.path))
    table = photos[["path", "sha256"]].assign(needs=needs)
    costs = pixel_counts(photos) * np.fromiter(map(len, needs), int)
    errors: dict[int, str] = {}
    unpublished: list[Segment] = []
    published = 0.0
    try:
        for outcome in runner.run(job, table, costs, missing):
            errors |= outcome.errors
            unpublished += outcome.result
            if time.monotonic() - published > _PUBLISH_SECONDS:
                store.add(unpublished)
                unpublished, published = [], time.monotonic()
    finally:
        store.add(unpublished)
    return Extraction(with_errors(photos, errors), photos.index[missing])
