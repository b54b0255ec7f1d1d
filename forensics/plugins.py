"""Add a part from a script or a notebook."""

from forensics.errors import UsageError
from forensics.features.catalogue import FEATURES, Features
from forensics.localization.cues import CUES
from forensics.localization.reading import Cue
from forensics.photos.variants import VARIANTS, Variant, is_built_in


def register(name: str, part: Features | Cue | Variant) -> None:
    """Make a part known by name, in this process and on the workers of any flow that it runs.

    Args:
        name: Lower-case letters, digits and `_`. Registering a name again replaces its part.
        part: A `Features`, `Cue` or `Variant`.
    """
    match part:
        case Features():
            FEATURES[name] = part
        case Cue():
            CUES[name] = part
        case Variant() if is_built_in(name):
            raise UsageError(f"'{name}' is taken.")
        case Variant():
            VARIANTS[name] = part
        case _:
            raise UsageError(f"'{name}' must be a forensics.Features, Cue or Variant.")
