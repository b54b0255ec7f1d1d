"""A model on disk: `model.json` names the other files, so replacing it replaces the model."""

import hashlib
import io
import json
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from forensics import __version__, files, outputs
from forensics.errors import ForensicsError
from forensics.extraction.measure import feature_rows
from forensics.features import feature_set
from forensics.models.model import Model
from forensics.models.trusted import TRUSTED_TYPES
from forensics.photos.decode import DECODING_VERSION
from forensics.photos.variants import chain, expand

FORMAT = 1
CARD = "model.json"
FILES = (CARD, "data")
_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "skops", "pillow", "dask-ml", "zarr")
_PROBE_SIDE = 512
_PROBE_SUMS = 16


def versions() -> dict[str, str]:
    return {"forensics": __version__} | {name: metadata.version(name) for name in _LIBRARIES}


def _feature_versions(features: tuple[str, ...]) -> dict[str, int]:
    return {spec: feature_set(spec).version for spec in features} | {"decoding": DECODING_VERSION}


def _probe(model: Model) -> dict[str, list[float]]:
    """The model's features and answer for a fixed image, which changed code would alter."""
    rows, columns, colours = np.indices((_PROBE_SIDE, _PROBE_SIDE, 3), sparse=True)
    # RandomState, because NumPy promises never to change its stream.
    noise = np.random.RandomState(0).randint(0, 12, (_PROBE_SIDE, _PROBE_SIDE, 3))
    pixels = (40 + (rows // 3 + columns // 5 + 30 * colours) % 160 + noise).astype(np.uint8)
    # Saved as a JPEG, or the choice of its grid would hang on rounding errors.
    values = feature_rows(pixels, model.features, chain("jpeg90", model.tiling))
    answer = model.judged([values], ["probe"]).filter(regex="^p_").to_numpy()
    sums = [float(np.log1p(np.abs(part)).sum()) for part in np.array_split(values, _PROBE_SUMS, 1)]
    return {"features": sums, "probabilities": answer.ravel().tolist()}


def save_model(model: Model, place: files.Place) -> None:
    import skops.io

    folder = outputs.claim_folder(place, FILES)
    trained_on = io.BytesIO()
    np.save(trained_on, model.trained_on)
    contents = {
        "judge.skops": skops.io.dumps(model.judge, compression=zipfile.ZIP_STORED),
        "photos.npy": trained_on.getvalue(),
    }
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
    card = {
        "format": FORMAT,
        "task": model.task,
        "labels": model.labels,
        "features": model.features,
        "tiling": model.tiling,
        "feature_versions": _feature_versions(model.features),
        "cameras": model.cameras,
        "files": hashes,
        "probe": _probe(model),
        "record": model.record,
    }
    paths = {_data_path(folder, name, hashes[name]): data for name, data in contents.items()}
    for path, data in paths.items():
        files.write(path, data)
    files.write(f"{folder}/{CARD}", json.dumps(card, indent=1).encode())
    current = set(map(files.name_of, paths))
    for old in list(files.entries(f"{folder}/data")):
        if old.path.endswith(tuple(contents)) and files.name_of(old.path) not in current:
            files.remove(old.path)


def _data_path(folder: str, name: str, sha256: str) -> str:
    return f"{folder}/data/{bytes.fromhex(sha256)[:8].hex()}-{name}"


def _read(folder: str) -> tuple[dict[str, Any], dict[str, bytes]]:
    if not files.exists(f"{folder}/{CARD}"):
        raise ForensicsError(f"{folder} is not a model: it has no {CARD}. `train` makes one.")
    text = files.read(f"{folder}/{CARD}")
    card = json.loads(text)
    if card["format"] > FORMAT:
        raise ForensicsError(
            f"{folder} is a model of format {card['format']}; this version reads up to "
            f"format {FORMAT}. Upgrade forensics."
        )
    contents = {}
    for name in ("judge.skops", "photos.npy"):
        try:
            contents[name] = files.read(_data_path(folder, name, card["files"][name]))
        except FileNotFoundError:
            if files.read(f"{folder}/{CARD}") != text:  # It was replaced while being read.
                return _read(folder)
            raise
        if hashlib.sha256(contents[name]).hexdigest() != card["files"][name]:
            raise ValueError(f"{name} fails its checksum")
    return card, contents


def _trusted_judge(folder: str, data: bytes) -> Any:
    import skops.io

    if foreign := set(skops.io.get_untrusted_types(data=data)) - TRUSTED_TYPES:
        raise ForensicsError(
            f"{folder} was not loaded: it asks for {', '.join(sorted(foreign))}, which no model "
            "of this program holds."
        )
    return skops.io.loads(data, trusted=list(TRUSTED_TYPES))


def load_model(place: files.Place) -> Model:
    """Load a model folder, running no code from it, and check that it answers as it did."""
    folder = files.absolute(place)
    try:
        card, contents = _read(folder)
        features = tuple(card["features"])
        if card["feature_versions"] != _feature_versions(features):
            raise ForensicsError(f"{folder} needs other versions of its feature sets. Retrain it.")
        model = Model(
            card["task"],
            features,
            expand([card["tiling"]])[0],
            _trusted_judge(folder, contents["judge.skops"]),
            card["cameras"],
            np.load(io.BytesIO(contents["photos.npy"]), allow_pickle=False),
            card["record"],
        )
        now, then = _probe(model), card["probe"]
        same = all(np.allclose(now[key], then[key], rtol=0.01, atol=0.02) for key in now)
    except ForensicsError:
        raise
    except Exception as error:
        raise ForensicsError(f"{folder} is a damaged model ({error!r}). Retrain it.") from None
    if not same or model.labels != card["labels"]:
        raise ForensicsError(
            f"{folder} no longer gives the answer that it gave when saved. Retrain it, or "
            f"install the versions listed in {Path(folder) / CARD}."
        )
    return model
