"""A trained model, and its verdicts on new photos."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from forensics.datasets.seen import Seen
from forensics.errors import PhotoError
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.measure import Compare, feature_rows, surveyed_pixels
from forensics.extraction.survey import distinct, pixel_counts, survey, with_errors
from forensics.files import Place
from forensics.judges.judge import Judge
from forensics.judges.reading import comparer, shared_comparer
from forensics.judges.tables import TOO_SMALL, stored_verdicts, verdict_table, with_unjudged
from forensics.photos.limits import checked_pixels
from forensics.photos.source import list_source
from forensics.records import Summary
from forensics.row_blocks import row_blocks
from forensics.tasks import task_named

if TYPE_CHECKING:
    from forensics.store.store import Store

_ROWS_AT_ONCE = 50_000

type Photo = Place | np.ndarray


def _rows_of_file(
    features: Sequence[str],
    tiling: str,
    compare: Callable[[], Compare | None],
    path: str,
    sha256: str,
) -> np.ndarray:
    return feature_rows(surveyed_pixels(path, sha256), features, tiling, compare())


@dataclass(frozen=True)
class Model:
    """A trained model, as `load_model` gives it.

    Attributes:
        task: `camera`, `device` or `splice`.
        features: The feature sets that it reads, side by side.
        record: How it was trained, and what it scored: the keys of its `report.json`.
    """

    task: str
    features: tuple[str, ...]
    tiling: str
    judge: Judge
    cameras: dict[str, list[str]]  # the EXIF cameras of each label's training photos
    trained_on: Seen
    record: Summary

    @property
    def labels(self) -> list[str]:
        """The labels that it was trained on, in the order of the `p_` columns."""
        return list(self.judge.labels)

    def predict(self, photos: Photo | Iterable[Photo]) -> pd.DataFrame:
        """Give a verdict for each photo, in this process.

        Args:
            photos: Paths, folders, manifests and H×W×3 uint8 arrays, alone or in a list.

        Returns:
            A row for each photo, in the order given. A bad photo is a `failed` row.
        """
        is_array = isinstance(photos, np.ndarray) and photos.dtype.kind not in "OUT"
        alone = isinstance(photos, str | os.PathLike) or (is_array and np.ndim(photos) != 4)  # type: ignore[arg-type]
        given: Iterable[Any] = [photos] if alone else photos  # type: ignore[assignment]
        tables = [
            self._predict_arrays(run)
            if are_arrays
            else self.predict_surveyed(
                Runner(), survey(Runner(), list_source(*run, must_exist=False).photos)
            )
            for are_arrays, run in itertools.groupby(given, lambda p: isinstance(p, np.ndarray))
        ]
        return pd.concat(tables or [self._predict_arrays([])], ignore_index=True)

    def predict_surveyed(self, runner: Runner, photos: pd.DataFrame) -> pd.DataFrame:
        contents = distinct(photos)
        tables = [self.judged([], [])]
        errors: dict[int, str] = {}
        with shared_comparer(runner, self.judge) as compare:
            job = Job(
                "Analysing photos", partial(_rows_of_file, self.features, self.tiling, compare)
            )
            for outcome in runner.run(job, contents[["path", "sha256"]], pixel_counts(contents)):
                tables.append(self.judged(outcome.result, photos.sha256[outcome.done]))
                errors |= outcome.errors
        return self.results(with_errors(photos, errors), pd.concat(tables))

    def predict_stored(self, runner: Runner, store: "Store", photos: pd.DataFrame) -> pd.DataFrame:
        """From features that have already been extracted."""
        # Imported here, to keep Zarr out of a quick prediction.
        from forensics.store.index import digests
        from forensics.store.selection import Request, select

        hashes = distinct(photos).sha256
        everything = np.arange(len(hashes))
        requests = [Request(self.tiling, everything)]
        selection = select(store, self.features, digests(hashes), requests)
        judged = stored_verdicts(self.judge, selection, [everything], runner)
        return self.results(photos, judged.drop(columns=["request", "photo"]).set_axis(hashes))

    def _predict_arrays(self, arrays: Iterable[np.ndarray]) -> pd.DataFrame:
        described, tables = [], {"": self.judged([], [])}
        for pixels in arrays:
            try:
                content = hashlib.sha256(str(pixels.shape).encode())
                content.update(np.ascontiguousarray(checked_pixels(pixels)))
                sha256, error = content.hexdigest(), ""
                rows = feature_rows(pixels, self.features, self.tiling, comparer(self.judge))
                tables[sha256] = self.judged([rows], [sha256])
            except PhotoError as fault:
                sha256, error = "", str(fault)
            described.append(("", sha256, "", error))
        photos = pd.DataFrame(described, columns=["path", "sha256", "camera", "error"], dtype="str")
        return self.results(photos, pd.concat(tables.values()))

    def judged(self, rows: Sequence[np.ndarray], hashes: Iterable[str]) -> pd.DataFrame:
        """Verdicts by hash, from each photo's feature rows. A photo with none is left out."""
        judged = {sha256: tiles for sha256, tiles in zip(hashes, rows, strict=True) if len(tiles)}
        pictures = np.repeat(np.arange(len(judged)), [len(tiles) for tiles in judged.values()])
        values = np.concatenate(list(judged.values()) or [np.empty(0)])
        return verdict_table(self.judge, values, pictures).set_axis(list(judged))

    def results(self, photos: pd.DataFrame, judged: pd.DataFrame) -> pd.DataFrame:
        """The documented row for each photo, from verdicts by hash."""
        return pd.concat(self._rows(block, judged) for block in row_blocks(photos, _ROWS_AT_ONCE))

    def _rows(self, photos: pd.DataFrame, judged: pd.DataFrame) -> pd.DataFrame:
        failed = photos.error != ""
        answers = with_unjudged(judged, pd.Index(photos.sha256.mask(failed))).set_axis(photos.index)
        answers.loc[failed, ["verdict", "reason"]] = ""
        table = photos[["path", "sha256"]].assign(status=np.where(failed, "failed", "ok"))
        table = table.join(answers)
        table["note"] = np.where(~failed & (answers.best_label == ""), TOO_SMALL, "")
        table = task_named(self.task).columns(table, photos, self.cameras)
        # Columns that were added later come last, so that the others keep their places.
        added = table.filter(regex="^(reason$|evidence_|candidates$|maker$)").columns
        return table.assign(error=photos.error)[[*table.columns.drop(added), "error", *added]]
