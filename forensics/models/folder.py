"""A model on disk: `model.json` names the other files, so replacing it replaces the model."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from forensics import files
from forensics.arrays import Arrays, assembled, packed, taken_apart, unpacked
from forensics.datasets.seen import Seen
from forensics.errors import ForensicsError, UsageError
from forensics.features import feature_set
from forensics.judges.kinds import judge_class
from forensics.models.model import Model
from forensics.models.probe import Examples, Probe
from forensics.photos.decode import DECODING_VERSION
from forensics.photos.variants import expand
from forensics.tasks import task_named

FORMAT = 2
CARD = "model.json"
FILES = (CARD, "data")
_ARRAYS = "arrays.npz"


class Saved(NamedTuple):
    """A model's files as they are on disk, checked against their checksums."""

    card: dict[str, Any]
    contents: dict[str, bytes]


def _feature_versions(features: Sequence[str]) -> dict[str, str]:
    versions = {spec: feature_set(spec).version for spec in features}
    return versions | {"decoding": str(DECODING_VERSION)}


def _data_paths(folder: str, card: dict[str, Any]) -> dict[str, str]:
    hashes = card["files"].items()
    return {
        name: f"{folder}/data/{bytes.fromhex(sha256)[:8].hex()}-{files.name_of(name)}"
        for name, sha256 in hashes
    }


def save_model(model: Model, examples: Examples, folder: str) -> None:
    """The caller has claimed the folder, and holds its lock."""
    arrays: Arrays = {}
    judge = model.judge
    parts = {"judge": judge, "probe": Probe.of(model, examples), "trained_on": model.trained_on}
    settings: Any = taken_apart(parts, arrays)
    data = packed(arrays)
    card = {
        "format": FORMAT,
        "task": model.task,
        "labels": model.labels,
        "features": model.features,
        "tiling": model.tiling,
        "feature_versions": _feature_versions(model.features),
        "cameras": model.cameras,
        "kind": judge.KIND,
        "version": judge.VERSION,
        **settings,
        "files": {_ARRAYS: hashlib.sha256(data).hexdigest()},
        "record": model.record,
    }
    # Only the files of the model being replaced are deleted: others may be another writer's.
    replaced: set[str] = set()
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        replaced.update(_data_paths(folder, json.loads(files.read(f"{folder}/{CARD}"))).values())
    path = _data_paths(folder, card)[_ARRAYS]
    files.write(path, data)
    files.write(f"{folder}/{CARD}", json.dumps(card, indent=1).encode())
    for old in replaced - {path}:
        files.remove(old)


def _read(folder: str) -> Saved:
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
    for name, path in _data_paths(folder, card).items():
        try:
            contents[name] = files.read(path)
        except FileNotFoundError:
            if files.read(f"{folder}/{CARD}") != text:  # It was replaced while being read.
                return _read(folder)
            raise
        if hashlib.sha256(contents[name]).hexdigest() != card["files"][name]:
            raise ValueError(f"{name} fails its checksum")
    return Saved(card, contents)


def _checked_features(folder: str, card: dict[str, Any]) -> tuple[str, ...]:
    try:
        versions = _feature_versions(card["features"])
        expand([card["tiling"]])
    except UsageError as error:
        raise ForensicsError(f"{folder} needs a plug-in that is not installed. {error}") from None
    for name, version in versions.items():
        if (needed := str(card["feature_versions"][name])) != version:
            raise ForensicsError(
                f"{folder} needs other versions of its feature sets: {name} is at {version}, not "
                f"{needed}. Retrain it, or install the versions listed in its {CARD}."
            )
    return tuple(card["features"])


def _opened(folder: str, trust: bool) -> tuple[Model, Probe]:
    card, contents = _read(folder)
    if card["format"] == 1:
        from forensics.models.format1 import migrated

        card, arrays = migrated(card, contents)
    else:
        arrays = unpacked(contents[_ARRAYS])
    if not (kind := judge_class(card["kind"], card["version"])):
        raise ForensicsError(
            f"{folder} has version {card['version']} of a '{card['kind']}' judge, which this "
            "version lacks. Upgrade forensics."
        )
    judge = assembled(kind, card["judge"], arrays)
    if (types := getattr(judge, "outside_types", ())) and not trust:
        raise ForensicsError(
            f"{folder} was not loaded: it would run {', '.join(types)}. If you trust whoever "
            "made it, pass --trust to `predict` or `evaluate`, or trust=True in Python."
        )
    if list(judge.labels) != card["labels"]:
        raise ValueError("its labels are not its judge's")
    described = task_named(card["task"]).name, _checked_features(folder, card), card["tiling"]
    trained_on = assembled(Seen, card["trained_on"], arrays)
    model = Model(*described, judge, card["cameras"], trained_on, card["record"])
    return model, assembled(Probe, card["probe"], arrays)


def load_model(folder: files.Place, *, trust: bool = False) -> Model:
    """Load a model, and check that it still gives the answers that it gave when it was saved.

    Args:
        folder: The path or URL of a folder that `train` or a rebuild wrote.
        trust: Allow a model whose recipe named a classifier by its import path. That runs the
            classifier's code on the model's data; no other model can run anything.
    """
    folder = files.absolute(folder)
    try:
        model, probe = _opened(folder, trust)
        same = probe.holds_for(model)
    except ForensicsError:
        raise
    except Exception as error:
        raise ForensicsError(f"{folder} is a damaged model ({error!r:.200}). Retrain it.") from None
    if not same:
        raise ForensicsError(
            f"{folder} no longer gives the answer that it gave when saved. Retrain it, or "
            f"install the versions listed in its {CARD}."
        )
    return model
