"""The stages of `encoders`. They read only headers, so they need no cluster."""

from collections.abc import Sequence

from flows.runtime.run import Run
from forensics import files, outputs
from forensics.errors import ForensicsError
from forensics.extraction.batch import Job
from forensics.extraction.survey import (
    distinct,
    failure_summary,
    survey,
    surveyed_bytes,
    with_errors,
)
from forensics.history.encoders import OPENING, Encoder, Encoders, read_encoders, shipped
from forensics.history.learning import camera_encoder
from forensics.photos.source import list_source
from forensics.records import Summary


def _learn(path: str, sha256: str) -> Encoder:
    return camera_encoder(surveyed_bytes(path, sha256), shipped())


def run_encoders(run: Run, sources: Sequence[str], out: str) -> Summary:
    outputs.refuse_inside(sources, out)
    out = outputs.check_file(out, OPENING)
    earlier = read_encoders(out) if files.exists(out) and files.read(out, 1) else Encoders()
    listing = list_source(*sources)
    photos = survey(run.runner, listing.photos)
    job = Job("Learning encoders", _learn)
    found, errors = run.runner.gather(job, distinct(photos)[["path", "sha256"]])
    summary = failure_summary(with_errors(photos, errors)) | listing.described()
    if not found:
        first = summary["failures"][0]
        raise ForensicsError(f"Nothing could be learnt. {first['path']}: {first['error']}.")
    table = earlier + Encoders(tuple(found.values()))
    files.write(out, table.json())
    names = sorted({each.name for each in found.values()})
    return summary | {"results": out, "notes": [f"Learnt: {', '.join(names)}."]}
