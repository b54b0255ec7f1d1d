"""Write variants as lossless files, with a manifest."""

import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from forensics import files, outputs
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import pixel_counts, surveyed_bytes
from forensics.photos.decode import decode
from forensics.photos.header import PARENT_KEY, read_header, shoot_exif
from forensics.photos.preview import encoded
from forensics.photos.variants import make_variants
from forensics.spreadsheet import csv_bytes, unguarded

MANIFEST = "manifest.csv"
_COLUMNS = ["path", "label", "group", "variant", "parent"]


def _safe(name: str, longest: int) -> str:
    """A file name that cannot leave its folder. A changed name gets a hash, to stay distinct."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", name)
    safe = safe.encode()[:longest].decode(errors="ignore")
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _label_folder(label: str) -> str:
    return _safe(label, 200) if label else "unlabelled"


def _export(
    folder: str, variants: Sequence[str], path: str, sha256: str, label: str, group: str
) -> list[tuple[str, ...]]:
    data = surveyed_bytes(path, sha256)
    header = read_header(io.BytesIO(data), path)
    # These keep a variant with its parent and its shoot in a split, even without the manifest.
    parent, mark, exif = header.parent or sha256, PngInfo(), shoot_exif(header)
    mark.add_text(PARENT_KEY, parent)
    stem = f"{_safe(files.name_of(path).rpartition('.')[0], 80)}_{sha256[:12]}"
    rows: list[tuple[str, ...]] = []
    for _, resolved, pixels in make_variants(decode(data, path), variants):
        name = f"{_label_folder(label)}/{stem}_{_safe(resolved, 100)}.png"
        png = encoded(Image.fromarray(pixels), "PNG", compress_level=1, pnginfo=mark, exif=exif)
        files.write(f"{folder}/{name}", png)
        rows.append((name, label, group or parent, resolved, path))
    return rows


def _earlier_exports(folder: str) -> Iterator[pd.DataFrame]:
    """Their files stay, so they stay in the manifest."""
    if files.exists(path := f"{folder}/{MANIFEST}"):
        rows = pd.read_csv(io.BytesIO(files.read(path)), dtype="str", keep_default_na=False)
        rows = rows.map(unguarded)
        yield rows[[files.exists(f"{folder}/{name}") for name in rows.path]]


def export_variants(
    runner: Runner, photos: pd.DataFrame, variants: Sequence[str], out: files.Place
) -> tuple[str, int, dict[int, str]]:
    """Returns the manifest's path, the number of files written, and the errors by photo."""
    sound = photos[photos.error == ""].drop_duplicates(["sha256", "label"])
    folder = outputs.claim_folder(out, [MANIFEST, *map(_label_folder, sound.label.unique())])
    job = Job("Exporting variants", partial(_export, folder, tuple(variants)))
    columns = sound[["path", "sha256", "label", "group"]]
    tables = [pd.DataFrame(columns=_COLUMNS, dtype="str")]
    errors: dict[int, str] = {}
    for outcome in runner.run(job, columns, pixel_counts(sound)):
        rows = [row for photo in outcome.result for row in photo]
        tables.append(pd.DataFrame(rows, columns=_COLUMNS, dtype="str"))
        errors |= outcome.errors
    written = len(pd.concat(tables))
    manifest = (
        pd.concat([*tables, *_earlier_exports(folder)]).drop_duplicates("path").sort_values("path")
    )
    files.write(f"{folder}/{MANIFEST}", csv_bytes(manifest))
    return f"{folder}/{MANIFEST}", written, errors
