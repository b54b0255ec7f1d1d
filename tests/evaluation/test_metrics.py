import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics as oracle

from forensics import score_map
from forensics.datasets.rates import rate
from forensics.evaluation.metrics import headline
from forensics.tasks import TASKS

RNG = np.random.default_rng(0)


def test_scores_match_scikit_learn():
    forged = RNG.random(300) < 0.3
    chance = np.round(0.3 * forged + 0.7 * RNG.random(300), 1)
    label, best = (np.where(side, "spliced", "authentic") for side in (forged, chance > 0.5))
    columns = {"label": label, "best_label": best, "verdict": best, "group": np.arange(300)}
    scores = headline(
        pd.DataFrame(columns).assign(p_authentic=1 - chance, p_spliced=chance), TASKS["splice"]
    )
    assert scores["auc"] == pytest.approx(oracle.roc_auc_score(forged, chance))
    assert scores["accuracy"] == pytest.approx(oracle.accuracy_score(label, best))
    assert scores["balanced_accuracy"] == pytest.approx(oracle.balanced_accuracy_score(label, best))


@pytest.mark.parametrize("right", [80, 100])
def test_copies_within_a_group_do_not_narrow_the_interval(right):
    hits, groups = np.arange(100) < right, np.arange(100)
    wilson = binomtest(right, 100).proportion_ci(method="wilson")
    for copies in (1, 10):
        interval = rate(hits.repeat(copies), groups.repeat(copies))[1]
        assert interval == pytest.approx(wilson, abs=0.002)


def test_pixel_scores_match_scikit_learn():
    truth = RNG.random(900) < 0.3
    heat = (RNG.integers(0, 150, 900) + 100 * ~truth).astype(np.uint8)
    mask = heat > 120
    assert score_map(truth, heat, mask)._asdict() == pytest.approx(
        {
            "pixel_f1_best_polarity": oracle.f1_score(truth, ~mask),
            "pixel_f1": oracle.f1_score(truth, mask),
            "pixel_iou": oracle.jaccard_score(truth, mask),
            "pixel_mcc": oracle.matthews_corrcoef(truth, mask),
            "pixel_auc": oracle.roc_auc_score(truth, heat),
        }
    )


def test_nothing_found_is_the_right_verdict_for_an_authentic_photo():
    labels, verdicts = ["authentic", "spliced"] * 2, ["nothing_found"] * 3 + ["spliced"]
    table = pd.DataFrame({"label": labels, "best_label": labels, "verdict": verdicts})
    scores = headline(table.assign(group=range(4), p_spliced=0.5), TASKS["splice"])
    assert (scores["right_verdicts"], scores["wrong_verdicts"], scores["abstained"]) == (
        0.75,
        0.25,
        0,
    )
