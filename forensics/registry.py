"""Parts found by name: ours, those that installed packages declare, and registered ones."""

import functools
import pkgutil
import re
import threading
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from importlib import metadata
from typing import Any

from forensics.errors import ForensicsError, PhotoError, UsageError

GROUPS = ("forensics.features", "forensics.cues", "forensics.variants")
# By group and name. A cluster's workers are sent this, since they do not run the user's script.
REGISTERED: dict[tuple[str, str], Any] = {}
_ONE_AT_A_TIME = threading.RLock()  # A plug-in need not be safe for threads.


# Once for all groups: each call reads every installed package's metadata.
_entry_points = functools.cache(metadata.entry_points)


@functools.cache
def installed(group: str) -> dict[str, metadata.EntryPoint]:
    return {point.name.lower(): point for point in _entry_points().select(group=group)}


class Registry[T](MutableMapping[str, T]):
    """A part is imported only when it is asked for. None can take the name of one of ours."""

    def __init__(self, kind: type[T], group: str, ours: Mapping[str, T | str]) -> None:
        """`ours` has each part, or its place as `module:attribute`."""
        self._kind, self._group, self._ours = kind, group, ours

    def __getitem__(self, name: str) -> T:
        if name in self._ours:
            ours = self._ours[name]
            return pkgutil.resolve_name(ours) if isinstance(ours, str) else ours
        if (self._group, name) in REGISTERED:
            return REGISTERED[self._group, name]
        point = installed(self._group)[name]
        try:
            part = point.load()
            if not isinstance(part, self._kind):
                raise TypeError(f"it is not a forensics.{self._kind.__name__}")
        except Exception as error:
            raise ForensicsError(
                f"The plug-in '{name}' ({point.value}) cannot be loaded: {error}. Mend or "
                "uninstall its package."
            ) from error
        return part

    def __setitem__(self, name: str, part: T) -> None:
        self._check(name)
        REGISTERED[self._group, name] = part

    def __delitem__(self, name: str) -> None:
        del REGISTERED[self._group, name]

    def __iter__(self) -> Iterator[str]:
        for name in installed(self._group):
            self._check(name)
        registered = (name for group, name in REGISTERED if group == self._group)
        return iter(dict.fromkeys([*self._ours, *sorted([*installed(self._group), *registered])]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _check(self, name: str) -> None:
        if name in self._ours or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise UsageError(
                f"A plug-in cannot be called '{name}': that is taken, or is not in lower-case "
                "letters, digits and _."
            )

    def run[R](self, name: str, work: Callable[[Any], R], pixels: Any) -> R:
        """Run a part on a photo. A plug-in gets its own copy, since other parts read it next."""
        if name in self._ours:
            return work(pixels)
        try:
            with _ONE_AT_A_TIME:
                return work(pixels.copy())
        except (ForensicsError, MemoryError):
            raise
        except Exception as error:
            raise PhotoError(f"the plug-in '{name}' failed: {error!r}") from error
