import numpy as np
import pytest
import skops.io
from sklearn.metrics import roc_auc_score

from forensics import read_photo
from forensics.errors import ForensicsError
from forensics.extraction.measure import feature_rows
from forensics.judges.judge import Rows
from forensics.judges.splice.calibration import alarm_threshold, upper_limit
from forensics.judges.splice.judge import SpliceJudge
from forensics.judges.splice.trees import BoostedTrees
from forensics.models.trusted import TRUSTED_TYPES
from forensics.recipes.recipe import load_recipe
from forensics.sample.folders import write_splices


def as_rows(values, forged, groups, variants=None):
    labels = np.where(forged, "spliced", "authentic")
    variants = np.full(len(values), "match") if variants is None else variants
    return Rows(np.float32(values), np.arange(len(values)), labels, groups, variants)


def drawn(each, gap=2.5, seed=0):
    """Six features of noise, of which the first is `gap` higher in forgeries."""
    forged = np.arange(2 * each) % 2 == 1
    values = np.random.default_rng(seed).standard_normal((2 * each, 6))
    values[:, 0] += gap * forged
    return as_rows(values, forged, np.arange(2 * each) // 2)


def judged(judge, values):
    return judge.judge(values, np.arange(len(values)))


@pytest.fixture(scope="module")
def judge():
    return SpliceJudge().fit(drawn(400))


@pytest.mark.parametrize("rate", [0.05, 0.2])
def test_new_authentic_pictures_raise_false_alarms_at_the_stated_rate(rate):
    new = drawn(3000, seed=1)
    verdicts = judged(SpliceJudge(false_alarm_rate=rate).fit(drawn(600)), new.values).verdicts
    assert 0.4 * rate < np.mean(verdicts[new.labels == "authentic"] == "spliced") < 1.1 * rate
    assert np.mean(verdicts[new.labels == "spliced"] == "spliced") > 0.7


def test_the_variant_that_looks_most_forged_sets_the_threshold():
    scores = np.r_[np.arange(900), 1000 + np.arange(99), 5000]
    variants = np.repeat(["plain", "resaved", "too rare to count"], [900, 99, 1])
    assert 1094 <= alarm_threshold(scores, variants, 0.05) <= 1098


def test_an_unlucky_sample_seldom_breaks_the_rate():
    samples = np.random.default_rng(0).random((300, 400))
    true_rates = np.array([1 - upper_limit(seen, 0.05) for seen in samples])
    assert np.mean(true_rates > 0.05) < 0.15
    assert true_rates.mean() > 0.03


@pytest.mark.parametrize("count", [3, 10, 19])
def test_a_limit_keeps_its_rate_however_few_values_set_it(count):
    samples = np.random.default_rng(0).standard_normal((6000, count + 1))
    assert (
        0.02 < np.mean([new > upper_limit(np.array(seen), 0.05) for new, *seen in samples]) < 0.06
    )


def test_probabilities_match_the_true_odds_even_if_forgeries_were_rare_in_training():
    rows, new = drawn(1200), drawn(1000, seed=1)
    judge = SpliceJudge().fit(rows.take((rows.labels == "authentic") | (rows.groups < 200)))
    truth = 1 / (1 + np.exp(-2.5 * (new.values[:, 0] - 1.25)))
    probabilities = judged(judge, new.values).probabilities
    assert np.abs(probabilities[:, 1] - truth).mean() < 0.06
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_labels_that_only_follow_the_groups_give_chance():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(120), 4)
    values = rng.standard_normal((120, 6))[groups] + 0.01 * rng.standard_normal((480, 6))
    new = drawn(500, gap=0, seed=1)
    spliced = judged(SpliceJudge().fit(as_rows(values, groups % 2, groups)), new.values)
    assert np.abs(spliced.probabilities - 0.5).mean() < 0.1
    assert np.mean(spliced.verdicts == "spliced") < 0.1


def test_a_picture_unlike_any_trained_on_is_inconclusive_however_forged_it_looks(judge):
    values = np.float32([[4, 0, 0, 0, 0, 0], [4, 0, 0, 0, 0, 30], [-1, 0, 0, 0, 0, 0]])
    assert judged(judge, values).verdicts.tolist() == ["spliced", "inconclusive", "authentic"]
    assert np.mean(judged(judge, drawn(1000, seed=1).values).verdicts == "inconclusive") < 0.03


def test_the_tiles_of_a_picture_get_one_answer(judge):
    values = drawn(2).values
    pooled = judge.judge(values, np.array([0, 0, 0, 1]))
    apart = judged(judge, np.stack([values[:3].mean(axis=0), values[3]]))
    np.testing.assert_allclose(pooled.probabilities, apart.probabilities)


def test_three_photos_a_class_are_enough_to_fit():
    new = drawn(100, gap=10, seed=1)
    spliced = judged(SpliceJudge().fit(drawn(3, gap=10)), new.values).probabilities[:, 1]
    assert roc_auc_score(new.labels == "spliced", spliced) > 0.9


def test_features_that_never_vary_give_even_odds_and_no_alarm():
    rows = as_rows(np.ones((12, 3)), np.arange(12) % 2, np.arange(12) // 2)
    answer = judged(SpliceJudge().fit(rows), rows.values)
    np.testing.assert_allclose(answer.probabilities, 0.5, atol=0.05)
    assert "spliced" not in answer.verdicts


def test_authentic_photos_that_cannot_be_held_out_are_refused():
    rows = as_rows(drawn(3).values, np.arange(6) >= 3, np.array([0, 0, 0, 1, 2, 3]))
    with pytest.raises(ForensicsError, match="Too few groups"):
        SpliceJudge().fit(rows)


def test_the_seed_fixes_the_model():
    rows = drawn(10)
    first, again, other = (judged(SpliceJudge(seed).fit(rows), rows.values) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.probabilities, again.probabilities)
    assert not np.array_equal(first.probabilities, other.probabilities)


def test_a_saved_judge_needs_only_trusted_types_and_answers_alike(judge):
    loaded = skops.io.loads(skops.io.dumps(judge), trusted=list(TRUSTED_TYPES))
    before, after = (judged(each, drawn(20, seed=1).values) for each in (judge, loaded))
    np.testing.assert_array_equal(before.probabilities, after.probabilities)
    np.testing.assert_array_equal(before.verdicts, after.verdicts)


def test_trees_learn_that_one_measure_changes_the_meaning_of_another():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((1000, 4), np.float32)
    positive = values[:, 0] * values[:, 1] > 0
    trees = BoostedTrees(values[:500], positive[:500], rng)
    assert roc_auc_score(positive[500:], trees.log_odds(values[500:])) > 0.97


def test_the_default_features_tell_new_simulated_splices_from_their_hosts(tmp_path):
    features = load_recipe(None, "splice").features
    paths = sorted(write_splices(tmp_path, 24, size=(192, 256)).parent.glob("photos/*/*"))
    values = np.vstack([feature_rows(read_photo(path), features, "original") for path in paths])
    forged = np.array([path.parent.name == "spliced" for path in paths])
    rows = as_rows(values, forged, np.arange(48) % 24)
    new = rows.groups >= 16
    spliced = judged(SpliceJudge().fit(rows.take(~new)), values[new]).probabilities[:, 1]
    assert roc_auc_score(forged[new], spliced) > 0.85
