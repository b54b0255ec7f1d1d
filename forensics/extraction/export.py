"""Write variants as lossless files, with a manifest."""

import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from forensics import files, outputs
from forensics.extraction.batch import Job
from forensics.extraction.donors import with_donors
from forensics.extraction.fanout import Runner
from forensics.extraction.measure import surveyed_pixels
from forensics.extraction.survey import pixel_counts, surveyed_bytes
from forensics.photos.decode import decode
from forensics.photos.edits.chains import make_edited
from forensics.photos.edits.kinds import untouched
from forensics.photos.header import PARENT_KEY, read_header, shoot_exif
from forensics.photos.preview import encoded
from forensics.photos.variants import has_edit, make_variants
from forensics.spreadsheet import csv_bytes, unguarded
from forensics.verdicts import SPLICED

MANIFEST = "manifest.csv"
_COLUMNS = ["path", "label", "group", "variant", "parent"]
_OF_EDITS = ["mask", "donor"]
# Hidden, so that the export can be read as a folder of labels too.
_MASKS = ".masks"


def _safe(name: str, longest: int) -> str:
    """A file name that cannot leave its folder. A changed name gets a hash, to stay distinct."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", name)
    safe = safe.encode()[:longest].decode(errors="ignore")
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _label_folder(label: str) -> str:
    return _safe(label, 200) if label else "unlabelled"


def _pictures(
    pixels: np.ndarray, variants: Sequence[str], donor: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray | None]]:
    """Each with its resolved name, and its mask if it was edited."""
    plain = [name for name in variants if not has_edit(name)]
    yield from ((name, picture, None) for _, name, picture in make_variants(pixels, plain))
    for variant in filter(has_edit, variants):
        for name, (picture, mask) in make_edited(untouched(pixels), variant, donor):
            yield name, picture, mask if mask.any() else None


def _export(
    folder: str,
    variants: Sequence[str],
    path: str,
    sha256: str,
    label: str,
    group: str,
    donor: str,
    donor_sha256: str,
) -> list[tuple[str, ...]]:
    data = surveyed_bytes(path, sha256)
    header, pixels = read_header(io.BytesIO(data), path), decode(data, path)
    # These keep a variant with its parent and its shoot in a split, even without the manifest.
    parent, mark, exif = header.parent or sha256, PngInfo(), shoot_exif(header)
    mark.add_text(PARENT_KEY, parent)
    stem = f"{_safe(files.name_of(path).rpartition('.')[0], 80)}_{sha256[:12]}"
    other = surveyed_pixels(donor, donor_sha256) if donor else pixels
    rows: list[tuple[str, ...]] = []
    for resolved, picture, mask in _pictures(pixels, variants, other):
        own, file = label if mask is None else SPLICED, f"{stem}_{_safe(resolved, 100)}.png"
        name = f"{_label_folder(own)}/{file}"
        png = encoded(Image.fromarray(picture), "PNG", compress_level=1, pnginfo=mark, exif=exif)
        files.write(f"{folder}/{name}", png)
        # A host that was forged already has more edits than the mask would show.
        mask_name = "" if mask is None or label == SPLICED else f"{_MASKS}/{file}"
        if mask is not None and mask_name:
            files.write(f"{folder}/{mask_name}", encoded(Image.fromarray(mask), "PNG"))
        cut_from = donor * ("paste" in resolved)
        rows.append((name, own, group or parent, resolved, path, mask_name, cut_from))
    return rows


def _try_decoding(path: str, sha256: str) -> None:
    surveyed_pixels(path, sha256)


def _damaged(runner: Runner, photos: pd.DataFrame) -> dict[int, str]:
    """Found before donors are chosen, since a damaged donor would fail its sound host."""
    job = Job("Checking donors", _try_decoding)
    return runner.gather(job, photos[["path", "sha256"]], pixel_counts(photos))[1]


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
    sound, owned = sound.assign(donor="", donor_sha256=""), [MANIFEST]
    if any(map(has_edit, variants)):
        owned += [_MASKS, SPLICED]
    errors: dict[int, str] = {}
    if any("paste" in name for name in variants):
        errors = _damaged(runner, sound)
        sound = with_donors(sound.drop(list(errors)))
    folder = outputs.claim_folder(out, [*owned, *map(_label_folder, sound.label.unique())])
    job = Job("Exporting variants", partial(_export, folder, tuple(variants)))
    columns = sound[["path", "sha256", "label", "group", "donor", "donor_sha256"]]
    tables = [pd.DataFrame(columns=_COLUMNS + _OF_EDITS, dtype="str")]
    for outcome in runner.run(job, columns, pixel_counts(sound)):
        rows = [row for photo in outcome.result for row in photo]
        tables.append(pd.DataFrame(rows, columns=_COLUMNS + _OF_EDITS, dtype="str"))
        errors |= outcome.errors
    written = len(pd.concat(tables))
    manifest = (
        pd.concat([*tables, *_earlier_exports(folder)]).drop_duplicates("path").sort_values("path")
    )
    manifest = manifest.fillna("")
    manifest = manifest if (manifest["mask"] != "").any() else manifest[_COLUMNS]
    files.write(f"{folder}/{MANIFEST}", csv_bytes(manifest))
    return f"{folder}/{MANIFEST}", written, errors
