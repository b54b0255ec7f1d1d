"""Score located splices against true masks and labels."""

from typing import Any

import numpy as np
import pandas as pd

from forensics.datasets.labels import splice_labels
from forensics.errors import ForensicsError, PhotoError
from forensics.evaluation.metrics import auc
from forensics.judges.judge import AUTHENTIC, SPLICED
from forensics.photos.decode import read_photo

CONVENTION = (
    "Means over forged photos with a usable mask, in which white is forged. pixel_f1 takes the "
    "better of the mask and its inverse; pixel_f1_uninverted and pixel_mcc take the mask as it "
    "is; pixel_auc takes the heat map as it is."
)


def _f1(hits: float, false_alarms: float, misses: float) -> float:
    return 2 * hits / (2 * hits + false_alarms + misses)


def pixel_scores(truth: np.ndarray, mask: np.ndarray, heatmap: np.ndarray) -> dict[str, float]:
    hits = float(np.count_nonzero(truth & mask))
    misses, false_alarms = np.count_nonzero(truth) - hits, np.count_nonzero(mask) - hits
    clear = truth.size - hits - misses - false_alarms
    margins = (hits + misses) * (hits + false_alarms) * (clear + misses) * (clear + false_alarms)
    inside, outside = (np.bincount(heatmap[side], minlength=256) for side in (truth, ~truth))
    cooler = np.cumsum(outside) - outside / 2
    return {
        "pixel_f1": max(_f1(hits, false_alarms, misses), _f1(misses, clear, hits)),
        "pixel_f1_uninverted": _f1(hits, false_alarms, misses),
        "pixel_mcc": (hits * clear - false_alarms * misses) / margins**0.5 if margins else 0.0,
        "pixel_auc": float(inside @ cooler / inside.sum() / outside.sum()),
    }


def _true_mask(path: str, shape: tuple[int, ...]) -> np.ndarray:
    if not path:
        raise PhotoError("no mask is given")
    levels = read_photo(path).max(axis=2)
    if levels.shape != shape:
        sizes = (f"{width}×{height}" for height, width in (levels.shape, shape))
        raise PhotoError("the mask is {} px and the photo {} px".format(*sizes))
    # Masks are saved as 0 and 255, or as 0 and 1.
    truth = levels > (127 if levels.max() > 1 else 0)
    if truth.all() or not truth.any():
        raise PhotoError("the mask covers everything" if truth.any() else "the mask is empty")
    return truth


def score_findings(photos: pd.DataFrame, results: pd.DataFrame, folder: str) -> dict[str, Any]:
    """Whatever the source's labels and masks allow; nothing if it has neither."""
    try:
        labels = splice_labels(photos.label, None)
    except ForensicsError:
        labels = pd.Series("", photos.index)  # The sub-folders are not about splicing.
    done = results.status == "ok"
    forged, authentic = done & (labels == SPLICED), done & (labels == AUTHENTIC)
    scores: dict[str, Any] = {}
    for name, side in (("forgeries_caught", forged), ("false_alarms", authentic)):
        if side.any():
            scores[name] = float((results.verdict[side] == SPLICED).mean())
    if forged.any() and authentic.any():
        both = forged | authentic
        suspicion = results.score[both].to_numpy(float)
        scores["image_auc"] = auc(forged[both].to_numpy(), suspicion, np.flatnonzero(both))[0]
    if (photos["mask"] == "").all():
        return scores
    scored, unusable = [], []
    for at in photos.index[forged | (done & ~authentic & (photos["mask"] != ""))]:
        mask, heat = (read_photo(f"{folder}/{results[k][at]}")[..., 0] for k in ("mask", "heatmap"))
        try:
            scored.append(pixel_scores(_true_mask(photos["mask"][at], mask.shape), mask > 0, heat))
        except PhotoError as error:
            unusable.append({"path": photos.path[at], "error": str(error)})
    scores |= pd.DataFrame(scored).mean().to_dict()
    return scores | {"masks": len(scored), "unusable_masks": unusable, "convention": CONVENTION}
