"""Jobs that finish in this process before a cluster would have started."""

import os
from collections.abc import Sequence

from forensics.photos.walking import first_sizes

_FEW_PHOTOS = 48
_FEW_BYTES = 40_000_000
# The kernels free the interpreter's lock, but the code between them does not.
THREADS = min(os.cpu_count() or 1, 4)


def is_small(sources: Sequence[str], workers: int | None, scheduler: str | None) -> bool:
    # Only a worker can be stopped when a photo hangs.
    if workers or scheduler or not sources or "FORENSICS_PHOTO_TIMEOUT" in os.environ:
        return False
    sizes = first_sizes(sources, _FEW_PHOTOS + 1)
    return len(sizes) <= _FEW_PHOTOS and sum(sizes[1:]) <= _FEW_BYTES
