"""A few measures of each 8 px block, which stay the same when the photo is turned or mirrored."""

import numpy as np

from forensics.jpeg.block_dct import BLOCK
from forensics.localization import block_texture
from forensics.localization.quantisation import marks_of
from forensics.localization.regions import blur

_LOGGED = block_texture.NAMES.index("across")
NAMES = (
    *block_texture.NAMES[:_LOGGED], "slant", "brightness", "blue", "red",
    "misfit", "odds", "weight", "odds_near", "odds_far", "mean_step", "coarse_step",
    "excess_detail", "excess_noise", "excess_chroma",
)  # fmt: skip
_SAVES, _EXCESSES = NAMES.index("misfit"), NAMES.index("excess_detail")
# What brings each texture, and each mean, to about one.
_UNITS = np.array([2.5] * (_LOGGED - 4) + [50, 20, 1, 1], np.float32)[:, None, None]
_MEAN_UNITS = np.array([400, 160, 160], np.float32)[:, None, None]
LIMIT = 4


def measure_blocks(pixels: np.ndarray) -> np.ndarray:
    """`NAMES` × block row × block column, as float32 within ±`LIMIT`."""
    textures, coarse = block_texture.block_textures(pixels)
    measures = np.empty((len(NAMES), *textures.shape[1:]), np.float32)
    np.log(textures[:_LOGGED] / _UNITS + 0.02, out=measures[:_LOGGED])
    measures[_LOGGED] = np.abs(np.log((textures[_LOGGED] + 4) / (textures[_LOGGED + 1] + 4)))
    measures[_LOGGED + 1 : _SAVES] = textures[-3:] / _MEAN_UNITS
    # Clipping at black or white knocks a block off every lattice, and takes its noise.
    is_sound = np.abs(coarse[0]) + 4 * textures[0] < 122 * BLOCK
    measures[_SAVES:_EXCESSES] = _saves(coarse, is_sound)
    measures[_EXCESSES:] = _excesses(measures, is_sound)
    return np.clip(measures, -LIMIT, LIMIT, out=measures)


def _saves(coarse: np.ndarray, is_sound: np.ndarray) -> list[np.ndarray]:
    steps, *maps = marks_of(coarse.reshape(len(coarse), -1).T, is_sound.ravel())
    misfit, odds, weight = (each.reshape(is_sound.shape) for each in maps)
    pooled = [
        np.arcsinh(2 * sigma * blur(odds, sigma) / np.sqrt(blur(weight, sigma) + 0.01))
        for sigma in (1.5, 5)
    ]
    table = [np.full_like(odds, np.log(step) - 1) for step in (steps[0], steps[1:9].mean())]
    return [np.arcsinh(misfit / 2), np.arcsinh(2 * odds), np.sqrt(weight), *pooled, *table]


def _excesses(measures: np.ndarray, is_sound: np.ndarray) -> np.ndarray:
    """Detail, noise and colour noise, less what brightness and coarse texture predict of them."""
    light, texture, edges = (measures[NAMES.index(n)] for n in ("brightness", "luma0", "luma1"))
    texture = (texture + edges) / 2
    terms = np.stack([np.ones_like(light), light, texture, light**2, texture**2, light * texture])
    observed = measures[[NAMES.index(name) for name in ("astride3", "astride5", "chroma2")]]
    given, wanted = (each[:, ::2, ::2][:, is_sound[::2, ::2]] for each in (terms, observed))
    weights = np.linalg.solve(given @ given.T + np.eye(len(terms)), given @ wanted.T)
    return 1.5 * (observed - np.tensordot(weights.T.astype(np.float32), terms, 1))
