"""Score the heat maps that another tool wrote, as `locate`'s own are scored."""

import io
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from forensics import files
from forensics.errors import ForensicsError, PhotoError, UsageError
from forensics.evaluation.maps import Maps, heat_levels, score_results
from forensics.extraction.batch import Job
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import failure_summary, survey
from forensics.localization.regions import resize
from forensics.photos.decode import photo_bytes
from forensics.photos.kinds import PHOTO_SUFFIXES, is_clutter, suffix_of
from forensics.photos.masks import mask_samples, on_photo_grid
from forensics.photos.source import list_source
from forensics.records import Summary
from forensics.verdicts import NOTHING_FOUND, SPLICED

_MOST_STRETCH = 0.02


def _steps(path: str) -> tuple[str, ...]:
    """A path from its end, without its extensions: tools write `a.png` or `a.jpg.png`."""
    place = PurePosixPath(path.casefold())
    while suffix_of(place.name) in {*PHOTO_SUFFIXES, "npy"} and place.suffix:
        place = place.with_suffix("")
    return place.parts[::-1]


def _pair(photos: pd.Series, folder: str) -> dict[str, str]:
    """Each photo's map: the one of its name or, among several, of its sub-folders too."""
    by_ending, claims = defaultdict(list), defaultdict(list)
    for file in files.tree(folder):
        name = files.name_of(file.path)
        if suffix_of(name) in {*PHOTO_SUFFIXES, "npy"} and not is_clutter(name):
            steps = _steps(file.path.removeprefix(f"{folder}/"))
            for length in range(1, len(steps) + 1):
                by_ending[steps[:length]].append(file.path)
    for path in photos.unique():
        steps = _steps(path)
        endings = (by_ending.get(steps[:length]) for length in range(len(steps), 0, -1))
        if len(found := next(filter(None, endings), [])) == 1:
            claims[found[0]].append(path)
    return {paths[0]: found for found, paths in claims.items() if len(paths) == 1}


def _levels(places: Mapping[str, str], path: str) -> np.ndarray:
    if path not in places:
        raise PhotoError("no map has its name, or several photos or maps share the name")
    place = places[path]
    if suffix_of(place) == "npy":
        samples = np.atleast_3d(np.load(io.BytesIO(photo_bytes(place))).squeeze())
    else:
        samples = mask_samples(place)[0]
    if np.ptp(samples, axis=2).any():
        raise PhotoError(f"{place} is in colour; a heat map has one grey level a pixel")
    try:
        return heat_levels(samples[..., 0])
    except UsageError as error:
        raise PhotoError(f"{place}: {error}") from None


def _peak(places: Mapping[str, str], path: str) -> float:
    levels = _levels(places, path)
    return levels.max() / np.iinfo(levels.dtype).max


def _maps(
    places: Mapping[str, str], photos: pd.DataFrame, threshold: float, path: str, sha256: str
) -> Maps:
    levels = _levels(places, path)
    height, width, orientation = photos.loc[path]
    for shape in ((height, width), (width, height)):
        if abs(levels.shape[0] / levels.shape[1] * shape[1] / shape[0] - 1) < _MOST_STRETCH:
            levels = resize(levels, shape)
            break
    levels = on_photo_grid(levels, 1, (height, width), orientation)
    return levels, levels > threshold * np.iinfo(levels.dtype).max


def score_maps(
    source: files.Place, maps: files.Place, threshold: float = 0.5
) -> tuple[Summary, pd.DataFrame]:
    """Score another tool's heat maps, in this process.

    Args:
        source: A manifest with `path`, `label` and `mask`.
        maps: A folder with a map for each photo, of the same name: a grey image, or a `.npy`
            from 0 to 1. One of the photo's proportions is resized to it.
        threshold: The share of a map's range above which a pixel is marked. A photo's score is
            its highest pixel, and it is called spliced if any pixel is marked.

    Returns:
        The figures that `locate` gives, and a row for each photo.
    """
    runner = Runner()
    photos = survey(runner, list_source(source).photos)
    if not (places := _pair(photos.path, files.absolute(maps))):
        raise ForensicsError(f"{maps} has no map that is named like one photo of {source}.")
    job = Job("Reading maps", partial(_peak, places))
    peaks, errors = runner.gather(job, photos.loc[photos.error == "", ["path"]])
    error = pd.Series(errors, dtype="str").reindex(photos.index).fillna(photos.error)
    results = photos[["path", "sha256"]].assign(score=pd.Series(peaks, dtype=float), error=error)
    unit = 1 / 255 if results.score.max() == 1 / 255 else 1  # Masks may be saved as 0 and 1.
    results["score"] /= unit
    failed, called = results.error != "", results.score > threshold
    results["status"] = np.where(failed, "failed", "ok")
    results["verdict"] = np.select([failed, called], ["", SPLICED], NOTHING_FOUND)
    results = results[["path", "sha256", "status", "verdict", "score", "error"]]
    shapes = photos.drop_duplicates("path").set_index("path")[["height", "width", "orientation"]]
    scores, results = score_results(
        runner, photos, results, partial(_maps, places, shapes, threshold * unit)
    )
    notes = [f"The scores leave out the {failed.sum()} failed photos."] if failed.any() else []
    return {**failure_summary(results), **scores, "notes": notes}, results
