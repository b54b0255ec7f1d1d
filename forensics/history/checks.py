"""One thing that was checked about a file, and how it came out."""

from dataclasses import dataclass
from enum import StrEnum


class Basis(StrEnum):
    METADATA = "metadata"  # what the file says, which anyone can rewrite
    STRUCTURE = "structure"  # how its bytes are laid out
    PIXELS = "pixels"


class Outcome(StrEnum):
    """From the gravest down. The gravest of a file's checks decides its verdict."""

    DECLARED = "declared"  # The file says that it was generated.
    SIGN = "sign"  # Software has been at it since the camera.
    DOUBT = "doubt"  # Not known to be a camera's way, nor known not to be.
    NOTED = "noted"  # It was found, but cameras do it too.
    PASSED = "passed"
    NOT_APPLIED = "not_applied"


@dataclass(frozen=True)
class Check:
    name: str
    basis: Basis
    outcome: Outcome
    finding: str  # a clause, without a capital or a full stop

    @property
    def sentence(self) -> str:
        """It opens with its basis, so that metadata is never taken for the pixels' word."""
        return f"{_OPENINGS[self.basis]}: {self.finding}."


_OPENINGS = {
    Basis.METADATA: "Metadata",
    Basis.STRUCTURE: "Metadata (file structure)",
    Basis.PIXELS: "Pixels",
}
