"""Stages that several flows share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from flows.runtime.run import Run
from forensics.extraction.batch import Job
from forensics.extraction.done import Extraction
from forensics.extraction.extract import extract
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import failing, survey
from forensics.memory import hand_back
from forensics.photos.source import Listing
from forensics.records import Summary
from forensics.store.compaction import compact, merge_bin
from forensics.store.repair import heal
from forensics.store.rewriting import Part
from forensics.store.selection import Request
from forensics.store.store import Store


@dataclass(frozen=True)
class Surveyed:
    """A source whose photos have been hashed, and the store that its features go to."""

    listing: Listing
    store: Store

    @property
    def photos(self) -> pd.DataFrame:
        return self.listing.photos

    def narrowed(self, *columns: str) -> "Surveyed":
        """With what extraction needs and these columns, which is half of the memory."""
        kept = ["path", "sha256", "error", "format", "width", "height", *columns]
        return replace(self, listing=replace(self.listing, photos=self.photos[kept]))

    def described(self) -> Summary:
        return {"source": self.listing.source, "store": self.store.path, **self.listing.described()}


def survey_into(
    run: Run, listing: Listing, place: str, *, rehash: bool = False, tentative: bool = False
) -> Surveyed:
    """A `tentative` survey may yet be refused, so it leaves the stored listing as it is."""
    store = Store.create(place)
    run.check_workers(listing, store)
    run.stage("Check store", heal, store)
    previous = () if rehash else store.listing(listing.source)
    keep = (lambda photos: None) if tentative else partial(store.publish_listing, listing.source)
    photos = run.stage("Read new photos", survey, run.runner, listing.photos, previous, keep)
    keep(photos)
    return Surveyed(replace(listing, photos=photos), store)


def extract_into(
    run: Run,
    surveyed: Surveyed,
    photos: pd.DataFrame,
    features: Sequence[str],
    requests: Sequence[Request],
) -> Extraction:
    """`photos` is the surveyed table, perhaps with other labels."""
    work = partial(extract, features=features, requests=requests)
    return extract_by(run, surveyed, photos, "Extract features", work)


def _merge_on(runner: Runner, store: Store, bins: list[list[Part]]) -> None:
    job = Job("Merging segments", partial(merge_bin, store), watched=False)
    runner.each(job, pd.DataFrame({"parts": pd.Series(bins, dtype=object)}))


def extract_by(
    run: Run, surveyed: Surveyed, photos: pd.DataFrame, stage: str, work: Callable[..., Extraction]
) -> Extraction:
    """`work` is given the runner, the store and the photos."""
    store = surveyed.store
    hand_back()
    done = run.stage(stage, work, run.runner, store, photos)
    if (newly_failed := done.photos.error != photos.error).any():
        failed = done.photos[["sha256", "error"]][newly_failed]
        errors = dict(failed.itertuples(index=False))
        store.revise_listing(surveyed.listing.source, partial(failing, by_content=errors))
    merge_all = partial(_merge_on, run.runner)
    run.stage("Tidy store", partial(compact, store, only_if_due=True, merge_all=merge_all))
    return done
