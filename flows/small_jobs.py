"""Jobs that finish in this process before a cluster would have started."""

import os
from collections.abc import Sequence
from contextlib import suppress

from forensics import files
from forensics.errors import PhotoError
from forensics.photos.walking import first_photos
from forensics.threads import MOST_PIXELS

_FEW_PHOTOS = 48
_FEW_BYTES = 40_000_000
_WORTH_OPENING = 500_000  # bytes. A real photo with too many pixels is larger.
_MOST_THREADS = 4  # The kernels free the interpreter's lock, but the code between them does not.


def _is_huge(path: str) -> bool:
    from forensics.photos.header import open_image

    with suppress(PhotoError, OSError), files.opened(path) as file, open_image(file, path) as image:
        return image.width * image.height > MOST_PIXELS
    return False


def is_small(sources: Sequence[str], workers: int | None, scheduler: str | None) -> bool:
    # Only a worker can be stopped when a photo hangs.
    if workers or scheduler or not sources or "FORENSICS_PHOTO_TIMEOUT" in os.environ:
        return False
    photos = first_photos(sources, _FEW_PHOTOS + 1)
    return len(photos) <= 1 or (
        len(photos) <= _FEW_PHOTOS
        and sum(size for _, size in photos) <= _FEW_BYTES
        and not any(_is_huge(path) for path, size in photos if size > _WORTH_OPENING)
    )


def thread_count() -> int:
    from numba import config  # It counts the cores that this process may use, on any system.

    return min(config.NUMBA_DEFAULT_NUM_THREADS, _MOST_THREADS)  # type: ignore[attr-defined]
