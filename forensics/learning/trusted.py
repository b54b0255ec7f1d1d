"""The only types, beyond skops' own list, that a model folder may hold.

These names are part of the model format: a class that moves needs a migration.
"""

TRUSTED_TYPES = frozenset(
    {
        "forensics.learning.camera.calibration.Calibration",
        "forensics.learning.camera.discriminant.Discriminant",
        "forensics.learning.camera.judge.CameraJudge",
        "forensics.learning.camera.panel.Expert",
        "forensics.learning.camera.panel.Panel",
        "forensics.learning.camera.patterns.PatternTemplates",
        "forensics.learning.camera.tables.TableBook",
        "forensics.learning.pipeline.judge.PipelineJudge",
        "forensics.learning.pipeline.svm.RbfSvm",
        "forensics.learning.splice.familiarity.Familiarity",
        "forensics.learning.splice.judge.SpliceJudge",
        "forensics.learning.splice.trees.BoostedTrees",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    }
)
