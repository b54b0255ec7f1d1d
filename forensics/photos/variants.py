"""Variants: deterministic alterations and crops of a photo, by name.

A name is a chain of steps joined by `+`. Most give one picture. `tiles` gives several, each
under a resolved name that includes its origin, and a picture that ends up too small is dropped.
"""

import io
import itertools
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from forensics.errors import UsageError
from forensics.photos.edits import CHANGES, EDITS
from forensics.photos.limits import MIN_SIDE, refuse_large
from forensics.photos.tiles import tile_origins
from forensics.registry import Registry

ORIGINAL = "original"
# A first step that gives authentic photos the forgeries' JPEG tables; see `datasets.plan`.
MATCH = "match"
ALTERATIONS = (
    "jpeg70", "jpeg90", "resize0.5", "resize0.8", "resize1.5", "resize2.0", "gamma0.8", "gamma1.2",
)  # fmt: skip
SHORTHANDS = {
    "alterations": ALTERATIONS,
    "quadrants": (ORIGINAL, "quadrant1", "quadrant2", "quadrant3", "quadrant4"),
    "turns": ("rotate90", "rotate180", "rotate270"),
    "flips": ("fliph", "flipv"),
    "edits": EDITS,
    "innocent": CHANGES,
}
TILES = re.compile(r"tiles(\d+)(?:max([1-9]\d*))?")
# A number after the name asks for another draw.
EDIT, CHANGE = (re.compile(rf"({'|'.join(names)})(\d*)") for names in (EDITS, CHANGES))
_NUMBER = r"(\d*\.?\d+)"
_QUALITY = r"(100|[1-9]\d?)"
_LARGEST_BLOCK = 64
_DRAWN_FROM = 7  # every so many pixels
# JFIF's conversions, each row with its offset. Pillow's own round down.
_YCBCR = ((0.299, 0.587, 0.114, 0), (-0.16874, -0.33126, 0.5, 128), (0.5, -0.41869, -0.08131, 128))
_RGB = (1, 0, 1.402, -179.456, 1, -0.34414, -0.71414, 135.46, 1, 1.772, 0, -226.816)


def _resaved(pixels: np.ndarray, **settings: object) -> np.ndarray:
    saved = io.BytesIO()
    Image.fromarray(pixels).save(saved, "JPEG", **settings)
    return np.array(Image.open(saved))


def _jpeg(pixels: np.ndarray, quality: str | int) -> np.ndarray:
    return _resaved(pixels, quality=int(quality))


def _tables(pixels: np.ndarray, subsampling: str, tables: str) -> np.ndarray:
    steps = np.frombuffer(bytes.fromhex(tables), np.uint8).reshape(-1, 64).tolist()
    if len(subsampling) == 1:
        return _resaved(pixels, qtables=steps, subsampling=int(subsampling))
    # No encoder at hand takes both tables and these subsamplings, so each plane is saved alone.
    across, down = map(int, subsampling)
    # libjpeg interpolates chroma that is halved, and repeats any other.
    enlarging = Image.Resampling.BILINEAR if max(across, down) <= 2 else Image.Resampling.NEAREST
    picture, planes = Image.fromarray(pixels), []
    for number, weights in enumerate(_YCBCR):
        spans = (across, down) if number else (1, 1)
        small = np.asarray(picture.convert("L", weights).reduce(spans))
        saved = Image.fromarray(_resaved(small, qtables=[steps[min(number, len(steps) - 1)]]))
        whole = saved.resize((saved.width * spans[0], saved.height * spans[1]), enlarging)
        planes.append(whole.crop((0, 0, *picture.size)))
    return np.array(Image.merge("RGB", planes).convert("RGB", _RGB))


def _resize(pixels: np.ndarray, factor: str | float) -> np.ndarray:
    height, width = (max(1, round(side * float(factor))) for side in pixels.shape[:2])
    refuse_large(width, height)
    return np.array(Image.fromarray(pixels).resize((width, height), Image.Resampling.BICUBIC))


def _checksum(pixels: np.ndarray) -> int:
    return zlib.crc32(pixels[::_DRAWN_FROM, ::_DRAWN_FROM].tobytes())


def generator_for(pixels: np.ndarray, step: str) -> np.random.Generator:
    return np.random.default_rng([_checksum(pixels), *step.encode()])


def _changed(pixels: np.ndarray, kind: str, draw: str) -> np.ndarray:
    from forensics.photos.edits.kinds import change, untouched

    return change(untouched(pixels), kind, generator_for(pixels, kind + draw)).pixels


def _drawn(pixels: np.ndarray, least: str, most: str) -> float:
    """A value in a range that differs between photos, and is fixed by the pixels."""
    return float(least) + _checksum(pixels) / 2**32 * (float(most) - float(least))


def _any_jpeg(pixels: np.ndarray, least: str, most: str) -> np.ndarray:
    return _jpeg(pixels, round(_drawn(pixels, least, most)))


def _any_resize(pixels: np.ndarray, least: str, most: str) -> np.ndarray:
    return _resize(pixels, _drawn(pixels, least, most))


def _fit(pixels: np.ndarray, side: str) -> np.ndarray:
    return _resize(pixels, min(1, int(side) / max(pixels.shape[:2])))


def _gamma(pixels: np.ndarray, exponent: str) -> np.ndarray:
    from skimage.exposure import adjust_gamma

    return adjust_gamma(pixels, float(exponent))


def _crop(pixels: np.ndarray, side: str) -> np.ndarray:
    top, left = (max(0, (length - int(side)) // 2) for length in pixels.shape[:2])
    return _tile(pixels, side, top, left)


def _middle(pixels: np.ndarray, side: str) -> np.ndarray:
    """A centre crop that starts where a codec's blocks do."""
    starts = (max(0, (length - int(side)) // 2) for length in pixels.shape[:2])
    return _tile(pixels, side, *(start - start % _LARGEST_BLOCK for start in starts))


def _tile(pixels: np.ndarray, side: str, top: str | int, left: str | int) -> np.ndarray:
    return pixels[int(top) :, int(left) :][: int(side), : int(side)]


def _quadrant(pixels: np.ndarray, number: str) -> np.ndarray:
    row, column = divmod(int(number) - 1, 2)
    return np.array_split(np.array_split(pixels, 2, axis=0)[row], 2, axis=1)[column]


STEPS: dict[str, Callable[..., np.ndarray]] = {
    rf"jpeg{_QUALITY}": _jpeg,
    rf"jpeg{_QUALITY}to{_QUALITY}": _any_jpeg,
    r"tables([012]|[1-4][1-4])x((?:[0-9a-f]{128}){1,3})": _tables,
    rf"resize{_NUMBER}": _resize,
    rf"resize{_NUMBER}to{_NUMBER}": _any_resize,
    r"fit(\d+)": _fit,
    rf"gamma{_NUMBER}": _gamma,
    CHANGE.pattern: _changed,
    r"middle(\d+)": _middle,
    r"crop(\d+)": _crop,
    r"tile(\d+)y(\d+)x(\d+)": _tile,
    r"shift(\d+)": lambda pixels, by: pixels[int(by) :, int(by) :],
    r"quadrant([1-4])": _quadrant,
    r"rotate(90|180|270)": lambda pixels, degrees: np.rot90(pixels, int(degrees) // 90),
    r"flip([hv])": lambda pixels, way: np.flip(pixels, axis="vh".index(way)),
}


@dataclass(frozen=True)
class Variant:
    """An alteration of photos. Stored rows go by its name, so a changed one needs a new name.

    Args:
        alter: From an H×W×3 uint8 array to another, always the same for the same pixels. A number
            after the name, as in `blur1.5`, is passed as a second argument.
    """

    alter: Callable[..., np.ndarray]


VARIANTS = Registry(Variant, "forensics.variants", {})


def is_built_in(step: str) -> bool:
    patterns = (ORIGINAL, TILES.pattern, EDIT.pattern, *STEPS, *SHORTHANDS)
    return any(re.fullmatch(pattern, step) for pattern in patterns)


def _plugged_in(step: str) -> Callable[[np.ndarray], np.ndarray] | None:
    for name in sorted(VARIANTS, key=len, reverse=True):
        if found := re.fullmatch(f"{re.escape(name)}{_NUMBER}?", step):
            values = [(int if found[1].isdigit() else float)(found[1])] if found[1] else []
            alter = VARIANTS[name].alter
            return partial(VARIANTS.run, name, lambda pixels: alter(pixels, *values))  # noqa: B023
    return None


def _canonical_step(step: str) -> str:
    """One spelling for each step, so that `resize2` and `resize2.0` share their rows."""
    if sized := re.match(r"(?:crop|middle|fit|tiles?)(\d+)", step):
        if int(sized[1]) < MIN_SIDE:
            raise UsageError(f"Variant '{step}' is under the smallest size, {MIN_SIDE} px.")
    elif scaled := re.fullmatch(rf"(resize|gamma){_NUMBER}", step):
        if not float(scaled[2]):
            raise UsageError(f"Variant '{step}' needs a value above zero.")
        return scaled[1] + np.format_float_positional(float(scaled[2]), trim="0")
    if is_built_in(step) or _plugged_in(step):
        return step
    words = ", ".join([*SHORTHANDS, *VARIANTS])
    raise UsageError(
        f"Unknown variant '{step}'. Names look like: original, jpeg70 (1 to 100), resize0.8, "
        f"gamma1.2, crop512, tiles256, shift3, rotate90, fliph, {words}."
    )


def chain(*names: str) -> str:
    """Variants applied one after another."""
    steps = [step for name in names for step in name.split("+") if step != ORIGINAL]
    return "+".join(steps) or ORIGINAL


def has_edit(name: str) -> bool:
    return any(map(EDIT.fullmatch, name.split("+")))


def expand(names: Iterable[str], *, may_edit: bool = False) -> tuple[str, ...]:
    """Check names, spell out shorthands and drop repeats."""
    chains = tuple(
        chain(*map(_canonical_step, steps))
        for name in names
        for steps in itertools.product(
            *(SHORTHANDS.get(step, (step,)) for step in map(str.strip, name.lower().split("+")))
        )
    )
    if not may_edit and (edited := next(filter(has_edit, chains), "")):
        raise UsageError(
            f"Variant '{edited}' forges the photo, which changes its label. "
            "Write such variants as files first, with `forensics augment --export`."
        )
    return tuple(dict.fromkeys(chains))


def _apply(pixels: np.ndarray, step: str) -> Iterator[tuple[str, np.ndarray]]:
    if tiles := TILES.fullmatch(step):
        side, most = tiles.groups()
        for top, left in tile_origins(pixels, int(side), int(most) if most else None):
            yield f"tile{side}y{top}x{left}", _tile(pixels, side, top, left)
    for pattern, alter in STEPS.items():
        if found := re.fullmatch(pattern, step):
            yield step, alter(pixels, *found.groups())
    if not is_built_in(step) and (plugged_in := _plugged_in(step)):
        altered = np.asarray(plugged_in(pixels))
        if altered.dtype != np.uint8 or altered.shape[2:] != (3,):
            raise UsageError(f"Variant '{step}' must give an H×W×3 uint8 array.")
        yield step, altered


def make_variants(
    pixels: np.ndarray, names: Iterable[str]
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Yield (name asked for, resolved name, pixels). Steps that chains share are done once."""
    yield from _branch(pixels, ORIGINAL, {name: name.split("+") for name in names})


def _branch(
    pixels: np.ndarray, resolved: str, remaining: dict[str, list[str]]
) -> Iterator[tuple[str, str, np.ndarray]]:
    by_next_step: dict[str, dict[str, list[str]]] = {}
    for name, steps in remaining.items():
        if steps and steps != [ORIGINAL]:
            by_next_step.setdefault(steps[0], {})[name] = steps[1:]
        else:
            yield name, resolved, pixels
    for step, rest in by_next_step.items():
        for done, altered in _apply(pixels, step):
            if min(altered.shape[:2]) >= MIN_SIDE:
                yield from _branch(altered, chain(resolved, done), rest)
