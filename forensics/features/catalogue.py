"""Find a feature set by name.

A feature set is a module of this package, listed in `NAMES`, that has `VERSION`, `SIZE`,
`compute(pixels, **parameters)` and, optionally, `PARTS`: named slices of its vector.
"""

import functools
import importlib
import inspect
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from forensics.errors import UsageError
from forensics.photos.limits import checked_pixels

NAMES = (
    "wavelet",
    "lbp",
    "rlrn",
    "cues",
    "residuals",
    "traces",
)


@dataclass(frozen=True)
class FeatureSet:
    """A feature set with its parameters fixed, and the part of it that was asked for."""

    name: str
    parameters: tuple[tuple[str, float | int | str], ...]
    part: str | None = None

    @property
    def _module(self) -> ModuleType:
        return importlib.import_module(f"forensics.features.{self.name}")

    @property
    def spec(self) -> str:
        """The name with every parameter spelt out, without the part."""
        return self.name + "".join(f"@{key}={value}" for key, value in self.parameters)

    @property
    def version(self) -> int:
        return self._module.VERSION

    @property
    def size(self) -> int:
        """The length of the whole vector."""
        return self._module.SIZE

    @property
    def columns(self) -> slice:
        return self._module.PARTS[self.part] if self.part else slice(0, self.size)

    def compute(self, pixels: np.ndarray) -> np.ndarray:
        """The whole float32 vector of an H×W×3 uint8 array."""
        # One layout, so that a kernel is compiled once.
        pixels = np.require(pixels, requirements=["C", "W"])
        return np.asarray(self._module.compute(pixels, **dict(self.parameters)), np.float32)


@functools.cache
def feature_set(spec: str) -> FeatureSet:
    """Parse `name[@parameter=value]...[:part]`, such as `lbp@threshold=3` or `rlrn:Cr`."""
    whole, _, part = spec.strip().partition(":")
    name, *settings = whole.lower().split("@")
    if name not in NAMES:
        raise UsageError(f"Unknown feature set '{name}'. Choose from: {', '.join(NAMES)}.")
    module = FeatureSet(name, ())._module
    _, *optional = inspect.signature(module.compute).parameters.values()
    parameters = {parameter.name: parameter.default for parameter in optional}
    for key, _, value in (setting.partition("=") for setting in settings):
        try:
            parameters[key] = type(parameters[key])(value)
        except (KeyError, ValueError):
            known = ", ".join(f"{key}={value}" for key, value in parameters.items()) or "none"
            raise UsageError(f"Bad parameter in '{spec}'. Those of {name}: {known}.") from None
    parts = {known.lower(): known for known in getattr(module, "PARTS", {})}
    if part and part.lower() not in parts:
        known = ", ".join(parts.values()) or "none"
        raise UsageError(f"Unknown part '{part}'. Those of {name}: {known}.")
    return FeatureSet(name, tuple(sorted(parameters.items())), parts.get(part.lower()))


def extract(pixels: np.ndarray, name: str) -> np.ndarray:
    """The named feature set of an H×W×3 uint8 array, as a 1-D float32 array."""
    chosen = feature_set(name)
    return chosen.compute(checked_pixels(pixels))[chosen.columns]
