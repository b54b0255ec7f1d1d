"""Keep a photo's pictures while it is decoded anyway, for a page that is written later."""

from typing import NamedTuple

import numpy as np

from forensics.extraction.survey import surveyed_bytes
from forensics.photos.view import VIEW_VERSION, View, view_of
from forensics.store.keyed import read_keyed, write_keyed

_KIND = f"view-{VIEW_VERSION}"


class Views(NamedTuple):
    store: str | None = None

    def keep(self, sha256: str, data: bytes, pixels: np.ndarray) -> None:
        if self.store:
            write_keyed(self.store, _KIND, sha256, view_of(data, pixels), compress=False)

    def get(self, path: str, sha256: str) -> View:
        kept = read_keyed(self.store, _KIND, sha256, View) if self.store else None
        return kept or view_of(surveyed_bytes(path, sha256))
