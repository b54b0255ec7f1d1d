"""CASIA's halves and its re-saved controls, for the splice benchmarks."""

import hashlib
import io
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, JpegImagePlugin

from forensics.verdicts import AUTHENTIC, SPLICED

QUALITIES = (60, 70, 75, 80, 85, 90, 95, 100)


def is_for_design(casia: pd.DataFrame) -> pd.Series:
    """The half of the groups that the methods were designed on."""
    return casia.group.map(lambda name: hashlib.sha256(name.encode()).digest()[0] % 2 == 0)


def saved(path: str | io.BytesIO, **settings: object) -> io.BytesIO:
    """Saved again by Pillow, not by a variant, so that the controls do not rest on the product."""
    file = io.BytesIO()
    Image.open(path).convert("RGB").save(file, "JPEG", **settings)
    return file


def saved_like(path: str, donor: str) -> io.BytesIO:
    with Image.open(donor) as image:
        sampling = JpegImagePlugin.get_sampling(image)
        return saved(path, qtables=image.quantization, subsampling=sampling)


def decoded(file: io.BytesIO) -> np.ndarray:
    return np.array(Image.open(file))


def read_manifest(manifest: Path) -> pd.DataFrame:
    photos = pd.read_csv(manifest, keep_default_na=False)
    for column in ("path", "mask"):
        photos[column] = [name and str(manifest.parent / name) for name in photos[column]]
    return photos


def write_controls(casia: pd.DataFrame, work: Path) -> dict[str, pd.DataFrame]:
    """The matched control, and the same after one more save of both classes, as files."""
    donors = np.random.default_rng(0).choice(casia.path[casia.label == SPLICED], len(casia))
    matched, again = [], []
    for number, (path, label) in enumerate(zip(casia.path, casia.label, strict=True)):
        if label == AUTHENTIC:
            resaved = saved_like(path, donors[number])
            path = str(work / f"matched-{number}.jpg")
            Path(path).write_bytes(resaved.getvalue())
        matched.append(path)
        again.append(str(work / f"again-{number}.jpg"))
        Path(again[-1]).write_bytes(saved(path, quality=90).getvalue())
    return {"matched": casia.assign(path=matched), "matched, then 90": casia.assign(path=again)}
