"""Before a run uses rows from the first release, drop those of the files that it misread."""

import pandas as pd

from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import pixel_counts, surveyed_bytes
from forensics.photos import misread
from forensics.store.store import Store
from forensics.store.unchecked import has_unchecked_rows, settle


def _was_misread(path: str, sha256: str) -> bool:
    return misread.was_misread(surveyed_bytes(path, sha256))


def recheck(runner: Runner, store: Store, photos: pd.DataFrame) -> dict[int, str]:
    """Returns the errors of the photos that could not be checked, whose rows must not be used."""
    if all(segment.is_checked for segment in store.manifest().segments.values()):
        return {}
    sound = photos[photos.error == ""].drop_duplicates("sha256")
    held = sound[has_unchecked_rows(store, sound.sha256)]
    if held.empty:
        return {}
    doubtful = held[held.format.isin(misread.FORMATS)]
    job = Job("Checking older rows", _was_misread)
    wrong: list[int] = []
    errors: dict[int, str] = {}
    for outcome in runner.run(job, doubtful[["path", "sha256"]], pixel_counts(doubtful)):
        errors |= outcome.errors
        wrong += [at for at, is_wrong in zip(outcome.done, outcome.result, strict=True) if is_wrong]
    settle(store, held.sha256.drop([*wrong, *errors]), held.sha256.loc[wrong])
    return errors
