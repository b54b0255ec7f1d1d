import dask.array as da
import numpy as np
import pytest
from sklearn.decomposition import PCA, KernelPCA
from sklearn.svm import SVC

from forensics.datasets.stored_rows import TrainingRows
from forensics.errors import UsageError
from forensics.features import feature_set
from forensics.judges.pipeline import classifiers, export, fitting, reduction
from forensics.judges.pipeline.steps import class_scores, transform
from forensics.judges.pipeline.svm import RbfSvm
from forensics.recipes.classifier import Classifier
from forensics.recipes.recipe import Recipe, Reduction, load_recipe, recipe_names
from forensics.store import selection
from forensics.store.index import digests
from forensics.store.segment import feature_key, write_segment
from forensics.store.store import Store

RNG = np.random.default_rng(0)
VALUES = RNG.normal(size=(205, 12)) @ RNG.normal(size=(12, 12)) + 5


@pytest.mark.parametrize(("size", "count"), [({"components": 7}, 7), ({"error": 0.05}, 0.95)])
def test_incremental_pca_matches_scikit_learn_with_a_short_last_block(client, size, count):
    ours = reduction.fit_pca(da.from_array(VALUES, (100, -1)), Reduction(method="pca", **size))
    assert np.allclose(transform(ours, VALUES), PCA(count, svd_solver="full").fit_transform(VALUES))


@pytest.mark.parametrize("kinds", [2, 4])
@pytest.mark.parametrize("name", classifiers.KINDS)
def test_exported_steps_give_scikit_learns_scores(name, kinds):
    labels = np.argsort(VALUES[:, 0] * VALUES[:, 1]).argsort() * kinds // len(VALUES)
    estimator, _ = classifiers.KINDS[name].search(Classifier(name=name), 100, 0)
    steps = classifiers.KINDS[name].fit(estimator, VALUES, labels)
    expected = class_scores(estimator.fit(VALUES, labels), VALUES + 0.3)
    np.testing.assert_allclose(transform(steps, VALUES + 0.3), expected, atol=1e-4)


def test_exported_kernel_pca_gives_scikit_learns_components():
    pca = KernelPCA(9, kernel="rbf", gamma=0.01).fit(VALUES)
    ours = transform(export.kernel_pca_steps(pca), VALUES + 0.3)
    np.testing.assert_allclose(ours, pca.transform(VALUES + 0.3), atol=1e-9)


def test_the_svm_matches_scikit_learn():
    labels = np.digitize(VALUES[:, 0] * VALUES[:, 1], [15, 35])
    ours, theirs = RbfSvm(10, 0.3).fit(VALUES, labels), SVC(C=10, gamma=0.3 / VALUES.var(0).sum())
    expected = theirs.fit(VALUES, labels).decision_function(VALUES + 1)
    assert np.allclose(ours.decision_function(VALUES + 1), expected, atol=0.01)


@pytest.mark.parametrize(
    ("name", "method"),
    [("logistic", "pca"), ("svm", "none"), ("network", "none"), ("logistic", "kpca")],
)
def test_out_of_core_training_learns_what_fits_in_memory_would(
    client, tmp_path, monkeypatch, name, method
):
    """Limits are lowered, so that 900 rows take the path that a million would."""
    monkeypatch.setattr(selection, "_BLOCK_BYTES", 60_000)
    monkeypatch.setattr(reduction, "EXACT_KERNEL_ROWS", 200)
    monkeypatch.setattr(reduction, "_LANDMARKS", 100)
    monkeypatch.setitem(classifiers.KINDS, name, classifiers.KINDS[name]._replace(most_rows=200))
    labels = RNG.integers(0, 3, 1200)
    values = (RNG.normal(size=(1200, 30)) + 1.5 * RNG.normal(size=(3, 30))[labels]).astype("f4")
    hashes = np.array([RNG.bytes(32).hex() for _ in range(900)])
    store = Store.create(tmp_path)
    keys = np.array([[sha256, "original", "original"] for sha256 in hashes])
    store.add([write_segment(store.path, feature_key(feature_set("lbp")), keys, values[:900])])
    request = selection.Request("original", np.arange(900))
    chosen = selection.select(store, ["lbp"], digests(hashes), [request])
    rows = TrainingRows(
        chosen, np.array(list("abc")), labels, np.arange(900), np.array(["original"])
    )
    recipe = Recipe(
        name="test", task="camera", features="lbp",
        reduction=Reduction(method=method, components=None if method == "none" else 10),
        classifier=Classifier(name=name, **({"c": 10} if name == "svm" else {"penalty": 1})),
    )  # fmt: skip
    judge, learnt_from, *_ = fitting.learn(recipe, [rows])
    assert len(learnt_from) == 900
    probabilities = judge.judge(values[900:], np.arange(300)).probabilities
    assert np.mean(probabilities[np.arange(300), labels[900:]]) > 0.85


def test_a_recipe_as_people_type_it_is_the_clean_one(tmp_path):
    path = tmp_path / "paper-lbp-knn.toml"
    path.write_bytes(
        b'\xef\xbb\xbfTask = "Camera"\r\nFeatures = "lbp@threshold=2.55|5.1|10.2"\r\n\r\n'
        b'variants = " Quadrants, "\r\n[Classifier]\r\nname = "KNN"\r\nneighbours = "8"\r\n'
    )
    assert load_recipe(str(path), "camera") == load_recipe("paper-lbp-knn", "camera")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('feature = "lbp"', "unknown key 'feature'"),
        ('features = "lpb"', "Unknown feature set 'lpb'"),
        ('features = "lbp@treshold=2"', "Bad parameter"),
        ('features = "lbp"\n[classifier]\nname = "svm"\nlayers = 3', "svm does not take layers"),
        ('features = "lbp"\n[reduction]\nmethod = "pca"', "components or error"),
        ('features = "lbp"\nvariants = "jpeg70"', "must include 'original'"),
        ('features = "lbp"\ntask = "splice"', "is for --task splice"),
        ('features = "lbp"\n[classifier]\nname = "forest"', "or give an import path"),
        ('features = "lbp"\n[classifier]\nname = "os.system"', "cannot make a os.system"),
        (
            'features = "lbp"\n[classifier]\nname = "sklearn.svm.SVR"',
            "not a scikit-learn classifier",
        ),
        (
            'features = "lbp"\n[classifier]\nname = "sklearn.svm.SVC"\nsettings.depth = 3',
            "does not take depth",
        ),
        ("features = lbp", "not valid TOML"),
    ],
)
def test_a_bad_recipe_names_the_cause(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_recipe(str(tmp_path / "r.toml"), "camera")


def test_an_unknown_recipe_lists_the_known_ones():
    with pytest.raises(UsageError, match=", ".join(recipe_names())):
        load_recipe("best", "camera")
