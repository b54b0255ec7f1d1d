"""Compute feature sets over the variants of one photo, from one decoding."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from forensics.extraction.survey import surveyed_bytes
from forensics.features import feature_set
from forensics.photos.decode import decode
from forensics.photos.variants import make_variants
from forensics.threads import side_by_side

type Needs = Mapping[str, Sequence[str]]  # feature sets, by variant
type Compare = Callable[[Any], np.ndarray]  # from a keyed result to further values of its row


class Measured(NamedTuple):
    feature: str
    variant: str
    resolved: str
    values: np.ndarray
    keyed: Any = None


def _measured(variant: str, resolved: str, picture: np.ndarray, spec: str) -> Measured:
    chosen = feature_set(spec)
    keyed = chosen.definition.keyed
    result = keyed and keyed.compute(picture)
    return Measured(spec, variant, resolved, chosen.compute(picture), result)


def measure_pixels(pixels: np.ndarray, needs: Needs) -> list[Measured]:
    return [
        measured
        for made in make_variants(pixels, needs)
        for measured in side_by_side(partial(_measured, *made), needs[made[0]], made[2].shape)
    ]


def feature_rows(
    pixels: np.ndarray, features: Sequence[str], variant: str, compare: Compare | None = None
) -> np.ndarray:
    """A row for each tile of one variant, with the feature sets side by side."""
    measured = measure_pixels(pixels, {variant: features})
    parts = [item.values[feature_set(item.feature).columns] for item in measured]
    if not parts:
        return np.empty((0, 0), np.float32)
    rows = np.concatenate(parts).reshape(len(parts) // len(features), -1)
    if not compare:
        return rows
    return np.hstack([rows, [compare(item.keyed) for item in measured if item.keyed]])


def warm_up(spec: str) -> None:
    """Compile a feature set's kernels, or load them from the cache."""
    pixels = np.random.default_rng(0).integers(100, 120, (256, 256, 3), np.uint8)
    _measured("", "", pixels, spec)


def surveyed_pixels(path: str, sha256: str) -> np.ndarray:
    return decode(surveyed_bytes(path, sha256), path)
