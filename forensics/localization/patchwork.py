"""Patchwork: a small network finds blocks whose noise, detail and saves do not suit the rest."""

import functools
import threading
from pathlib import Path
from typing import Any

import numpy as np

from forensics.jpeg.block_dct import BLOCK
from forensics.kernels.opencv import cv2
from forensics.localization.blocks import NAMES, measure_blocks
from forensics.localization.reading import Reading
from forensics.localization.regions import blur, fill_holes, spanning, square

MEASURES = ("peak", "sureness", "rival")  # Not `chances`: a learner must not see a photo's size.
NETWORK = Path(__file__).with_name("patchwork.onnx")
_STRIDE = 16  # blocks, of the network's coarsest level
_FEW_BLOCKS = 25_000  # Up to here, the photo is read from four sides.
_FEWEST_CHANCES = 4000  # blocks. A smaller photo gives less to go on, so it gains no more.
# In units of 50 levels: near white; and, for a camera that clips lower, this far over the scene.
_BURNT, _GLARING = 2.35, 2.5
_AS_SURE = 0.7  # Other parts are marked if their peak is within so much of the highest.
_APART = 6  # blocks
_EVEN = 6  # So that a strength's logarithm follows the peak, down to where clean photos lie.
_RUNNING = threading.Lock()  # The network holds its input.


@functools.cache
def _network() -> Any:
    return cv2.dnn.readNetFromONNX(np.frombuffer(NETWORK.read_bytes(), np.uint8))


def _run(measures: np.ndarray) -> np.ndarray:
    _, rows, columns = measures.shape
    padded = np.pad(measures, ((0, 0), (0, -rows % _STRIDE), (0, -columns % _STRIDE)), "symmetric")
    with _RUNNING:
        _network().setInput(np.ascontiguousarray(padded[None]))
        return _network().forward()[0, 0, :rows, :columns].copy()


def _block_odds(pixels: np.ndarray) -> np.ndarray:
    """Each 8 px block's log odds of having been replaced."""
    measures = measure_blocks(pixels)
    turns = range(1 if measures[0].size > _FEW_BLOCKS else 4)
    odds = np.mean([np.rot90(_run(np.rot90(measures, k, (1, 2))), -k) for k in turns], axis=0)
    # A lamp or a window that burnt out is as blank as any fill.
    light = measures[NAMES.index("brightness")]
    is_burnt = light > min(_BURNT, max(light.max() - 0.2, np.median(light) + _GLARING))
    glare = np.minimum(3 * blur(is_burnt.astype(np.float32), 2.0), 1)
    return odds - np.clip(odds + 1, 0, 3) * glare


def examine(pixels: np.ndarray) -> Reading:
    odds, shape = _block_odds(pixels), pixels.shape
    smooth = blur(odds, 1.5)
    peak = float(smooth.max())
    # With nothing likelier than not, the best lead is still outlined.
    is_marked = odds > min(0.0, peak - 1.5)
    count, parts = cv2.connectedComponents(is_marked.view(np.uint8))
    peaks = np.full(count, -np.inf)
    np.maximum.at(peaks, parts[is_marked], smooth[is_marked])
    lead, region = parts == peaks.argmax(), fill_holes((peaks >= peaks.max() - _AS_SURE)[parts])
    is_apart = cv2.dilate(lead.view(np.uint8), square(_APART)) == 0
    measures = {
        "peak": peak,
        "sureness": float(odds[lead].mean()),
        # A photo that the network misreads gives it false leads in many places.
        "rival": float(smooth[is_apart].max(initial=0)),
        # A larger photo holds more coincidences.
        "chances": float(np.log(max(odds.size, _FEWEST_CHANCES))),
    }
    return Reading(
        float(np.exp(min(peak + _EVEN, 40))),
        measures,
        spanning(region, BLOCK, shape),
        spanning(odds, BLOCK, shape),
        slack=BLOCK // 2,
        claim="has noise, detail or compression marks that do not suit the rest of the photo",
    )
