"""Fit the camera judge."""

from collections.abc import Sequence

import numpy as np

from forensics.datasets.folds import as_folds, deal
from forensics.datasets.rows import Rows
from forensics.datasets.stored_rows import TrainingRows
from forensics.judges.camera.abstention import Limits
from forensics.judges.camera.calibration import Calibration
from forensics.judges.camera.judge import CameraJudge
from forensics.judges.camera.panel import Evidence, Panel
from forensics.judges.camera.pictures import Pictures
from forensics.judges.judge import Learnt
from forensics.recipes.recipe import Recipe

_FOLDS = 2
_MOST_BYTES = 350_000_000  # Fitting takes about three times as much.


def learn(recipe: Recipe, choices: Sequence[TrainingRows]) -> Learnt:
    rows = choices[0].sample(_MOST_BYTES // (4 * choices[0].selection.width))
    return Learnt(fit_judge(rows.read(), recipe.seed), rows, {})


def fit_judge(rows: Rows, seed: int = 0) -> CameraJudge:
    classes = np.unique(rows.labels)
    pictures = Pictures.pool(rows.values, rows.pictures)
    panel = Panel.fit(rows, pictures, classes, seed)
    firsts = np.unique(rows.pictures, return_index=True)[1]
    labels = np.searchsorted(classes, rows.labels[firsts])
    evidence, judged = [], []
    for fitted, rest in as_folds(deal(labels, rows.groups[firsts], _FOLDS, seed)):
        # A label with one group is either fitted on or held out, and so is never scored.
        scored = rest[np.isin(labels[rest], labels[fitted])]
        if len(scored) and len(np.unique(labels[fitted])) > 1:
            inner = rows.take(np.isin(rows.pictures, fitted))
            blind = Panel.fit(inner, pictures.take(fitted), classes, seed)
            evidence.append(blind.evidence(pictures.take(scored)))
            judged.append(labels[scored])
    if not evidence:
        # The training photos fit better than any others will, so verdicts become cautious.
        evidence, judged = [panel.evidence(pictures)], [labels]
    calibration = Calibration.fit(panel.variants, Evidence.joined(evidence), np.concatenate(judged))
    return CameraJudge(tuple(classes.tolist()), panel, calibration, Limits())
