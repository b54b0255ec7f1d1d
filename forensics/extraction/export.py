"""Write variants as lossless files, with a manifest."""

import hashlib
import re
from collections.abc import Sequence
from functools import partial

import pandas as pd
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from forensics import files, outputs
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.measure import surveyed_pixels
from forensics.extraction.survey import pixel_counts
from forensics.photos.header import PARENT_KEY
from forensics.photos.preview import encoded
from forensics.photos.variants import make_variants
from forensics.spreadsheet import csv_bytes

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
    folder: str,
    variants: Sequence[str],
    path: str,
    sha256: str,
    label: str,
    group: str,
    parent: str,
) -> list[tuple[str, ...]]:
    # The mark keeps a variant on its parent's side of a split, even without the manifest.
    mark = PngInfo()
    mark.add_text(PARENT_KEY, parent or sha256)
    stem = f"{_safe(files.name_of(path).rpartition('.')[0], 80)}_{sha256[:12]}"
    rows: list[tuple[str, ...]] = []
    for _, resolved, pixels in make_variants(surveyed_pixels(path, sha256), variants):
        name = f"{_label_folder(label)}/{stem}_{_safe(resolved, 100)}.png"
        data = encoded(Image.fromarray(pixels), "PNG", compress_level=1, pnginfo=mark)
        files.write(f"{folder}/{name}", data)
        rows.append((name, label, group or parent or sha256, resolved, path))
    return rows


def export_variants(
    runner: Runner, photos: pd.DataFrame, variants: Sequence[str], out: files.Place
) -> tuple[str, int, dict[int, str]]:
    """Returns the manifest's path, the number of files written, and the errors by photo."""
    sound = photos[photos.error == ""].drop_duplicates(["sha256", "label"])
    folder = outputs.claim_folder(out, [MANIFEST, *map(_label_folder, sound.label.unique())])
    job = Job("Exporting variants", partial(_export, folder, tuple(variants)))
    columns = sound[["path", "sha256", "label", "group", "parent"]]
    tables = [pd.DataFrame(columns=_COLUMNS, dtype="str")]
    errors: dict[int, str] = {}
    for outcome in runner.run(job, columns, pixel_counts(sound)):
        rows = [row for photo in outcome.result for row in photo]
        tables.append(pd.DataFrame(rows, columns=_COLUMNS, dtype="str"))
        errors |= outcome.errors
    manifest = pd.concat(tables).drop_duplicates("path").sort_values("path")
    files.write(f"{folder}/{MANIFEST}", csv_bytes(manifest))
    return f"{folder}/{MANIFEST}", len(manifest), errors
