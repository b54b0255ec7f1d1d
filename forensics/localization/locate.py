"""From a photo's pixels to a verdict, a mask and the reasons for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forensics.localization import fusion, wording
from forensics.localization.evidence import Evidence
from forensics.localization.gathering import Gathered, gather
from forensics.localization.regions import glance_at, resize
from forensics.photos.limits import MIN_SIDE, checked_pixels
from forensics.verdicts import DOUBTFUL, INCONCLUSIVE, NOTHING_FOUND, SPLICED

VERSION = 5
_SCREEN = 0.3  # With so much drawn around it, a photo was scaled to fit.
# Cues read the photo itself; only the maps of a larger one are drawn at this size and enlarged.
_CANVAS_PIXELS = 2_000_000


@dataclass(frozen=True)
class Finding:
    """What `locate` makes of a photo.

    Attributes:
        verdict: `spliced`, `nothing_found` or `inconclusive`.
        score: From 0 to 1; higher is more suspect.
        cues: What each cue found, the most convincing first.
        obstacle: Why the photo could not be examined, or is too processed for finding nothing
            to mean anything.
        layers: The map of each cue that applied: small, uint8 and spanning the photo.
        is_framed: Whether bars, a frame or captions were left out.
    """

    verdict: str
    score: float
    cues: tuple[Evidence, ...]
    obstacle: str
    shape: tuple[int, int]
    small_heatmap: np.ndarray
    small_mask: np.ndarray
    layers: dict[str, np.ndarray]
    is_framed: bool = False

    @cached_property
    def heatmap(self) -> np.ndarray:
        """uint8, on the grid of the pixels that were given; white is suspect."""
        return resize(self.small_heatmap, self.shape)

    @cached_property
    def mask(self) -> np.ndarray:
        """bool, on the same grid: the most suspect region, whatever the verdict."""
        return resize(self.small_mask.view(np.uint8), self.shape).view(bool)

    @property
    def evidence(self) -> tuple[str, ...]:
        """In sentences, about the pixels the way up that they were given."""
        return self.sentences()

    def sentences(self, orientation: int = 1) -> tuple[str, ...]:
        """The evidence, about a photo that is shown with this EXIF orientation."""
        if self.obstacle:
            return (self.obstacle,)
        signs = [] if self.verdict == NOTHING_FOUND else wording.signs(self.cues, orientation)
        caveats = [] if self.verdict == SPLICED else [wording.NO_PROOF]
        scope = [wording.WITHIN_FRAME] * self.is_framed
        return (*signs, *scope, *wording.obstacles(self.cues), *caveats)


def locate(pixels: np.ndarray) -> Finding:
    """Look for pasted and copied regions, with every cue that is installed or registered.

    Args:
        pixels: A uint8 array: H×W×3, or H×W for grey, or H×W×4, whose alpha is dropped.
    """
    pixels = np.asarray(pixels)
    if pixels.ndim == 2 or pixels.shape[2:] == (1,):
        pixels = np.dstack([pixels] * 3)
    pixels = np.ascontiguousarray(pixels[..., :3] if pixels.shape[2:] == (4,) else pixels)
    if pixels.ndim == 3 and 0 < min(pixels.shape[:2]) < MIN_SIDE:
        return _no_answer(
            pixels, f"The photo is under {MIN_SIDE} px on a side: too small to judge."
        )
    return _concluded(gather(checked_pixels(pixels)), pixels)


def _concluded(gathered: Gathered, pixels: np.ndarray) -> Finding:
    if not gathered.readings:
        return _no_answer(pixels, gathered.conditions.obstacle)
    readings = {
        name: fusion.tell_copy_from_source(reading, gathered.readings)
        for name, reading in gathered.readings.items()
    }
    chances, canvas = fusion.weigh(readings), glance_at(pixels, _CANVAS_PIXELS)
    mask = fusion.draw_mask(readings, chances, canvas, len(canvas) / len(pixels))
    heat, score = fusion.draw_heat(readings, chances, mask), max(chances.values())
    cues = tuple(Evidence.of(name, readings[name], chance) for name, chance in chances.items())
    doubt = "" if score >= DOUBTFUL else _doubt(gathered)
    verdict = SPLICED if score >= fusion.CONVINCING else NOTHING_FOUND
    verdict = INCONCLUSIVE if doubt or DOUBTFUL <= score < fusion.CONVINCING else verdict
    maps = heat, mask, fusion.draw_layers(readings, mask.shape)
    return Finding(verdict, score, cues, doubt, pixels.shape[:2], *maps, gathered.framing.is_framed)


def _doubt(gathered: Gathered) -> str:
    """Why finding nothing would mean nothing."""
    if gathered.conditions.obstacle:
        return gathered.conditions.obstacle
    if gathered.conditions.is_worn:
        return wording.WORN
    return wording.FRAMED if gathered.framing.graphics >= _SCREEN else ""


def _no_answer(pixels: np.ndarray, obstacle: str) -> Finding:
    blank = np.zeros((1, 1), np.uint8)
    return Finding(INCONCLUSIVE, 0.0, (), obstacle, pixels.shape[:2], blank, blank > 0, {})
