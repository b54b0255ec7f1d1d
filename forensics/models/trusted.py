"""The types, beyond skops' own list, that a model folder may hold.

These names are part of the model format: a class that moves needs a migration.
"""

TRUSTED_TYPES = frozenset(
    {
        "forensics.judges.camera.calibration.Calibration",
        "forensics.judges.camera.discriminant.Discriminant",
        "forensics.judges.camera.judge.CameraJudge",
        "forensics.judges.camera.panel.Expert",
        "forensics.judges.camera.panel.Panel",
        "forensics.judges.camera.patterns.PatternTemplates",
        "forensics.judges.camera.tables.TableBook",
        "forensics.judges.pipeline.judge.PipelineJudge",
        "forensics.judges.pipeline.svm.RbfSvm",
        "forensics.judges.splice.familiarity.Familiarity",
        "forensics.judges.splice.judge.SpliceJudge",
        "forensics.judges.splice.trees.BoostedTrees",
        "sklearn.decomposition._kernel_pca.KernelPCA",
        "sklearn.decomposition._pca.PCA",
        "sklearn.kernel_approximation.Nystroem",
        "sklearn.linear_model._logistic.LogisticRegression",
        "sklearn.linear_model._stochastic_gradient.SGDClassifier",
        "sklearn.neighbors._classification.KNeighborsClassifier",
        "sklearn.preprocessing._data.KernelCenterer",
        "sklearn.preprocessing._data.StandardScaler",
        "sklearn.preprocessing._label.LabelBinarizer",
        "sklearn.svm._classes.SVC",
        "sklearn.neural_network._multilayer_perceptron.MLPClassifier",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    }
)


def import_skops_quickly() -> None:
    """Keep skops from importing all of scikit-learn, to trust estimators that are listed above.

    That takes longer than a prediction. It narrows skops for the whole process, so only a
    program that owns its process should call this.
    """
    import sklearn.utils

    discover, sklearn.utils.all_estimators = sklearn.utils.all_estimators, list
    try:
        import skops.io  # noqa: F401
    finally:
        sklearn.utils.all_estimators = discover
