"""Spare cores for the parts of one photo, where there are fewer photos than cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

_threads = ContextVar("threads", default=1)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def side_by_side[T, R](work: Callable[[T], R], parts: Iterable[T]) -> list[R]:
    """In order. They take turns, except in a block of `using_threads`."""
    if _threads.get() == 1:
        return list(map(work, parts))
    with ThreadPoolExecutor(_threads.get()) as pool:
        return list(pool.map(work, parts))
