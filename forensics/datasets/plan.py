"""Decide which variants of which photos a recipe needs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forensics import files
from forensics.photos.header import read_header
from forensics.photos.limits import MIN_SIDE
from forensics.photos.variants import MATCH, ORIGINAL, TILES, chain
from forensics.recipes.recipe import Recipe
from forensics.store.index import digests
from forensics.store.selection import Request
from forensics.verdicts import AUTHENTIC, SPLICED

_MOST_TABLES = 32


@dataclass(frozen=True)
class Plan:
    requests: list[Request]
    names: list[str]  # the recipe's name for each request

    def of_photos(self, photos: np.ndarray) -> "Plan":
        kept = [Request(variant, part[np.isin(part, photos)]) for variant, part in self.requests]
        return Plan(kept, self.names)


def with_fitting_tiles(recipe: Recipe, photos: pd.DataFrame) -> Recipe:
    """Halve the recipe's tiles until most photos of every label can hold one."""
    if not (tiles := TILES.fullmatch(recipe.tiling)):
        return recipe
    shortest = photos[["width", "height"]].min(axis=1).groupby(photos.label).median().min()
    side = int(tiles[1])
    while side > shortest and side // 2 >= MIN_SIDE:
        side //= 2
    return recipe.model_copy(update={"tiling": recipe.tiling.replace(tiles[1], str(side), 1)})


def plan_variants(
    recipe: Recipe, photos: pd.DataFrame, used: np.ndarray, training: np.ndarray
) -> Plan:
    """`used` and `training` are positions in `photos`; `used` is in order of hash."""
    rank = photos.label.iloc[used].groupby(photos.label).cumcount().to_numpy()
    sample = used[rank < recipe.photos_with_all_variants]
    matches = []
    if recipe.matches:
        matches = list(_match_tables(photos, used, training, recipe.seed))
    requests, names = [], []
    for name in recipe.variants:
        chosen = used if name == recipe.measure_on else sample
        first, _, rest = name.partition("+")
        parts = [Request(name, chosen)]
        if first == MATCH:
            parts = [
                Request(chain(variant, rest or ORIGINAL), np.intersect1d(matched, chosen))
                for variant, matched in matches
            ]
        requests += [Request(chain(variant, recipe.tiling), part) for variant, part in parts]
        names += [name] * len(parts)
    return Plan(requests, names)


def _match_tables(
    photos: pd.DataFrame, used: np.ndarray, training: np.ndarray, seed: int
) -> Iterator[Request]:
    """Re-save just enough authentic photos to give them the training forgeries' mix of tables.

    Where the classes are already saved alike, re-saving one would create a difference. So would
    re-saving the counterparts of lossless forgeries, which have been through no further save.
    """
    known = photos[["label", "tables", "path"]].iloc[training]
    forged, authentic = (
        known.tables[known.label == label].value_counts(normalize=True)
        for label in (SPLICED, AUTHENTIC)
    )
    surplus = forged.sub(authentic, fill_value=0).loc[lambda shares: shares > 0]
    lossy_share = 1 - surplus.get(0, 0) / (surplus.sum() or 1)
    surplus = surplus.drop(0, errors="ignore").nlargest(_MOST_TABLES).sort_index()
    candidates = used[(photos.label.iloc[used] == AUTHENTIC).to_numpy()]
    stays, draws = _uniform_pairs(photos.sha256.iloc[candidates], seed)
    keep_share = forged.div(authentic, fill_value=0)
    changed = stays >= photos.tables.iloc[candidates].map(keep_share).fillna(0).to_numpy()
    changed &= (draws < lossy_share) & (len(surplus) > 0)
    donor_of = np.searchsorted(surplus.cumsum().to_numpy() * lossy_share, draws * surplus.sum())
    yield Request(ORIGINAL, np.setdiff1d(used, candidates[changed]))
    for number in np.unique(donor_of[changed]):
        donor = known.path[known.tables == surplus.index[number]].iloc[0]
        with files.opened(donor) as file:
            variant = read_header(file, donor).tables
        yield Request(variant, candidates[changed & (donor_of == number)])


def _uniform_pairs(hashes: pd.Series, seed: int) -> np.ndarray:
    """Two numbers in [0, 1) for each photo, fixed by its content and the seed."""
    words = digests(hashes).view("<u4").reshape(-1, 8)[:, -2:]
    return ((words / 2**32 + np.random.default_rng(seed).random(2)) % 1).T
