"""Spare cores for the parts of one photo, where there are fewer photos than cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

MOST_PIXELS = 26_000_000  # Past this, work side by side would need too much memory.
_threads = ContextVar("threads", default=1)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def side_by_side[T, R](
    work: Callable[[T], R], parts: Iterable[T], shape: tuple[int, ...]
) -> list[R]:
    """In order, for a photo of `shape`. They take turns, except in a block of `using_threads`."""
    if _threads.get() == 1 or shape[0] * shape[1] > MOST_PIXELS:
        return list(map(work, parts))
    with ThreadPoolExecutor(_threads.get()) as pool:
        return list(pool.map(work, parts))
