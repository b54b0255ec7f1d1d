"""A photo's own view on a page: its pictures, and what was checked. Workers make these."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from forensics.extraction.views import Views
from forensics.photos.orientation import Box, box_shown_upright
from forensics.photos.preview import shrunk
from forensics.photos.view import View, webp
from forensics.reports.pages import data_url

if TYPE_CHECKING:
    from forensics.extraction.examination import Examiner
    from forensics.extraction.findings import Findings, Kept
    from forensics.history.history import History

_LAYER_SIDES = {True: 256, False: 80}  # by whether the photo is suspect


class Line(NamedTuple):
    name: str
    outcome: str  # a word that the page defines, or nothing
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    lines: list[Line]


@dataclass(frozen=True)
class Sheet:
    """Pictures are data URLs, and everything is upright."""

    thumbnail: str
    picture: str
    size: tuple[int, int]
    details: list[tuple[Box, str]]
    marks: tuple[tuple[Box, str], ...] = ()  # with a caption
    layers: tuple[tuple[str, str], ...] = ()  # by title
    sections: tuple[Section, ...] = ()


def _url(picture: np.ndarray) -> str:
    return data_url(picture.tobytes(), "webp")


def _plain(view: View) -> Sheet:
    details = [(detail.box, _url(detail.picture)) for detail in view.details]
    return Sheet(_url(view.thumbnail), _url(view.picture), view.size, details)


def plain_sheet(views: Views, path: str, sha256: str) -> Sheet:
    return _plain(views.get(path, sha256))


def _title(cue: str) -> str:
    return cue.replace("_", " ").capitalize().replace("Jpeg", "JPEG")


def _with_finding(kept: "Kept") -> Sheet:
    from forensics.extraction.findings import has_signs, suspect_spots

    finding, turn = kept.finding, kept.view.orientation
    is_suspect = has_signs(finding)
    maps = {"All cues": finding.small_heatmap} if is_suspect else {}
    maps |= {_title(cue): layer for cue, layer in finding.layers.items()}
    side = _LAYER_SIDES[is_suspect]
    lines = [
        Line(_title(each.cue), "", f"Score {each.chance:.2f}")
        if each.applied
        else Line(
            _title(each.cue), "not_applied", f"{each.obstacle[:1].upper()}{each.obstacle[1:]}."
        )
        for each in finding.cues
    ]
    said = " ".join(s for s in finding.sentences(turn) if not s.startswith("One check did not"))
    return replace(
        _plain(kept.view),
        marks=tuple((box_shown_upright(s.box, turn), name) for name, s in suspect_spots(finding)),
        layers=tuple((name, _url(webp(shrunk(m, side), turn, 50))) for name, m in maps.items()),
        sections=(Section("Edits, from the pixels alone", said, lines),),
    )


def located_sheet(findings: "Findings", path: str, sha256: str, store: str) -> Sheet:
    """Runs that share a page may have kept their findings in different stores."""
    kept = findings._replace(store=store or findings.store).kept(sha256)
    return _with_finding(kept) if kept else plain_sheet(Views(), path, sha256)


def _claims(history: "History", with_location: bool) -> Section:
    from forensics.history.declarations import standing

    claims, signed = history.claims, history.credentials
    place = "Has one, left out of this report" if claims.location else ""
    if claims.location and with_location:
        place = "{:.6f}, {:.6f}".format(*claims.location)
    said = {
        "File": "{}, {}×{} px".format(claims.format, *claims.size),
        "Camera": claims.camera,
        "Software": "; ".join(claims.software),
        "Taken": claims.taken,
        "Changed": claims.changed,
        "Serial number": claims.serial,
        "Location": place,
        "Source type": claims.source_type,
        "Content credentials": signed and standing(signed),
    }
    lines = [Line(name, "", str(text)) for name, text in said.items() if text]
    if silent := [name.lower() for name, text in said.items() if not text]:
        lines.append(Line("Not stated", "", ", ".join(silent).capitalize()))
    return Section("What the file says", "This is metadata, which anyone can rewrite.", lines)


def examined_sheet(
    examiner: Callable[[], "Examiner"], with_location: bool, path: str, sha256: str
) -> Sheet:
    kept, history, _ = examiner().examined(path, sha256)
    sheet = _with_finding(kept)
    checks = [Line(each.name, each.outcome, each.sentence) for each in history.checks]
    sections = Section("History", "", checks), _claims(history, with_location)
    return replace(sheet, sections=(*sheet.sections, *sections))
