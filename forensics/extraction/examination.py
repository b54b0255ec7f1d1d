"""Read each photo's history and look for edits in it, from one decoding."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from forensics.extraction.batch import Job
from forensics.extraction.done import Extraction
from forensics.extraction.fanout import Runner
from forensics.extraction.findings import Findings, Kept, result_rows
from forensics.extraction.survey import distinct, pixel_counts, surveyed_bytes, with_errors
from forensics.history.encoders import Encoders
from forensics.history.history import History, history_of, traces_of
from forensics.history.traces import VERSION, Traces
from forensics.photos.decode import DECODING_VERSION, decode
from forensics.store.keyed import read_keyed, write_keyed

_TRACES = f"history-{hashlib.sha256(repr((VERSION, DECODING_VERSION)).encode()).hexdigest()[:12]}"
CLAIMS = ["exif_camera", "software", "taken", "serial", "has_location", "credentials"]
PLACE = ["latitude", "longitude"]


@dataclass(frozen=True)
class Examiner:
    """The store keeps what needed the pixels. Metadata is read afresh, and never stored."""

    findings: Findings
    encoders: Encoders
    signers: str = ""  # PEM text

    def keep(self, sha256: str, data: bytes, pixels: np.ndarray) -> tuple[Kept, Traces]:
        kept, traces = self._stored(sha256)
        if not kept:
            write_keyed(*self.findings, sha256, kept := Kept.of(data, pixels))
        if not traces:
            write_keyed(self.findings.store, _TRACES, sha256, traces := traces_of(data, pixels))
        return kept, traces

    def _stored(self, sha256: str) -> tuple[Kept | None, Traces | None]:
        return self.findings.kept(sha256), read_keyed(self.findings.store, _TRACES, sha256, Traces)

    def examined(self, path: str, sha256: str) -> tuple[Kept, History, bool]:
        """The last says whether the photo had to be decoded."""
        data = surveyed_bytes(path, sha256)
        kept, traces = self._stored(sha256)
        is_fresh = not (kept and traces)
        if not (kept and traces):
            kept, traces = self.keep(sha256, data, decode(data, path))
        return kept, history_of(data, traces, self.encoders, self.signers), is_fresh


def _row(examiner: Callable[[], Examiner], path: str, sha256: str) -> dict[str, object]:
    kept, history, is_fresh = examiner().examined(path, sha256)
    edits, claims, signed = kept.row(), history.claims, history.credentials
    standing = signed and (
        "trusted" if signed.is_trusted else "valid" if signed.is_valid else "invalid"
    )
    return {
        "is_fresh": is_fresh,
        "history": history.verdict,
        "history_reason": history.reason,
        "edits": edits["verdict"],
        "edits_reason": edits["reason"],
        "score": edits["score"],
        "exif_camera": claims.camera,
        "software": "; ".join(claims.software),
        "taken": claims.taken and claims.taken.isoformat(),
        "serial": claims.serial,
        "has_location": "yes" if claims.location else "no",
        "credentials": standing,
        **dict(zip(PLACE, claims.location or (), strict=False)),
    }


def examine_photos(
    runner: Runner, photos: pd.DataFrame, examiner: Examiner, with_locations: bool
) -> tuple[Extraction, pd.DataFrame]:
    """Returns the work done, and a row for each photo."""
    contents = distinct(photos)
    with runner.sharing(examiner) as shared:
        job = Job("Reading histories", partial(_row, shared))
        found, errors = runner.gather(job, contents[["path", "sha256"]], pixel_counts(contents))
    words = ["history", "history_reason", "edits", "edits_reason", *CLAIMS]
    numbers = ["score", *(PLACE if with_locations else ())]
    return result_rows(with_errors(photos, errors), found, words, numbers)
