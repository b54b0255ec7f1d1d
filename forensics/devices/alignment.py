"""Lay one residual on another in each way that a phone or a messenger could have made it.

Their centres always coincide. Sizes only choose which ways are tried: they are never evidence.
"""

import itertools

import numpy as np

from forensics.devices.evidence import Agreements
from forensics.devices.pattern import Pattern, Shape, quantised
from forensics.devices.residual import SMALL_SIDE, Residual, resized, turned, turns_of

_TRIMMED = 32  # pixels that one mode of a camera may lack against another
_REACH = 2  # pixels by which stabilisation and the merging of frames move the pattern
SHIFTS = [by for by in itertools.product(range(-_REACH, _REACH + 1), repeat=2) if any(by)]


def _shares_pixels(own: Shape, other: Shape) -> bool:
    """Whether one may be a crop of the other, as 16:9 and square photos are."""
    is_small_square = own[0] == own[1] <= other[0]
    return is_small_square or any(abs(a - b) <= _TRIMMED for a, b in zip(own, other, strict=True))


class Aligner:
    """One residual, which keeps each form that it has taken: many devices have the same size."""

    def __init__(self, residual: Residual) -> None:
        self.residual = residual
        self._levels: dict[tuple[Pattern, float], np.ndarray] = {}
        self._laid: dict[tuple[Pattern, float, int, Shape], Pattern] = {}

    def _scaled(self, own: Pattern, scale: float) -> np.ndarray:
        if (own, scale) not in self._levels:
            if scale == 1:
                levels = own.levels()
            else:
                # A panorama enlarged to a square's height would not fit in memory.
                spare = max(0, own.width - int(4 * SMALL_SIDE / scale)) // 2
                middle = self._scaled(own, 1)[:, spare : own.width - spare]
                levels = quantised(resized(middle.astype(np.float32), scale))
            self._levels[own, scale] = levels
        return self._levels[own, scale]

    def _lay(self, own: Pattern, scale: float, quarters: int, shape: Shape) -> Pattern:
        if (scale, quarters, own.shape) == (1, 0, shape):
            return own
        if (key := (own, scale, quarters, shape)) not in self._laid:
            self._laid[key] = Pattern.of(turned(self._scaled(own, scale), quarters), shape)
        return self._laid[key]

    def agreements(self, other: Residual) -> list[Agreements]:
        """One for each turn that could bring this residual into line with the other."""
        own, found = self.residual, []
        turns = max(turns_of(own.shape), turns_of(other.shape), key=len)
        # A square keeps the sensor's height. Any other shape keeps its width.
        side = 0 if len(turns) == 4 else 1
        scale = other.small.shape[side] / own.small.shape[side]
        is_crop = _shares_pixels(own.shape, other.shape)
        is_repeat = is_crop and abs(scale - 1) < 0.02 and not (own.shrunk or other.shrunk)
        is_one_guess = bool(other.shrunk) and own.shape[side] >= other.shape[side] - _TRIMMED
        for quarters in turns:
            full = small = None
            if is_crop:
                full = self._lay(own.full, 1, quarters, other.shape).agreement(other.full)
            if not is_repeat:
                laid = self._lay(own.small, scale, quarters, other.small.shape)
                small = laid.agreement(other.small)
            if full is None or small is None or is_one_guess:
                found.append(Agreements(full, small, quarters))
            else:  # It was either cropped or shrunk, so the two do not add up.
                found += [Agreements(full, None, quarters), Agreements(None, small, quarters)]
        return found

    def best(self, other: Residual, pairs: int = 1) -> tuple[float, int]:
        """The highest score, and its quarter turns. `pairs` is as for `Agreements.score`."""
        return max((each.score(pairs), each.quarters) for each in self.agreements(other))

    def shifted(self, found: Agreements, other: Residual) -> Agreements:
        """With the best agreement at full size among the `SHIFTS`."""
        if found.full is None:
            return found
        laid = self._lay(self.residual.full, 1, found.quarters, other.shape)
        return found._replace(full=max(laid.shifted(*by).agreement(other.full) for by in SHIFTS))
