"""Where the large results that come with a feature set's rows are kept."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from forensics.errors import ForensicsError
from forensics.features import feature_set
from forensics.photos.decode import DECODING_VERSION
from forensics.photos.variants import ORIGINAL, TILES
from forensics.store.keyed import keyed_files, read_keyed, remove_keyed, write_keyed


class KeyedResults(NamedTuple):
    store: str
    feature: str

    def kind(self, *details: object) -> str:
        """A name that changes with the feature set's values, and with `details`."""
        chosen = feature_set(self.feature)
        method = repr((chosen.spec, chosen.version, DECODING_VERSION, *details)).encode()
        return f"{chosen.name}-{hashlib.sha256(method).hexdigest()[:12]}"

    def write(self, sha256: str, variant: str, result: object) -> None:
        # Deflating a residual takes longer than computing it, and saves little.
        write_keyed(self.store, self.kind(variant), sha256, result, compress=False)

    def read(self, sha256: str, variant: str = ORIGINAL) -> Any:
        keyed, kind = feature_set(self.feature).definition.keyed, self.kind(variant)
        if keyed and (result := read_keyed(self.store, kind, sha256, keyed.result)):
            return result
        remove_keyed(self.store, kind, sha256)
        raise ForensicsError(
            f"{self.store} had a damaged '{self.feature}' result for the photo with SHA-256 "
            f"{sha256}. It has been removed: run again to compute it afresh."
        )

    def lost(self, variant: str, hashes: pd.Series) -> np.ndarray:
        """Which of these photos have no result for the variant."""
        if TILES.search(variant):  # Only the pixels say which tiles there are.
            return np.ones(len(hashes), bool)
        held = {sha256 for _, sha256 in keyed_files(self.store, self.kind(variant))}
        return ~hashes.isin(held).to_numpy()
