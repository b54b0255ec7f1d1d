"""Score heat maps and masks, ours or another tool's, against true masks and labels."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from forensics.datasets.labels import splice_labels
from forensics.datasets.rates import auc
from forensics.errors import ForensicsError, UsageError
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.photos.masks import read_mask
from forensics.records import Problem, Summary
from forensics.verdicts import AUTHENTIC, SPLICED

CONVENTION = (
    "Means over forged photos with a usable mask, in which white is forged. Masks and heat maps "
    "are taken as they are; only pixel_f1_best_polarity gives credit for an inverted mask."
)
_LEVELS = 2**16 - 1

type Maps = tuple[np.ndarray, np.ndarray]  # a heat map and a mask, on the photo's stored grid


class PixelScores(NamedTuple):
    pixel_f1: float
    pixel_iou: float
    pixel_mcc: float
    pixel_auc: float
    pixel_f1_best_polarity: float  # the better of the mask's and its inverse's


def score_map(
    truth: np.ndarray, heatmap: np.ndarray, mask: np.ndarray | None = None
) -> PixelScores:
    """Score one photo's map.

    Args:
        truth: H×W, true where the photo is forged. It needs pixels of both kinds.
        heatmap: H×W, higher where more suspect: uint8, uint16, bool, or floats from 0 to 1.
        mask: H×W, true where the tool marks the photo. By default, where the heat map is over
            half of its range, or is 1 in a map of 0 and 1.
    """
    truth, levels = np.asarray(truth, bool), heat_levels(heatmap)
    half = 0 if levels.max() == 1 else np.iinfo(levels.dtype).max // 2
    mask = levels > half if mask is None else np.asarray(mask, bool)
    if not truth.shape == levels.shape == mask.shape or truth.all() or not truth.any():
        raise UsageError("The maps need one shape, and the truth both forged and untouched pixels.")
    hits = float(np.count_nonzero(truth & mask))
    misses, alarms = np.count_nonzero(truth) - hits, np.count_nonzero(mask) - hits
    clear = truth.size - hits - misses - alarms
    margins = (hits + misses) * (hits + alarms) * (clear + misses) * (clear + alarms)
    count = int(levels.max()) + 1
    inside, outside = (np.bincount(levels[side], minlength=count) for side in (truth, ~truth))
    cooler = np.cumsum(outside) - outside / 2
    f1 = 2 * hits / (2 * hits + alarms + misses)
    return PixelScores(
        f1,
        hits / (hits + alarms + misses),
        (hits * clear - alarms * misses) / margins**0.5 if margins else 0.0,
        float(inside @ cooler / inside.sum() / outside.sum()),
        max(f1, 2 * misses / (2 * misses + clear + hits)),
    )


def heat_levels(heatmap: np.ndarray) -> np.ndarray:
    """As unsigned integers, which can be counted instead of sorted."""
    if (heatmap := np.asarray(heatmap)).dtype in (np.uint8, np.uint16):
        return heatmap
    if not (heatmap.min() >= 0 and heatmap.max() <= 1):
        raise UsageError("A heat map must be of uint8 or uint16, or lie between 0 and 1.")
    return np.rint(heatmap.astype(np.float32) * _LEVELS).astype(np.uint16)


def _score_photo(
    maps_of: Callable[[str, str], Maps], path: str, sha256: str, mask: str, orientation: int
) -> PixelScores:
    heatmap, marked = maps_of(path, sha256)
    return score_map(read_mask(mask, marked.shape, orientation), heatmap, marked)


def score_results(
    runner: Runner, photos: pd.DataFrame, results: pd.DataFrame, maps_of: Callable[[str, str], Maps]
) -> tuple[Summary, pd.DataFrame]:
    """Whatever the source's labels and masks allow, and the results with each photo's scores.

    `results` has status, verdict and score. `maps_of` takes a photo's path and hash, on a worker.
    """
    try:
        labels = splice_labels(photos.label, None)
    except ForensicsError:
        labels = pd.Series("", photos.index)  # The sub-folders are not about splicing.
    done = results.status == "ok"
    forged, authentic = done & (labels == SPLICED), done & (labels == AUTHENTIC)
    sides = {"forgeries_caught": forged, "false_alarms": authentic}
    called = results.verdict == SPLICED
    means = {name: float(called[side].mean()) for name, side in sides.items() if side.any()}
    if len(means) == 2:
        both = forged | authentic
        suspicion = results.score[both].to_numpy(float)
        means["image_auc"] = auc(forged[both].to_numpy(), suspicion, np.flatnonzero(both))[0]
    if (photos["mask"] == "").all():
        return cast(Summary, means), results
    masked = photos[forged | (done & ~authentic & (photos["mask"] != ""))]
    job = Job("Scoring masks", partial(_score_photo, maps_of))
    scored, errors = runner.gather(job, masked[["path", "sha256", "mask", "orientation"]])
    table = pd.DataFrame(scored.values(), scored, PixelScores._fields, float).sort_index()
    if scored:
        means |= table.mean().to_dict() | {"pixel_f1_uninverted": float(table.pixel_f1.mean())}
    summary: Summary = {
        **cast(Summary, means),
        "masks": len(table),
        "unusable_masks": [
            Problem(path=photos.path[at], error=errors[at]) for at in sorted(errors)
        ],
        "convention": CONVENTION,
    }
    return summary, results.join(table)
