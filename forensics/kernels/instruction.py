"""How a machine instruction that Numba lacks is made available to kernels."""

from collections.abc import Callable
from typing import Any

from numba.extending import intrinsic


def instruction(definition: Callable[..., Any]) -> Any:
    """Numba's `intrinsic`. Callers omit the first parameter, and constants arrive as literals."""
    return intrinsic(prefer_literal=True)(definition)
