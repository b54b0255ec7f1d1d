"""Find a feature set by name."""

import functools
import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from forensics.errors import PhotoError, UsageError
from forensics.photos.limits import checked_pixels
from forensics.registry import Registry

_CUE = "cue."
_TRUTH = {"true": True, "false": False}
# The OpenCV that released feature values come from. Another gives other values.
_OPENCV = 5


class Keyed(NamedTuple):
    """A result too large for a row, which the store keeps beside it."""

    compute: Callable[[np.ndarray], Any]
    result: type  # the dataclass that it gives


@dataclass(frozen=True, eq=False)
class Features:
    """How a feature set is computed.

    Args:
        compute: From an H×W×3 uint8 array to a vector. Its further parameters need defaults
            (int, float, bool or str), and are set as in `name@parameter=value`.
        names: One for each value of the vector.
        version: Raise it when the values change. Stores then compute them again, and models
            that read the old ones are refused.
        parts: Named slices of the vector, chosen as in `name:part`.
        uses_opencv: Whether OpenCV's major version is part of the values' identity.
        keyed: A large result that comes with each vector.
    """

    compute: Callable[..., np.ndarray]
    names: Sequence[str]
    version: int = 1
    parts: Mapping[str, slice] = field(default_factory=dict)
    uses_opencv: bool = False
    keyed: Keyed | None = None

    def __post_init__(self) -> None:
        for name, default in self.defaults.items():
            if not isinstance(default, int | float | str):
                raise UsageError(f"The parameter '{name}' needs a number, text or bool as default.")

    @property
    def defaults(self) -> dict[str, float | int | str]:
        _, *optional = inspect.signature(self.compute).parameters.values()
        return {parameter.name: parameter.default for parameter in optional}


NAMES = (
    "wavelet",
    "lbp",
    "rlrn",
    "cues",
    "residuals",
    "traces",
    "pooled_traces",
    "lattice",
    "grain",
    "sensor",
)
FEATURES = Registry(
    Features, "forensics.features", {name: f"forensics.features.{name}:FEATURES" for name in NAMES}
)


@dataclass(frozen=True)
class FeatureSet:
    """A feature set with its parameters fixed, and the part of it that was asked for."""

    name: str
    definition: Features
    parameters: tuple[tuple[str, float | int | str], ...]
    part: str | None = None

    @property
    def spec(self) -> str:
        """The name with every parameter spelt out, without the part."""
        return self.name + "".join(f"@{key}={value}" for key, value in self.parameters)

    @property
    def version(self) -> str:
        """Equal wherever the same pixels give the same values."""
        if self.definition.uses_opencv:
            from forensics.kernels.opencv import MAJOR_VERSION

            if MAJOR_VERSION != _OPENCV:
                return f"{self.definition.version} opencv{MAJOR_VERSION}"
        return str(self.definition.version)

    @property
    def size(self) -> int:
        """The length of the whole vector."""
        return len(self.definition.names)

    @property
    def columns(self) -> slice:
        chosen = self.definition.parts[self.part] if self.part else slice(None)
        return slice(*chosen.indices(self.size)[:2])

    @property
    def names(self) -> list[str]:
        """Those of the values in `columns`."""
        return list(self.definition.names[self.columns])

    def compute(self, pixels: np.ndarray) -> np.ndarray:
        """The whole float32 vector of an H×W×3 uint8 array."""
        # One layout, so that a kernel is compiled once.
        pixels = np.require(pixels, requirements=["C", "W"])
        return FEATURES.run(self.name, self._checked_values, pixels)

    def _checked_values(self, pixels: np.ndarray) -> np.ndarray:
        values = np.asarray(self.definition.compute(pixels, **dict(self.parameters)), np.float32)
        if values.shape != (self.size,):
            raise UsageError(
                f"'{self.name}' has {self.size} names, but gave {values.shape} values."
            )
        if not np.isfinite(values).all():
            raise PhotoError(f"the feature set '{self.name}' gave a value that is not finite")
        return values


def feature_set(spec: str) -> FeatureSet:
    """Parse `name[@parameter=value]...[:part]`, such as `lbp@threshold=3` or `rlrn:Cr`."""
    name = spec.strip().lower().partition(":")[0].partition("@")[0]
    if name.startswith(_CUE):
        from forensics.features.cues import features_of_cue

        return _parsed(spec, features_of_cue(name.removeprefix(_CUE)))
    if (definition := FEATURES.get(name)) is None:
        known = ", ".join([*FEATURES, f"{_CUE}NAME"])
        raise UsageError(f"Unknown feature set '{name}'. Choose from: {known}.")
    return _parsed(spec, definition)


@functools.cache
def _parsed(spec: str, definition: Features) -> FeatureSet:
    whole, _, part = spec.strip().partition(":")
    name = whole.partition("@")[0].lower()
    _, *settings = (whole.lower() if name in NAMES else whole).split("@")
    parameters = definition.defaults
    for key, _, value in (setting.partition("=") for setting in settings):
        try:
            kind = type(parameters[key])
            parameters[key] = _TRUTH[value.lower()] if kind is bool else kind(value)
        except (KeyError, ValueError):
            known = ", ".join(f"{key}={value}" for key, value in parameters.items()) or "none"
            raise UsageError(f"Bad parameter in '{spec}'. Those of {name}: {known}.") from None
    parts = {known.lower(): known for known in definition.parts}
    if part and part.lower() not in parts:
        known = ", ".join(parts.values()) or "none"
        raise UsageError(f"Unknown part '{part}'. Those of {name}: {known}.")
    return FeatureSet(name, definition, tuple(sorted(parameters.items())), parts.get(part.lower()))


def extract(pixels: np.ndarray, name: str) -> np.ndarray:
    """Compute one feature set.

    Args:
        pixels: An H×W×3 uint8 array, as `read_photo` gives.
        name: A feature set, as `name[@parameter=value]...[:part]`.

    Returns:
        A 1-D float32 array.
    """
    chosen = feature_set(name)
    return chosen.compute(checked_pixels(pixels))[chosen.columns]


def joined_names(*axes: Sequence[object]) -> list[str]:
    """A name for each cell of an array with these axes, in the order that `ravel` gives."""
    return [".".join(map(str, cell)) for cell in itertools.product(*axes)]


def part_names(parts: Mapping[str, slice]) -> list[str]:
    """A name for each value of consecutive parts: the part's, and the value's place in it."""
    sizes = {name: range(part.stop - part.start) for name, part in parts.items()}
    return [name for part, places in sizes.items() for name in joined_names([part], places)]
