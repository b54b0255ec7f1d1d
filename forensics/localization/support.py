"""Whether a second cue bears a lead out. Alone, a hard edge or a likeness is often innocent."""

import dataclasses

import numpy as np

from forensics.localization.reading import Reading
from forensics.localization.regions import resize

_SEAM_SUPPORT = -2.0, 2.0
_SURE_TWINS, _UNSURE_TWINS = 6.0, 4.5  # log strengths; the second is the most for a lead elsewhere


def mean_odds(witness: Reading, region: np.ndarray) -> float:
    inside = resize(region, witness.odds.shape)
    return float((witness.odds * inside).sum() / (inside.sum() + 1e-9))


def supported(readings: dict[str, Reading]) -> dict[str, Reading]:
    """With the measure `support`, for the leads that another cue can speak to."""

    def stands_out(name: str) -> float:
        """How much more the network suspects the lead than the rest of the photo."""
        witness, region = readings["patchwork"], readings[name].region
        return mean_odds(witness, region) - mean_odds(witness, 1 - region)

    def rechecked(copy: Reading) -> float:
        """`twins` checks the same placements more closely, but is seldom sure in a coarse JPEG."""
        twins = readings["twins"]
        ends = twins.region + (0 if twins.twin is None else resize(twins.twin, twins.region.shape))
        is_there = (resize(copy.region, ends.shape) * ends).any()
        return min(float(np.log1p(twins.strength)), _SURE_TWINS if is_there else _UNSURE_TWINS)

    supports = {
        "seams": float(np.clip(stands_out("seams"), *_SEAM_SUPPORT)),
        "jpeg_history": stands_out("jpeg_history"),
        "copy_move": rechecked(readings.get("copy_move", Reading())) - _SURE_TWINS,
    }
    return readings | {
        name: dataclasses.replace(lead, measures=lead.measures | {"support": support})
        for name, support in supports.items()
        if (lead := readings.get(name))
    }
