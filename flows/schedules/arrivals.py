"""Which photos a screening has yet to see. Its results are its only memory of that."""

import io
from dataclasses import dataclass, replace

import pandas as pd

from forensics import files
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import survey
from forensics.photos.source import Listing

RESULTS, RUNS, STAMPS = "results", "runs", "stamps.parquet"
_KEY = ["path", "sha256"]


def _read(path: str, columns: list[str]) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(files.read(path)), columns=columns)


def _is_among(photos: pd.DataFrame, others: pd.DataFrame, key: list[str]) -> pd.Series:
    found = photos[key].merge(others[key].drop_duplicates(), how="left", indicator=True)
    return (found["_merge"] == "both").set_axis(photos.index)


@dataclass(frozen=True)
class Arrivals:
    """A photo is new if its path has no result for its present bytes."""

    folder: str

    def _screened(self) -> pd.DataFrame:
        parts = (file.path for file in files.entries(f"{self.folder}/{RESULTS}"))
        tables = [_read(path, _KEY) for path in parts if path.endswith(".parquet")]
        return pd.concat([pd.DataFrame(columns=_KEY, dtype="str"), *tables])

    def _stamps(self) -> pd.DataFrame:
        """Only a short cut: without it, every screened photo is hashed once more."""
        columns = [*_KEY, "stamp"]
        try:
            return _read(f"{self.folder}/{STAMPS}", columns)
        except (FileNotFoundError, ValueError):
            return pd.DataFrame(columns=columns, dtype="str")

    def _keep_stamps(self, *tables: pd.DataFrame) -> None:
        stamps = pd.concat([table[[*_KEY, "stamp"]] for table in tables])
        stamps = stamps.drop_duplicates("path", keep="last")
        files.write(f"{self.folder}/{STAMPS}", stamps.to_parquet(index=False))

    def new(self, runner: Runner, listing: Listing) -> Listing:
        photos, screened, stamps = listing.photos, self._screened(), self._stamps()
        # A file that could not be read may be readable now, with the same stamp.
        stamps = stamps[_is_among(stamps, screened, _KEY) & (stamps.sha256 != "")]
        photos = photos[~_is_among(photos, stamps, ["path", "stamp"])].drop_duplicates("path")
        touched = survey(runner, photos[photos.path.isin(screened.path)])
        if len(same := touched[_is_among(touched, screened, _KEY)]):
            self._keep_stamps(stamps, same)
        return replace(listing, photos=photos.drop(same.index).reset_index(drop=True))

    def record(self, name: str, listing: Listing, rows: pd.DataFrame) -> str:
        """Add one run's rows, all at once or not at all. Returns the folder of all results."""
        self._keep_stamps(self._stamps(), rows.assign(stamp=listing.photos.stamp))
        files.write(f"{self.folder}/{RESULTS}/{name}.parquet", rows.to_parquet(index=False))
        return f"{self.folder}/{RESULTS}"
