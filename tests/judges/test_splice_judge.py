import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from forensics import read_photo
from forensics.datasets.rows import Rows
from forensics.errors import ForensicsError
from forensics.extraction.measure import feature_rows
from forensics.judges.splice.calibration import alarm_threshold, upper_limit
from forensics.judges.splice.fitting import fit_judge
from forensics.judges.splice.trees import Trees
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


def fitted(rows, **settings):
    return fit_judge(rows.values, rows.labels == "spliced", rows.groups, rows.variants, **settings)


def judged(judge, values):
    return judge.judge(values, np.arange(len(values)))


@pytest.fixture(scope="module")
def judge():
    return fitted(drawn(400))


@pytest.mark.parametrize("rate", [0.05, 0.2])
def test_new_authentic_pictures_raise_false_alarms_at_the_stated_rate(rate):
    new = drawn(3000, seed=1)
    verdicts = judged(fitted(drawn(600), false_alarm_rate=rate), new.values).verdicts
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
    judge = fitted(rows.take((rows.labels == "authentic") | (rows.groups < 200)))
    truth = 1 / (1 + np.exp(-2.5 * (new.values[:, 0] - 1.25)))
    probabilities = judged(judge, new.values).probabilities
    assert np.abs(probabilities[:, 1] - truth).mean() < 0.06
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_labels_that_only_follow_the_groups_give_chance():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(120), 4)
    values = rng.standard_normal((120, 6))[groups] + 0.01 * rng.standard_normal((480, 6))
    new = drawn(500, gap=0, seed=1)
    spliced = judged(fitted(as_rows(values, groups % 2, groups)), new.values)
    assert np.abs(spliced.probabilities - 0.5).mean() < 0.1
    assert np.mean(spliced.verdicts == "spliced") < 0.1


def test_a_picture_unlike_any_trained_on_is_inconclusive_however_forged_it_looks(judge):
    values = np.float32([[4, 0, 0, 0, 0, 0], [4, 0, 0, 0, 0, 30], [-1, 0, 0, 0, 0, 0]])
    assert judged(judge, values).verdicts.tolist() == ["spliced", "inconclusive", "nothing_found"]
    assert [bool(reason) for reason in judged(judge, values).reasons] == [True, True, False]
    assert np.mean(judged(judge, drawn(1000, seed=1).values).verdicts == "inconclusive") < 0.03


def test_the_tiles_of_a_picture_get_one_answer(judge):
    values = drawn(2).values
    pooled = judge.judge(values, np.array([0, 0, 0, 1]))
    apart = judged(judge, np.stack([values[:3].mean(axis=0), values[3]]))
    np.testing.assert_allclose(pooled.probabilities, apart.probabilities)


def test_three_photos_a_class_are_enough_to_fit():
    new = drawn(100, gap=10, seed=1)
    spliced = judged(fitted(drawn(3, gap=10)), new.values).probabilities[:, 1]
    assert roc_auc_score(new.labels == "spliced", spliced) > 0.9


def test_features_that_never_vary_give_even_odds_and_no_alarm():
    rows = as_rows(np.ones((12, 3)), np.arange(12) % 2, np.arange(12) // 2)
    answer = judged(fitted(rows), rows.values)
    np.testing.assert_allclose(answer.probabilities, 0.5, atol=0.05)
    assert "spliced" not in answer.verdicts


def test_authentic_photos_that_cannot_be_held_out_are_refused():
    rows = as_rows(drawn(3).values, np.arange(6) >= 3, np.array([0, 0, 0, 1, 2, 3]))
    with pytest.raises(ForensicsError, match="Too few groups"):
        fitted(rows)


def test_the_seed_fixes_the_model():
    rows = drawn(10)
    first, again, other = (judged(fitted(rows, seed=seed), rows.values) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.probabilities, again.probabilities)
    assert not np.array_equal(first.probabilities, other.probabilities)


@pytest.mark.parametrize("smallest_leaf", [1, 150])
def test_exported_trees_give_scikit_learns_scores(smallest_leaf):
    values = np.random.default_rng(0).standard_normal((1000, 4), np.float32)
    booster = GradientBoostingClassifier(
        n_estimators=20, min_samples_leaf=smallest_leaf, init="zero"
    )
    trees = Trees.of_booster(booster.fit(values[:500], values[:500, 0] * values[:500, 1] > 0))
    np.testing.assert_allclose(trees.log_odds(values), booster.decision_function(values), atol=1e-9)


def test_the_judge_learns_that_one_measure_changes_the_meaning_of_another():
    values = np.random.default_rng(0).standard_normal((1000, 4), np.float32)
    rows = as_rows(values, values[:, 0] * values[:, 1] > 0, np.arange(1000))
    spliced = judged(fitted(rows.take(rows.groups < 500)), values[500:]).probabilities[:, 1]
    assert roc_auc_score(rows.labels[500:] == "spliced", spliced) > 0.97


def test_the_default_features_tell_new_simulated_splices_from_their_hosts(tmp_path):
    features = load_recipe("splice", "splice").features
    paths = sorted(write_splices(tmp_path, 24, size=(192, 256)).parent.glob("photos/*/*"))
    values = np.vstack([feature_rows(read_photo(path), features, "original") for path in paths])
    forged = np.array([path.parent.name == "spliced" for path in paths])
    rows = as_rows(values, forged, np.arange(48) % 24)
    new = rows.groups >= 16
    spliced = judged(fitted(rows.take(~new)), values[new]).probabilities[:, 1]
    assert roc_auc_score(forged[new], spliced) > 0.85
