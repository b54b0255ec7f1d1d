"""What runs report. These are the documented JSON, so they are typed as dictionaries."""

from typing import TypedDict

type JsonValue = str | float | bool | list[JsonValue] | dict[str, JsonValue] | None
type Interval = list[float]  # the ends of a 95% confidence interval
type RecipeKeys = dict[str, JsonValue]  # as a TOML file would give them

# The rates that pages and summaries show, in this order.
RATES = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "auc": "AUC",
    "image_auc": "Image AUC",
    "forgeries_caught": "Forgeries called spliced",
    "false_alarms": "Authentic called spliced",
    "right_verdicts": "Right verdicts",
    "wrong_verdicts": "Wrong verdicts",
    "among_candidates": "True label among the candidates",
    "candidates": "Mean number of candidates",
    "abstained": "Abstained",
    "pixel_f1": "Pixel F1",
    "pixel_iou": "Pixel IoU",
    "pixel_mcc": "Pixel MCC",
    "pixel_auc": "Pixel AUC",
}


class Problem(TypedDict, total=False):
    path: str
    error: str
    status: str


class Audit(TypedDict):
    file_properties_accuracy: float | None
    chance: float
    shortcut: bool
    findings: list[str]


class Curve(TypedDict):
    false_positive: list[float]
    true_positive: list[float]


class LabelScores(TypedDict):
    label: str
    photos: int
    true_positive_rate: float
    interval: Interval
    true_negative_rate: float | None
    auc: float | None
    roc: Curve | None


class Fit(TypedDict, total=False):
    features: tuple[str, ...]
    settings: dict[str, JsonValue]  # those that a search chose
    lookalikes: dict[str, list[str]]  # for a camera, the others that it cannot be told from
    rows: int
    photos: int  # that the judge learnt from
    seconds: float
    spread_before: list[float]  # each feature's standard deviation
    spread_after: list[float]  # the same, as the classifier sees them


class Scores(TypedDict, total=False):
    scored: int
    accuracy: float | None
    balanced_accuracy: float | None
    right_verdicts: float
    wrong_verdicts: float
    abstained: float | None
    auc: float | None
    among_candidates: float
    candidates: float  # their mean number
    forgeries_caught: float
    false_alarms: float
    intervals: dict[str, Interval]
    per_label: list[LabelScores]
    confusion: dict[str, dict[str, int]]  # by label, then by verdict
    held_out: str
    recipe: RecipeKeys
    fit: Fit


class GridRow(Scores, total=False):
    """One method of a paper, under one protocol."""

    features: str
    reduction: str
    classifier: str
    protocol: str
    fold_deviation: float
    paper_accuracy: float | None
    paper_remark: str
    training_seconds: float


class Side(TypedDict):
    photos: int
    groups: int


class Contest(TypedDict):
    """The IEEE SP Cup's score: each measure unaltered, altered and weighted."""

    accuracy: dict[str, float]
    balanced_accuracy: dict[str, float]
    uses_the_eight_alterations: bool


class Gate(TypedDict):
    """The published model and a new one, on the holdout."""

    old: float | None  # balanced accuracy
    new: float | None
    clearly_worse: bool
    worse_in: list[str]


class Summary(Scores, total=False):
    """The result of any run. Each has only the keys that apply to it."""

    # The photos
    source: str
    store: str
    photos: int
    computed: int
    reused: int
    failed: int
    failures: list[Problem]
    skipped: int
    skipped_files: list[Problem]
    # Training and evaluation
    task: str
    labels: list[str]
    measured_on: str
    audit: Audit
    variants: dict[str, Scores] | list[str]  # their scores or, from `augment`, their names
    split: dict[str, Side]
    doubtful_labels: list[Problem]  # training photos that do not fit their label
    left_out_trained_on: int
    left_out_same_shoot: int
    unknown_labels: dict[str, float]
    weighted_accuracy: float
    contest: Contest
    folds: int
    best: dict[str, GridRow]  # by protocol
    seed: int
    versions: dict[str, str]
    made: str
    # Verdicts and maps
    verdicts: dict[str, int]
    rows: list[GridRow] | list[dict[str, JsonValue]]
    cues: list[str]
    flagged: int  # photos that need a second look
    histories: dict[str, int]
    edits: dict[str, int]
    image_auc: float
    pixel_f1: float
    pixel_f1_uninverted: float
    pixel_f1_best_polarity: float
    pixel_iou: float
    pixel_mcc: float
    pixel_auc: float
    masks: int
    unusable_masks: list[Problem]
    convention: str
    # Groups
    devices: int
    grouped: int
    # Rebuilds
    retrained: bool
    published: bool
    version: str
    holdout: Gate
    # What was written
    model: str
    results: str | None
    report: str | None
    report_files: str  # the folder that a large report needs beside it
    export: str
    exported: int
    notes: list[str]
