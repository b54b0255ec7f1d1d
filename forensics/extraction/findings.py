"""Run `locate` over photos. Workers keep each finding in the store, and draw its pictures."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image

from forensics import files
from forensics.extraction.batch import Job
from forensics.extraction.extract import Extraction
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import distinct, pixel_counts, surveyed_bytes, with_errors
from forensics.kernels.opencv import MAJOR_VERSION
from forensics.localization.cues import CUES
from forensics.localization.locate import VERSION, Finding, locate
from forensics.photos.decode import DECODING_VERSION, decode
from forensics.photos.preview import encoded, overlay
from forensics.store.keyed import read_keyed, write_keyed
from forensics.verdicts import NOTHING_FOUND

MAPS = "maps"
PICTURES = {"heatmap": "heatmap.png", "mask": "mask.png", "overlay": "overlay.jpg"}
_COLUMNS = "path sha256 status verdict score heatmap mask error overlay evidence reason".split()


@dataclass(frozen=True)
class _Kept:
    finding: Finding
    overlay: np.ndarray  # the bytes of a JPEG: drawing it again would need the photo
    checksums: dict[str, str]  # of the pictures


class Findings(NamedTuple):
    """The findings of one store, by this version of `locate` and these cues."""

    store: str
    kind: str

    @classmethod
    def of(cls, store: str) -> "Findings":
        cues = [(name, cue.version, cue.slope, cue.intercept) for name, cue in CUES.items()]
        method = repr((VERSION, DECODING_VERSION, MAJOR_VERSION, cues)).encode()
        return cls(store, f"locate-{hashlib.sha256(method).hexdigest()[:12]}")

    def kept(self, sha256: str) -> _Kept | None:
        return read_keyed(*self, sha256, _Kept)


def _picture(kind: str, finding: Finding, preview: np.ndarray) -> bytes:
    if kind == "overlay":
        return preview.tobytes()
    levels = finding.heatmap if kind == "heatmap" else finding.mask * np.uint8(255)
    return encoded(Image.fromarray(levels), "PNG", compress_level=1)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _find(findings: Findings, path: str, sha256: str) -> tuple[_Kept, dict[str, bytes]]:
    data = surveyed_bytes(path, sha256)
    pixels = decode(data, path)
    finding = locate(pixels)
    # A best lead tinted red would be taken for a finding.
    shown = finding.small_heatmap * np.uint8(finding.verdict != NOTHING_FOUND)
    preview = np.frombuffer(overlay(data, pixels, shown), np.uint8)
    pictures = {kind: _picture(kind, finding, preview) for kind in PICTURES}
    kept = _Kept(finding, preview, {kind: _checksum(each) for kind, each in pictures.items()})
    write_keyed(*findings, sha256, kept)
    return kept, pictures


def _locate(
    findings: Findings, folder: str, path: str, sha256: str, orientation: int
) -> dict[str, str | float]:
    """Returns the photo's row of results."""
    known = findings.kept(sha256)
    kept, fresh = (known, {}) if known else _find(findings, path, sha256)
    finding = kept.finding
    names = {kind: f"{MAPS}/{sha256[:2]}/{sha256[:32]}-{end}" for kind, end in PICTURES.items()}
    for kind, name in names.items():
        place = f"{folder}/{name}"
        if not files.exists(place) or _checksum(files.read(place)) != kept.checksums[kind]:
            files.write(place, fresh.get(kind) or _picture(kind, finding, kept.overlay))
    sentences = finding.sentences(orientation)
    return {
        "is_fresh": bool(fresh),
        "verdict": finding.verdict,
        "score": finding.score,
        **names,
        "evidence": " ".join(sentences),
        "reason": "" if finding.verdict == NOTHING_FOUND else sentences[0],
        **{f"evidence_{each.cue}": each.chance for each in finding.cues if each.applied},
    }


def find_splices(
    runner: Runner, photos: pd.DataFrame, findings: Findings, folder: str
) -> tuple[Extraction, pd.DataFrame]:
    """Returns the work done, and a result row for each photo. The pictures go into `folder`."""
    contents = distinct(photos).join(photos.orientation)
    job = Job("Locating splices", partial(_locate, findings, folder))
    given = contents[["path", "sha256", "orientation"]]
    found, errors = runner.gather(job, given, pixel_counts(contents))
    photos = with_errors(photos, errors)
    words, chances = ["verdict", *PICTURES, "evidence", "reason"], [f"evidence_{n}" for n in CUES]
    rows = pd.DataFrame(found.values(), photos.sha256[list(found)], [*words, "score", *chances])
    rows = rows.reindex(photos.sha256.where(photos.error == "")).set_axis(photos.index)
    rows[words] = rows[words].astype("str").fillna("")
    rows = rows.join(photos[["path", "sha256", "error"]]).assign(
        status=np.where(photos.error == "", "ok", "failed")
    )
    fresh = pd.Index([at for at, row in found.items() if row["is_fresh"]], int)
    return Extraction(photos, fresh), rows[[*_COLUMNS, *chances]]
