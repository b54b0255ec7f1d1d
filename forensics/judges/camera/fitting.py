"""Fit the camera judge from all of its rows, on the cluster."""

from collections.abc import Sequence
from dataclasses import replace

import dask
import numpy as np
import pandas as pd

from forensics.datasets.folds import deal
from forensics.datasets.stored_rows import TrainingRows
from forensics.judges.camera.abstention import Limits
from forensics.judges.camera.comparison import JPEG, KINDS, Comparison
from forensics.judges.camera.comparison_fitting import Lessons, Planner
from forensics.judges.camera.families import relatives
from forensics.judges.camera.held_out import HeldOut
from forensics.judges.camera.odds import stand_ins
from forensics.judges.camera.priors import Priors, Scale, shipped_priors
from forensics.judges.camera.shortlist import Fit, ShortlistJudge
from forensics.judges.judge import Learnt
from forensics.recipes.recipe import Recipe

_FOLDS = 2
_FEWEST_OF_A_GROUP = 3  # photos


def learn(recipe: Recipe, choices: Sequence[TrainingRows]) -> Learnt:
    rows = choices[0]
    described = recipe.measure_on, tuple(rows.classes.tolist()), rows.makers
    columns = rows.labels, rows.photos, rows.variants, rows.groups
    judge, lookalikes = fit_judge(Lessons(rows.selection.lazy(), *columns, *described), recipe.seed)
    return Learnt(judge, rows, {"lookalikes": lookalikes})


def unchecked_judge(
    comparison: Comparison,
    names: tuple[str, ...],
    makers: tuple[str, ...],
    scales: dict[str, Scale],
) -> ShortlistJudge:
    """A judge that takes the scales as they are, and asks for the closest of fits."""
    fit = Fit(Limits(), dict.fromkeys(comparison.panel.variants, 1.0))
    across_codecs = stand_ins(comparison, makers, scales), relatives(comparison, makers)
    return ShortlistJudge(names, makers, comparison, *across_codecs, scales, fit)


def fit_judge(
    lessons: Lessons, seed: int = 0, priors: Priors | None = None
) -> tuple[ShortlistJudge, dict[str, list[str]]]:
    """The judge, and for each label the others that held-out photos could not be told from."""
    priors = priors or shipped_priors()
    folds = deal(lessons.labels, lessons.groups, _FOLDS, seed)
    planner = Planner(lessons, folds, priors, seed)
    # A fold is scored only if the other has two labels to tell apart.
    scored = [k for k in np.unique(folds) if len(np.unique(lessons.labels[folds != k])) > 1]
    described = lessons.names, lessons.makers, priors.scales
    # Persisted, so that the rows are read again and need not wait in memory for the judges.
    whole, *blind = dask.persist(
        *(dask.delayed(unchecked_judge)(planner.comparison(k), *described) for k in (None, *scored))
    )
    columns = np.arange(len(folds)), planner.row_references
    parts = [
        part
        for fold, judge in zip(scored, blind, strict=True)
        for part in lessons.blockwise(HeldOut.of, folds == fold, *columns, judge=judge)
    ]
    judge, *found = dask.compute(whole, *parts)
    if not sum(len(part.rows) for part in found):
        return judge, {}
    held_out = HeldOut.joined(found)
    fit = replace(
        judge.fit, typical_cosines=held_out.typical_cosines(judge.comparison.panel.variants)
    )
    checked = replace(judge, scales=_checked_scales(priors, held_out, lessons), fit=fit)
    return checked, held_out.lookalikes(lessons.names, lessons.labels, planner.is_unaltered)


def _checked_scales(priors: Priors, held_out: HeldOut, lessons: Lessons) -> dict[str, Scale]:
    """Labels that have several groups speak for those that have one, where there are any."""
    groups, scales = lessons.groups[held_out.rows], {}
    photos = pd.Series(lessons.photos[held_out.rows])
    is_unaltered = lessons.variants[held_out.rows] == lessons.unaltered
    for at, kind in enumerate(KINDS):
        # A re-save that passed for a camera's own JPEG says nothing of those.
        own = (held_out.kinds == at) & (is_unaltered | (at != JPEG))
        sizes = photos.where(own).groupby(groups).transform("nunique").to_numpy()
        parts = own & (sizes >= _FEWEST_OF_A_GROUP), own
        both = (held_out.checked(priors.scales[kind], part, lessons.groups) for part in parts)
        scales[kind] = max(both, key=lambda scale: scale.margin / sum(scale.weights))
    return scales
