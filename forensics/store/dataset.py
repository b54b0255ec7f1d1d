"""A store's rows as a labelled, lazy xarray Dataset."""

import hashlib
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from forensics import files
from forensics.errors import ForensicsError
from forensics.features import feature_set
from forensics.photos import misread
from forensics.store.index import digests, read_index
from forensics.store.manifest import Manifest
from forensics.store.segment import feature_key
from forensics.store.selection import Request, Selection, select
from forensics.store.store import Store, is_gone
from forensics.store.unchecked import has_unchecked_rows

if TYPE_CHECKING:
    import xarray as xr

_MANY_TO_CHECK = 1000
_CHECKING_THREADS = 4


def current_photos(store: Store, manifest: Manifest, columns: list[str]) -> pd.DataFrame:
    """The photos of every listing, with the given columns besides path and sha256."""
    columns = ["path", "sha256", *columns]
    merged = pd.DataFrame(columns=columns, dtype="str")
    for source, file in reversed(manifest.listings.items()):
        older = store.read_listing(file, columns)
        merged = _merge(merged, older, source) if len(merged) else older
    return merged.sort_values("path", kind="stable", ignore_index=True)


def _merge(newer: pd.DataFrame, older: pd.DataFrame, source: str) -> pd.DataFrame:
    superseded = older.path.isin(newer.path)
    # Naming a photo alone, as `predict` may, does not take its label or group away.
    known = older[superseded].drop_duplicates("path").set_index("path")
    for name in {"label", "group"} & set(newer):
        earlier = known[name].reindex(newer.path, fill_value="").array
        newer[name] = newer[name].where(newer[name] != "", earlier)
    if is_gone(source):
        superseded |= older.sha256.isin(newer.sha256)  # The source was moved.
    return pd.concat([newer, older[~superseded]], ignore_index=True)


def _was_misread(path: str, sha256: str) -> bool:
    """False where the file is no longer there to tell."""
    try:
        data = files.read(path)
    except (OSError, ForensicsError):
        return False
    return hashlib.sha256(data).hexdigest() == sha256 and misread.was_misread(data)


def _without_misread(store: Store, photos: pd.DataFrame) -> pd.DataFrame:
    """A reader changes nothing, so it checks the files itself until a run has settled them."""
    held = photos[has_unchecked_rows(store, photos.sha256)]
    # A photo whose header is refused has no format.
    doubtful = held[held.format.isin(("", *misread.FORMATS))].drop_duplicates("sha256")
    advice = "Run `forensics extract` on their source."
    if len(doubtful) > _MANY_TO_CHECK:
        slow = f"{store.path} has {len(doubtful)} photos from an older release to check each time."
        warnings.warn(f"{slow} {advice}", stacklevel=2)
    # Decoding swaps the warning filters, and threads could leave the wrong ones in place.
    with warnings.catch_warnings(), ThreadPoolExecutor(_CHECKING_THREADS) as pool:
        wrong = doubtful.loc[list(pool.map(_was_misread, doubtful.path, doubtful.sha256))]
    if len(wrong):
        warnings.warn(
            f"{store.path} has rows of {len(wrong)} misread photos, such as "
            f"{wrong.path.iloc[0]}. They are left out. {advice}",
            stacklevel=2,
        )
    return photos[~photos.sha256.isin(wrong.sha256)]


def stored_rows(store: Store, spec: str) -> tuple[pd.DataFrame, Selection]:
    """Every row of a feature set: a table that says what each is, and its values."""
    key = feature_key(feature_set(spec))
    photos, variants = store.consistently(
        lambda manifest: (
            current_photos(store, manifest, ["label", "group", "format"]),
            sorted(read_index(store.path, manifest, key).variants),
        )
    )
    if not variants:
        raise ForensicsError(
            f"{store.path} holds no '{spec}' rows. Run `forensics extract --features {spec}`."
        )
    photos = _without_misread(store, photos[photos.sha256 != ""]).drop(columns="format")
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
    """Open one feature set of a store, without reading its values yet.

    Args:
        store: The store's path or URL.
        features: A feature set, as `name[@parameter=value]...[:part]`.

    Returns:
        `values` (row × feature). Rows have the coordinates path, sha256, label, group and
        variant, and `feature` has each column's name.
    """
    import xarray as xr

    table, selection = stored_rows(Store.open(store), features)
    return xr.Dataset(
        {"values": (("row", "feature"), selection.lazy())},
        {name: ("row", table[name].to_numpy(object)) for name in table}
        | {"feature": ("feature", np.array(feature_set(features).names, object))},
        {"feature_set": feature_key(feature_set(features))},
    )
