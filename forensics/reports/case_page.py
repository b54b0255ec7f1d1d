"""The one page that `examine`, `locate`, `predict` and `group` write."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import pandas as pd

from forensics import files
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.records import Summary
from forensics.reports import packs, pages
from forensics.reports.questions import SECOND_LOOK, Column, Question
from forensics.reports.sheets import Sheet

MOST_ROWS = 100_000
MOST_SHEETS = 10_000
_MOST_FAILURES = 1000
_LIBRARIES = ("pillow", "pillow-heif", "opencv-python-headless", "numpy", "numba", "c2pa-python")
_ERROR_RATES = Path(__file__).with_name("error_rates.toml")


@dataclass(frozen=True)
class Case:
    """What the user says of the case, for the head of its page."""

    name: str | None = None
    examiner: str | None = None
    shows_locations: bool = False


@dataclass(frozen=True)
class Contents:
    """`photos` has path, sha256, status and error. `sheet` is given the `sheet_columns` of one."""

    title: str
    source: str
    photos: pd.DataFrame
    questions: Sequence[Question]
    sheet: Callable[..., Sheet]
    sheet_columns: tuple[str, ...] = ("path", "sha256")
    used: tuple[tuple[str, str], ...] = ()  # whatever else decided the verdicts, by name

    @property
    def concern(self) -> pd.Series:
        gravest = pd.concat([each.concern for each in self.questions], axis=1).max(axis=1)
        return gravest.mask(self.photos.status != "ok", 0.9 * SECOND_LOOK)  # Next after those.

    @property
    def flagged(self) -> int:
        """How many photos need a second look."""
        return int((self.concern >= SECOND_LOOK).sum())


def _encoded(column: Column, order: pd.Index) -> dict[str, object]:
    """Text that repeats is written once."""
    values, described = column.values[order], column._asdict()
    if column.kind == "number":
        return described | {"values": [None if pd.isna(v) else round(v, 3) for v in values]}
    codes, words = pd.factorize(values.astype("str").fillna(""))
    return described | {"values": codes.tolist(), "words": words.tolist()}


def _in_order(runner: Runner, job: Job, photos: pd.DataFrame) -> Iterator[Sheet | None]:
    """None for a photo that can no longer be read: its verdicts stand without its picture."""
    early: dict[int, Sheet | None] = {}
    due = 0
    for outcome in runner.run(job, photos.reset_index(drop=True)):
        early |= dict(zip(outcome.done, outcome.result, strict=True))
        early |= dict.fromkeys(outcome.errors)
        while due in early:
            yield early.pop(due)
            due += 1


def write_case_page(
    runner: Runner, path: str, contents: Contents, case: Case, record: Summary
) -> Summary:
    """Returns what the run's summary gains."""
    photos, concern = contents.photos, contents.concern
    order = concern.sort_values(ascending=False, kind="stable").index[:MOST_ROWS]
    listed = photos.loc[order]
    pictured = listed[listed.status == "ok"].drop_duplicates("sha256")
    slots = pd.Index(pictured.sha256).get_indexer(listed.sha256.where(listed.status == "ok", "-"))
    columns = [column for each in contents.questions for column in each.columns]
    columns += [Column(each.title, "reason", each.reasons) for each in contents.questions]
    columns.append(Column("Failed", "reason", photos.error))
    table = {
        "paths": listed.path.tolist(),
        "hashes": listed.sha256.tolist(),
        "slots": slots.tolist(),
        "flagged": min(contents.flagged, MOST_ROWS),  # They come first.
        "columns": [_encoded(column, order) for column in columns],
        "perPack": {"thumbnails": packs.THUMBNAILS, "sheets": packs.SHEETS},
    }
    index = packs.script_json(table)
    pictures, job = packs.Packs(path), Job("Drawing the page", contents.sheet)
    sheets = _in_order(runner, job, pictured[list(contents.sheet_columns)])
    pictures.fill(sheets, MOST_SHEETS, len(index))
    made = datetime.now(UTC).replace(microsecond=0)
    failures = photos.loc[photos.status != "ok", ["path", "error"]]
    page = pages.render(
        "case",
        contents=contents,
        case=case,
        run=record,
        made=made,
        failures=failures[:_MOST_FAILURES].to_dict("records"),
        failed=len(failures),
        index=index,
        packs=pictures,
        beside=packs.script_json(pictures.beside),
        limits={"bytes": packs.MOST_INLINE_BYTES, "rows": MOST_ROWS, "sheets": MOST_SHEETS},
        error_rates=tomllib.loads(_ERROR_RATES.read_text(encoding="utf-8")),
        versions={name: metadata.version(name) for name in _LIBRARIES},
    )
    files.write(path, page)
    pictures.remove_older()
    gained: Summary = {"report": path, "made": made.isoformat(), "flagged": contents.flagged}
    return gained | ({"report_files": pictures.folder} if pictures.beside else {})


def write_case_folder(
    runner: Runner, folder: str, contents: Contents, case: Case, record: Summary
) -> Summary:
    """The page, and the run's figures as JSON beside it."""
    gained = write_case_page(runner, f"{folder}/{pages.REPORT}", contents, case, record)
    pages.write_figures(folder, record | {"made": gained["made"], "flagged": gained["flagged"]})
    return gained | {"results": f"{folder}/{pages.RESULTS}"}
