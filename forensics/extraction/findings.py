"""Run splice localisation over photos, keeping each finding so that a second run resumes."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from forensics import files
from forensics.extraction.batch import Job
from forensics.extraction.extract import Extraction
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import distinct, pixel_counts, surveyed_bytes, with_errors
from forensics.localization.locate import VERSION, locate
from forensics.photos.decode import DECODING_VERSION, decode
from forensics.photos.preview import encoded, overlay

MAPS = "maps"
IMAGES = {"heatmap": "heatmap.png", "mask": "mask.png", "overlay": "overlay.jpg"}
_VERSIONS = [VERSION, DECODING_VERSION]

type Kept = tuple[dict[str, Any], dict[str, bytes]]  # a finding's figures, and its images


def _find(path: str, sha256: str) -> Kept:
    data = surveyed_bytes(path, sha256)
    pixels = decode(data, path)
    finding = locate(pixels)
    mask = finding.mask.astype(np.uint8) * 255
    images = {
        "heatmap": encoded(Image.fromarray(finding.heatmap), "PNG", compress_level=1),
        "mask": encoded(Image.fromarray(mask), "PNG", compress_level=1),
        "overlay": overlay(data, pixels, finding.heatmap),
    }
    evidence = " ".join(finding.evidence)
    return {"verdict": finding.verdict, "score": float(finding.score), "evidence": evidence}, images


def _name(sha256: str, ending: str) -> str:
    return f"{MAPS}/{sha256[:2]}/{sha256[:32]}-{ending}"


def _checksum(kept: Kept) -> str:
    figures, images = kept
    described = json.dumps([_VERSIONS, figures]).encode()
    return hashlib.sha256(b"".join([described, *images.values()])).hexdigest()


def _keep(folder: str, sha256: str, kept: Kept) -> None:
    for kind, data in kept[1].items():
        files.write(f"{folder}/{_name(sha256, IMAGES[kind])}", data)
    record = json.dumps({"finding": kept[0], "sha256": _checksum(kept)})
    files.write(f"{folder}/{_name(sha256, 'finding.json')}", record.encode())


def _recall(folder: str, sha256: str) -> Kept | None:
    """A finding that is whole, and from this version of the method."""
    try:
        record = json.loads(files.read(f"{folder}/{_name(sha256, 'finding.json')}"))
        images = {
            kind: files.read(f"{folder}/{_name(sha256, end)}") for kind, end in IMAGES.items()
        }
        kept = record["finding"], images
        return kept if record["sha256"] == _checksum(kept) else None
    except (FileNotFoundError, ValueError, KeyError):
        return None


def find_splices(
    runner: Runner, photos: pd.DataFrame, folders: Sequence[str]
) -> tuple[Extraction, pd.DataFrame]:
    """Keep findings in every folder. Returns the work done, and a result row for each photo."""
    contents, found = distinct(photos), {}
    for sha256 in contents.sha256:
        copies = {folder: _recall(folder, sha256) for folder in folders}
        if kept := next(filter(None, copies.values()), None):
            found[sha256] = kept[0]
            for folder in (folder for folder, copy in copies.items() if not copy):
                _keep(folder, sha256, kept)
    missing = contents[~contents.sha256.isin(list(found))]
    errors: dict[int, str] = {}
    job = Job("Locating splices", _find)
    for outcome in runner.run(job, missing[["path", "sha256"]], pixel_counts(missing)):
        errors |= outcome.errors
        for sha256, kept in zip(photos.sha256[outcome.done], outcome.result, strict=True):
            found[sha256] = kept[0]
            for folder in folders:
                _keep(folder, sha256, kept)
    photos = with_errors(photos, errors)
    return Extraction(photos, missing.index), _results(photos, found)


def _results(photos: pd.DataFrame, found: dict[str, dict[str, Any]]) -> pd.DataFrame:
    rows = (
        {"status": "failed"}
        if error
        else {"status": "ok", **found[sha256]}
        | {k: _name(sha256, end) for k, end in IMAGES.items()}
        for sha256, error in zip(photos.sha256, photos.error, strict=True)
    )
    text = ["status", "verdict", *IMAGES, "evidence"]
    table = pd.DataFrame(rows, photos.index, [*text, "score"]).fillna(dict.fromkeys(text, ""))
    columns = ["status", "verdict", "score", "heatmap", "mask"]
    return pd.concat(
        [photos[["path", "sha256"]], table[columns], photos.error, table[["overlay", "evidence"]]],
        axis=1,
    )
