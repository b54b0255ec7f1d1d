"""A store's rows as a labelled, lazy xarray Dataset."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from forensics import files
from forensics.errors import ForensicsError
from forensics.features import feature_set
from forensics.store.index import digests, read_index
from forensics.store.manifest import Manifest
from forensics.store.segment import feature_key
from forensics.store.selection import Request, Selection, select
from forensics.store.store import Store

if TYPE_CHECKING:
    import xarray as xr

PHOTO_COLUMNS = ["path", "sha256", "label", "group"]


def current_photos(store: Store, manifest: Manifest, columns: list[str]) -> pd.DataFrame:
    """The photos of every listing. The newest one to hold a path or a content speaks for it."""
    merged = pd.DataFrame(columns=columns, dtype="str")
    for file in reversed(manifest.listings.values()):
        photos = store.read_listing(file, columns)
        if len(merged):
            known = photos.sha256.isin(merged.sha256) & (photos.sha256 != "")
            photos = pd.concat([merged, photos[~known & ~photos.path.isin(merged.path)]])
        merged = photos
    return merged.sort_values("path", kind="stable", ignore_index=True)


def stored_rows(store: Store, spec: str) -> tuple[pd.DataFrame, Selection]:
    """Every row of a feature set: a table that says what each is, and its values."""
    key = feature_key(feature_set(spec))
    photos, variants = store.consistently(
        lambda manifest: (
            current_photos(store, manifest, PHOTO_COLUMNS),
            sorted(read_index(store.path, manifest, key).variants),
        )
    )
    if not variants:
        raise ForensicsError(
            f"{store.path} holds no '{spec}' rows. Run `forensics extract --features {spec}`."
        )
    photos = photos[photos.sha256 != ""]
    everything = np.arange(len(photos))
    requests = [Request(variant, everything) for variant in variants]
    selection = select(store, [spec], digests(photos.sha256), requests)
    # Two requests can resolve to the same tile.
    identities = selection.rows["photo"].astype(np.int64) << 32 | selection.rows["resolved"]
    selection = selection.take(~pd.Series(identities).duplicated().to_numpy())
    names = pd.Categorical.from_codes(selection.rows["resolved"], selection.resolved_names)
    table = photos.iloc[selection.rows["photo"]].reset_index(drop=True).assign(variant=names)
    return table, selection


def open_features(store: files.Place, features: str) -> "xr.Dataset":
    """`values` (row × feature), read on demand, with path, sha256, label, group and variant."""
    import xarray as xr

    table, selection = stored_rows(Store.open(store), features)
    return xr.Dataset(
        {"values": (("row", "feature"), selection.lazy())},
        {name: ("row", table[name].to_numpy(object)) for name in table},
        {"feature_set": feature_key(feature_set(features))},
    )
