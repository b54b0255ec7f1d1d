import numpy as np
import pandas as pd

from forensics.models.promotion import gate
from forensics.tasks import TASKS

LABELS = np.array(["authentic", "spliced"] * 50)


def verdicts(alarms, caught=50):
    """The likeliest label is always right; only the verdicts differ."""
    called = np.arange(100) // 2 < np.where(LABELS == "spliced", caught, alarms)
    table = pd.DataFrame({"label": LABELS, "best_label": LABELS, "group": range(100)})
    return table.assign(verdict=np.where(called, "spliced", "nothing_found"))


def test_a_splice_model_that_buys_its_catches_with_false_alarms_is_clearly_worse():
    found = gate(TASKS["splice"], verdicts(alarms=1, caught=38), verdicts(alarms=13))
    assert found["clearly_worse"] and found["worse_in"] == ["false_alarms"]


def test_one_that_catches_nothing_is_too_and_luck_is_not():
    splice, usual = TASKS["splice"], verdicts(alarms=1)
    assert gate(splice, usual, verdicts(alarms=0, caught=0))["worse_in"] == ["right_verdicts"]
    assert not gate(splice, usual, verdicts(alarms=2))["clearly_worse"]
