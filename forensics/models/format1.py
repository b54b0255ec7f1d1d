"""Read a model of format 1, whose judge is a graph of Python objects in a skops file.

The file is a ZIP of a JSON tree and NumPy arrays. It is read as data: no class that it names is
imported, so it opens whatever becomes of those classes. Its thresholds were constants of the
release that wrote it, and are given here.
"""

import io
import json
import zipfile
from types import SimpleNamespace
from typing import Any

import numpy as np

from forensics.arrays import Arrays, taken_apart
from forensics.judges.pipeline import export
from forensics.judges.pipeline.steps import Neighbours

_CAMERA_LIMITS = {
    "least_probability": 0.6, "least_support": 0.3, "least_support_without_table": 0.5,
    "least_typical": 0.3, "table": 0.12, "pattern": 0.5, "neutral_share": 0.6, "ample_share": 0.8,
    "faint": 4.0,
}  # fmt: skip
_CAMERA_WEIGHTS = {
    "general": 14.0, "expert": 7.0, "pattern": 1.0, "table": 0.7, "misled": 0.06,
    "misled_trust": 0.1, "weakest": 0.4, "strongest": 1.2,
}  # fmt: skip
_CLASS = "class"

type Object = dict[str, Any]  # an object's attributes, and the name of its class


def _node(node: Any, archive: zipfile.ZipFile) -> Any:
    """None for the kinds that no answer depends on, such as random generators."""
    match node["__loader__"]:
        case "JsonNode":
            return json.loads(node["content"])
        case "NdArrayNode" if node["type"] == "numpy":
            return np.load(io.BytesIO(archive.read(node["file"])), allow_pickle=False)[()]
        case "ListNode" | "TupleNode":
            return [_node(item, archive) for item in node["content"]]
        case "DictNode":
            return {key: _node(item, archive) for key, item in node["content"].items()}
        case "ObjectNode" if node.get("content", {}).get("__loader__") == "DictNode":
            return _node(node["content"], archive) | {_CLASS: node["__class__"]}
    return None


def _svm(svm: Any) -> Any:
    machine = SimpleNamespace(**svm.machine_, n_support_=svm.machine_["_n_support"])
    return export.svm_steps(SimpleNamespace(**vars(svm) | {"machine_": machine}))


_STEPS: dict[str, Any] = {
    "StandardScaler": export.scaler_steps,
    "PCA": export.pca_steps,
    "KernelPCA": export.kernel_pca_steps,
    "Nystroem": export.nystroem_steps,
    "LogisticRegression": export.linear_steps,
    "SGDClassifier": export.linear_steps,
    "MLPClassifier": export.network_steps,
    "KNeighborsClassifier": lambda knn: [Neighbours(knn._fit_X, knn._y, knn.n_neighbors)],
    "RbfSvm": _svm,
}


def _pipeline(old: Object) -> Object:
    estimators = [*old["steps"], old["classifier"]]
    steps = [step for each in estimators for step in _STEPS[each[_CLASS]](SimpleNamespace(**each))]
    return {"labels": old["classes_"].tolist(), "steps": steps, "sharpness": old["sharpness"]}


def _camera(old: Object) -> Object:
    return {
        "labels": old["classes_"].tolist(),
        "panel": old["panel_"],
        "calibration": old["calibration_"] | {"weights": _CAMERA_WEIGHTS},
        "limits": _CAMERA_LIMITS,
    }


def _splice(old: Object) -> Object:
    """Its trees asked one question at each level; the first answer was its leaf's lowest bit."""
    committee = old["committee_"]
    columns, cuts, leaves = (
        np.concatenate([member[name] for member in committee])
        for name in ("columns", "cuts", "leaves")
    )
    levels = [0, 1, 1, 2, 2, 2, 2]
    trees = {
        "columns": columns[:, levels],
        "cuts": cuts[:, levels],
        "leaves": leaves[:, [0, 4, 2, 6, 1, 5, 3, 7]] / len(committee),
    }
    fitted = {name: old[f"{name}_"] for name in ("slope", "intercept", "threshold", "familiarity")}
    return {"trees": trees, "false_alarm_rate": old["false_alarm_rate"], **fitted}


_JUDGES = {
    "PipelineJudge": ("pipeline", _pipeline),
    "CameraJudge": ("camera", _camera),
    "SpliceJudge": ("splice", _splice),
}


def migrated(card: dict[str, Any], contents: dict[str, bytes]) -> tuple[dict[str, Any], Arrays]:
    """The card and the arrays that the model would have in format 2."""
    with zipfile.ZipFile(io.BytesIO(contents["judge.skops"])) as archive:
        old = _node(json.loads(archive.read("schema.json")), archive)
    kind, convert = _JUDGES[old[_CLASS]]
    digests = np.load(io.BytesIO(contents["photos.npy"]), allow_pickle=False)
    arrays: Arrays = {}
    parts: Any = taken_apart({"judge": convert(old), "trained_on": {"digests": digests}}, arrays)
    return card | parts | {"kind": kind, "version": 1}, arrays
