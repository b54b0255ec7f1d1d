"""Run `locate` over photos. Workers keep each finding in the store, and draw its pictures."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image

from forensics import files
from forensics.extraction.batch import Job
from forensics.extraction.done import Extraction
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import distinct, pixel_counts, surveyed_bytes, with_errors
from forensics.kernels.opencv import MAJOR_VERSION
from forensics.localization.cues import CUES
from forensics.localization.evidence import Spot
from forensics.localization.locate import VERSION, Finding, locate
from forensics.localization.patchwork import NETWORK
from forensics.localization.twins import WEIGHTS_FILE as TWINS_WEIGHTS
from forensics.photos.decode import DECODING_VERSION, decode
from forensics.photos.preview import encoded, overlay
from forensics.photos.view import VIEW_VERSION, View, view_of
from forensics.store.keyed import read_keyed, write_keyed
from forensics.threads import side_by_side
from forensics.verdicts import DOUBTFUL, NOTHING_FOUND

MAPS = "maps"
PICTURES = {"heatmap": "heatmap.png", "mask": "mask.png", "overlay": "overlay.jpg"}
_COLUMNS = "path sha256 status verdict score heatmap mask error overlay evidence reason".split()


@dataclass(frozen=True)
class Kept:
    """A finding, and what is drawn from the photo: drawing that again would need it decoded."""

    finding: Finding
    view: View
    overlay: np.ndarray  # the bytes of a JPEG
    checksums: dict[str, str]  # of the pictures, once `locate` has drawn them

    @classmethod
    def of(cls, data: bytes, pixels: np.ndarray) -> "Kept":
        finding = locate(pixels)
        # A best lead tinted red would be taken for a finding.
        shown = finding.small_heatmap * np.uint8(has_signs(finding))
        tinted = np.frombuffer(overlay(data, pixels, shown), np.uint8)
        boxes = [spot.box for _, spot in suspect_spots(finding)]
        return cls(finding, view_of(data, pixels, boxes), tinted, {})

    def row(self) -> dict[str, str | float]:
        finding, sentences = self.finding, self.finding.sentences(self.view.orientation)
        return {
            "verdict": finding.verdict,
            "score": finding.score,
            "evidence": " ".join(sentences),
            "reason": "" if finding.verdict == NOTHING_FOUND else sentences[0],
            **{f"evidence_{each.cue}": each.chance for each in finding.cues if each.applied},
        }


def has_signs(finding: Finding) -> bool:
    """Not so where a photo is inconclusive only because it is too processed to show any."""
    return finding.score >= DOUBTFUL


def suspect_spots(finding: Finding) -> list[tuple[str, Spot]]:
    """The places to look at, with a caption each. What the reason speaks of comes first."""
    telling = [each for each in finding.cues if each.chance >= DOUBTFUL and each.spots]
    if not telling:
        return []
    copy = next((each for each in telling if each.twin), None)
    ends = [("Copy: one end", copy.spots[0]), ("Copy: other end", copy.twin[0])] if copy else []
    # Other cues often find one end of a copy too.
    apart = [
        ("Suspect region", spot)
        for spot in telling[0].spots
        if telling[0] is not copy and not any(_overlap(spot, end) for _, end in ends)
    ]
    return apart + ends


def _overlap(one: Spot, other: Spot) -> bool:
    starts, stops = np.maximum(one.box, other.box)[:2], np.minimum(one.box, other.box)[2:]
    return bool((starts < stops).all())


class Findings(NamedTuple):
    """The findings of one store, by this version of `locate` and these cues."""

    store: str
    kind: str

    @classmethod
    def of(cls, store: str) -> "Findings":
        cues = [
            (name, cue.version, cue.slope, cue.intercept, sorted(cue.weights.items()))
            for name, cue in CUES.items()
        ]
        method = repr((VERSION, VIEW_VERSION, DECODING_VERSION, MAJOR_VERSION, cues)).encode()
        method += NETWORK.read_bytes() + TWINS_WEIGHTS.read_bytes()  # Users may train them again.
        return cls(store, f"locate-{hashlib.sha256(method).hexdigest()[:12]}")

    def kept(self, sha256: str) -> Kept | None:
        return read_keyed(*self, sha256, Kept)


def _picture(kind: str, kept: Kept) -> bytes:
    if kind == "overlay":
        return kept.overlay.tobytes()
    levels = kept.finding.heatmap if kind == "heatmap" else kept.finding.mask * np.uint8(255)
    return encoded(Image.fromarray(levels), "PNG", compress_level=1)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _locate(findings: Findings, folder: str, path: str, sha256: str) -> dict[str, str | float]:
    """Returns the photo's row of results."""
    kept, drawn = (known := findings.kept(sha256)), {}
    if not kept:
        data = surveyed_bytes(path, sha256)
        kept = Kept.of(data, decode(data, path))
    if not kept.checksums:
        pictures = side_by_side(partial(_picture, kept=kept), PICTURES, kept.finding.shape)
        drawn = dict(zip(PICTURES, pictures, strict=True))
        kept = replace(kept, checksums={kind: _checksum(each) for kind, each in drawn.items()})
        write_keyed(*findings, sha256, kept)
    names = {kind: f"{MAPS}/{sha256[:2]}/{sha256[:32]}-{end}" for kind, end in PICTURES.items()}
    for kind, name in names.items():
        place = f"{folder}/{name}"
        if not files.exists(place) or _checksum(files.read(place)) != kept.checksums[kind]:
            files.write(place, drawn.get(kind) or _picture(kind, kept))
    return {"is_fresh": not known, **names, **kept.row()}


def result_rows(
    photos: pd.DataFrame, found: dict[int, dict], words: list[str], numbers: list[str]
) -> tuple[Extraction, pd.DataFrame]:
    """The work done and a row for each file, from the rows of the distinct, sound ones."""
    rows = pd.DataFrame(found.values(), photos.sha256[list(found)], [*words, *numbers])
    rows = rows.reindex(photos.sha256.where(photos.error == "")).set_axis(photos.index)
    rows[words], rows[numbers] = rows[words].astype("str").fillna(""), rows[numbers].astype(float)
    rows = rows.join(photos[["path", "sha256", "error"]]).assign(
        status=np.where(photos.error == "", "ok", "failed")
    )
    fresh = pd.Index([at for at, row in found.items() if row["is_fresh"]], int)
    return Extraction(photos, fresh), rows


def find_splices(
    runner: Runner, photos: pd.DataFrame, findings: Findings, folder: str
) -> tuple[Extraction, pd.DataFrame]:
    """Returns the work done, and a result row for each photo. The pictures go into `folder`."""
    contents = distinct(photos)
    job = Job("Locating splices", partial(_locate, findings, folder))
    found, errors = runner.gather(job, contents[["path", "sha256"]], pixel_counts(contents))
    words, chances = ["verdict", *PICTURES, "evidence", "reason"], [f"evidence_{n}" for n in CUES]
    done, rows = result_rows(with_errors(photos, errors), found, words, ["score", *chances])
    return done, rows[[*_COLUMNS, *chances]]
