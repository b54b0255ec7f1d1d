"""How often `examine`'s history is right: python -m benchmarks.history_accuracy CORPUS

The table of encoders is built afresh without the owners that were set aside, and only those
owners' photos are scored.
"""

import io
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.history_table import build, listed
from benchmarks.measuring import heading, row
from forensics.errors import PhotoError
from forensics.history.encoders import Encoders
from forensics.history.history import described, history_of, traces_of
from forensics.photos.decode import decode
from forensics.photos.formats import jpeg
from forensics.photos.preview import encoded
from forensics.sample.originals import in_camera_layout
from forensics.verdicts import CAMERA_LIKE, GENERATED, INCONCLUSIVE, PROCESSED

VERDICTS = (CAMERA_LIKE, PROCESSED, GENERATED, INCONCLUSIVE)
_ORIGINALS, _RESAVED = 10, 2  # of each device


def _verdicts(data: bytes, *tables: Encoders) -> list[str]:
    """The pixels are read only where they could change a verdict."""
    found = [history_of(data, None, known).verdict for known in tables]
    if set(found) <= {PROCESSED, GENERATED}:
        return found
    traces = traces_of(data, decode(data))
    return [history_of(data, traces, known).verdict for known in tables]


def _without_jfif(data: bytes) -> bytes:
    """As tools that copy EXIF into a saved file leave it."""
    segments = jpeg.main_frame(data)[0][1:]
    return b"".join((jpeg.START, *(each.head + each.coded for each in segments), jpeg.END))


def _resaves(data: bytes, rng: np.random.Generator) -> Iterator[tuple[str, bytes]]:
    source = Image.open(io.BytesIO(data))
    picture, exif = Image.fromarray(decode(data)), source.info["exif"]
    plain = encoded(picture, "JPEG", exif=exif, quality=int(rng.integers(70, 99)))
    yield "Re-saved at quality 70 to 98, with the EXIF", plain
    yield "The same, without the library's JFIF segment", _without_jfif(plain)
    if tables := getattr(source, "quantization", None):
        copied = encoded(picture, "JPEG", exif=exif, qtables=tables)
        yield "Re-saved with the EXIF and the camera's tables", copied
        yield "The same, without the JFIF segment", _without_jfif(copied)
        yield "The same, in a layout that cameras use", in_camera_layout(copied, exif)


def _without_maker(known: Encoders, data: bytes) -> Encoders:
    maker = described(data)[0].maker
    return replace(known, encoders=tuple(each for each in known.encoders if each.maker != maker))


def main(corpus: Path) -> None:
    known, rng = build(corpus, with_aside=False), np.random.default_rng(0)
    counts: dict[tuple[bool, str], Counter[str]] = defaultdict(Counter)

    def score(name: str, data: bytes) -> None:
        found = _verdicts(data, known, _without_maker(known, data))
        for is_unfamiliar, verdict in enumerate(found):
            counts[bool(is_unfamiliar), name][verdict] += 1

    cameras = listed(corpus, "cameras").query("aside").sample(frac=1, random_state=0)
    for _, own in cameras.groupby("group"):
        for number, path in enumerate(own.path[:_ORIGINALS]):
            score("Originals", data := path.read_bytes())
            for name, saved in _resaves(data, rng) if number < _RESAVED else ():
                score(name, saved)
    for path in cameras.path:
        verdict = history_of(path.read_bytes(), None, known).verdict
        counts[False, "Every original, pixels aside"][verdict] += 1
    for name in ("assorted", "messengers", "comfyui", "vendors"):
        photos = listed(corpus, name)
        photos = photos if name in ("comfyui", "vendors") else photos[photos.aside]
        for path, label in zip(photos.path, photos.label, strict=True):
            with suppress(PhotoError):
                counts[False, f"{name}: {label}"][_verdicts(path.read_bytes(), known)[0]] += 1
    print(
        f"{cameras.group.nunique()} devices: {cameras.groupby('maker').group.nunique().to_dict()}"
    )
    for is_unfamiliar, title in enumerate(("Files", "With their maker taken out of the table")):
        heading(title, "Count", *VERDICTS)
        for (kind, name), found in counts.items():
            if kind == is_unfamiliar:
                row(name, found.total(), *(f"{found[v] / found.total():.1%}" for v in VERDICTS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
