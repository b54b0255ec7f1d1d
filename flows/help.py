"""The help text of each field of Prefect's forms, by the name of the flow's parameter."""

import inspect
from collections.abc import Callable
from typing import Any

HELP = {
    "accept_changes": "Go on although photos have vanished, and retrain whatever has changed",
    "case": "The case's name, for the head of the page",
    "encoders": "A JSON table of more cameras, which `forensics encoders` makes",
    "examiner": "Who examined the photos, for the head of the page",
    "export": "A folder to write the variants to as PNGs, with a manifest",
    "features": "Feature sets, such as wavelet, lbp and rlrn",
    "forged": "For splice: the label of the forged photos, if its name does not say so",
    "kaggle": "Write only fname,camera, as the contest asks",
    "label_from": "Take labels from the sub-folders or manifest, or from EXIF make and model",
    "locations": "Put the photos' coordinates in the table and the page",
    "model": "The folder of a trained model",
    "models": "The folders of trained models to ask as well",
    "out": "Where to write the results; not inside a source",
    "recipe": "A recipe's name or TOML file; by default, the task's own",
    "report": "An HTML file, for a page of the verdicts",
    "run": "What to do with each new photo",
    "scheduler": "The address of a Dask scheduler, in place of a local cluster",
    "seed": "Chooses the folds",
    "settings": "As in the schedule's file",
    "signers": "A PEM file of the certificates whose content credentials are trusted",
    "source": "A photo, folder, ZIP or CSV manifest; a path or URL",
    "sources": "Photos, folders, ZIPs or CSV manifests; paths or URLs",
    "store": "The folder or URL where features and findings are kept between runs",
    "task": "What to learn: the camera model, the very device, or splices",
    "trust": "Allow a model that runs an outside classifier's code",
    "variants": "Alterations and crops, such as jpeg70 or resize0.8+crop512",
    "wide": "Search 5×7 SVM settings, not 3×3",
    "workers": "The size of the local cluster; by default, as many as fit",
}


def documented(function: Callable[..., Any]) -> str:
    """Its docstring with each parameter's help, which is where Prefect looks for that."""
    names = (name for name in inspect.signature(function).parameters if name in HELP)
    lines = "".join(f"\n    {name}: {HELP[name]}" for name in names)
    return f"{inspect.getdoc(function) or ''}\n\nArgs:{lines}"


def add_help(schema: dict[str, Any]) -> None:
    """For the JSON schema of a parameter that is a whole set of settings."""
    for name, field in schema["properties"].items():
        if name in HELP:
            field.setdefault("description", HELP[name])
