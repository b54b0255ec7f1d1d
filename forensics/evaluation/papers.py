"""The two papers' grids, and the figures that they give."""

from typing import NamedTuple

from forensics.errors import UsageError
from forensics.recipes.classifier import Classifier
from forensics.recipes.recipe import Recipe, Reduction, load_recipe

_CHANNELS = ("R", "G", "B", "Y", "Cb", "Cr", "grey")
_WIDE = Classifier(name="svm", c=(0.1, 1, 10, 100, 1000), gamma=(0.01, 0.03, 0.1, 0.3, 1, 3, 10))


class Entry(NamedTuple):
    """A row of a paper's table."""

    features: str
    classifier: str
    recipe: Recipe
    published: float | None = None
    remark: str = ""


class Paper(NamedTuple):
    folds: int
    protocols: tuple[str, ...]
    entries: list[Entry]


# Recipe: the paper's accuracy on its own split, and on Kaggle's test set.
_CAMERA = {
    "paper-lbp-logistic": (0.81, 0.338),
    "paper-lbp-knn": (0.82, 0.371),
    "paper-lbp-network": (0.86, 0.413),
    "paper-wavelet-logistic": (0.73, 0.331),
    "paper-wavelet-knn": (0.77, 0.297),
    "paper-wavelet-network": (0.77, 0.305),
}
_FUTURE_WORK = ("lbp-svm", "lbp-deep", "wavelet-svm", "wavelet-deep")
_RGB = (None, "0.647 to 0.693 over R, G and B")
_GAIN = (None, "about 25 points over no reduction")
# The splice paper's tables are lost; these are the figures in its prose.
_SPLICE = {
    **{(channel, "none"): _RGB for channel in "RGB"},
    **{(channel, "kpca50"): _GAIN for channel in "RGBY"},
    ("Y", "none"): (0.6309, ""),
    ("Cb", "none"): (0.8959, ""),
    ("Cr", "none"): (0.9380, ""),
    ("Cb", "kpca95"): (0.9268, "one figure for Cb and Cr"),
    ("Cr", "kpca95"): (0.9268, "one figure for Cb and Cr"),
    ("grey", "none"): (0.7273, "on Columbia's grey blocks"),
    ("grey", "pca50"): (0.6953, "on Columbia's grey blocks"),
    ("grey", "kpca50"): (0.8828, "on Columbia's grey blocks"),
}


def _widened(recipe: Recipe, wide: bool) -> Recipe:
    widen = wide and recipe.classifier.name == "svm"
    return recipe.model_copy(update={"classifier": _WIDE}) if widen else recipe


def _camera_entries(wide: bool) -> list[Entry]:
    entries = []
    for name in (*_CAMERA, *_FUTURE_WORK):
        features, classifier = name.split("-")[-2:]
        entry = Entry(features, classifier, _widened(load_recipe(name, "camera"), wide))
        if name in _CAMERA:
            own, kaggle = _CAMERA[name]
            entry = entry._replace(published=own, remark=f"{kaggle} on Kaggle's test set")
        entries.append(entry)
    return entries


def _splice_entries(wide: bool) -> list[Entry]:
    base = _widened(load_recipe("paper-rlrn", "splice"), wide)
    reductions = [Reduction()] + [
        Reduction(method=method, components=count)
        for method in ("pca", "kpca")
        for count in (10, 50, 95)
    ]
    return [
        Entry(
            f"rlrn:{channel}",
            "svm",
            base.model_copy(update={"features": (f"rlrn:{channel}",), "reduction": reduction}),
            *_SPLICE.get((channel, str(reduction)), (None, "")),
        )
        for channel in _CHANNELS
        for reduction in reductions
    ]


_PAPERS = {
    "camera": (5, ("paper", "grouped"), _camera_entries),
    "splice": (6, ("paper", "grouped", "matched"), _splice_entries),
}


def paper_for(task: str, wide: bool) -> Paper:
    if task not in _PAPERS:
        raise UsageError(f"There is no paper's grid to compare for the {task} task.")
    folds, protocols, entries = _PAPERS[task]
    return Paper(folds, protocols, entries(wide))
