"""Exports that are imported on first use, so that the command line starts fast."""

import importlib
from collections.abc import Callable
from typing import Any


def lazy_exports(homes: dict[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`, from each name to the module that holds it or is it."""

    def export(name: str) -> Any:
        if name not in homes:
            raise AttributeError(name)
        module = importlib.import_module(homes[name])
        return getattr(module, name, module)

    return export
