"""What every task does, unless it says otherwise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from forensics.datasets.labels import bare
from forensics.datasets.rates import Rate, balanced_weights, rate
from forensics.errors import UsageError
from forensics.photos.variants import MATCH, ORIGINAL
from forensics.records import Fit
from forensics.verdicts import INCONCLUSIVE, UNKNOWN

if TYPE_CHECKING:  # Predicting reads no recipe, and does without pydantic.
    from forensics.recipes.recipe import Recipe


class Tally(NamedTuple):
    """A rate before it is averaged, so that two models can be compared picture by picture."""

    hits: np.ndarray
    weights: np.ndarray  # They add up to one; a picture that the rate is not about has none.


@dataclass(frozen=True)
class Task:
    """Owns its labels, default recipe, metrics and columns. Its pages' wording is in `reports`."""

    name: ClassVar[str]  # also that of its default recipe and judge
    shortcut: ClassVar[str]  # what it means when file properties alone give the label
    fewest_labels: ClassVar[int] = 2
    can_label_from_exif: ClassVar[bool] = False
    can_name_forged: ClassVar[bool] = False
    has_kaggle_format: ClassVar[bool] = False
    # A rebuild compares models on this variant, and by these rates: +1 if more is better.
    gate_variant: ClassVar[str] = ORIGINAL
    gate_rates: ClassVar[tuple[tuple[str, int], ...]] = (("balanced_accuracy", +1),)

    def recipe(self, name: str | None = None) -> "Recipe":
        from forensics.recipes.recipe import load_recipe

        recipe = load_recipe(name or self.name, self.name)
        if recipe.judge not in ("pipeline", self.name):
            raise UsageError(f"{name}: the {recipe.judge} judge is not for the {self.name} task.")
        if recipe.matches and self.gate_variant != MATCH:
            raise UsageError(f"{name}: '{MATCH}' is not for the {self.name} task.")
        return recipe

    def labels(self, names: pd.Series, forged: str | None, known: Sequence[str] = ()) -> pd.Series:
        """A source's names as this task, or a model with the `known` labels, spells them."""
        spelling = {bare(label): label for label in known}
        others = set(names.unique()) - {"", *known}
        return names.replace({name: spelling.get(bare(name), name) for name in others})

    def named_labels(self, verdicts: pd.Series) -> pd.Series:
        """The label that each verdict is right for."""
        return verdicts

    def tallies(self, verdicts: pd.DataFrame) -> dict[str, Tally]:
        """`verdicts` has label, best_label and verdict. An unjudged picture counts as wrong."""
        even, balanced = np.full(len(verdicts), 1 / len(verdicts)), balanced_weights(verdicts.label)
        likeliest = (verdicts.best_label == verdicts.label).to_numpy()
        abstained = verdicts.verdict.isin([UNKNOWN, INCONCLUSIVE]).to_numpy()
        right = (self.named_labels(verdicts.verdict) == verdicts.label).to_numpy()
        return {
            "accuracy": Tally(likeliest, even),
            "balanced_accuracy": Tally(likeliest, balanced),
            "right_verdicts": Tally(right, balanced),
            "wrong_verdicts": Tally(~right & ~abstained, balanced),
            "abstained": Tally(abstained, even),
        }

    def rates(self, verdicts: pd.DataFrame) -> dict[str, Rate | None]:
        """`verdicts` also has group and p_<label>. A rate that cannot be measured may be None."""
        if verdicts.empty:
            return dict.fromkeys(("accuracy", "balanced_accuracy", "abstained"))
        groups = verdicts.group.to_numpy()
        return {
            name: rate(hits[weights > 0], groups[weights > 0], weights[weights > 0])
            for name, (hits, weights) in self.tallies(verdicts).items()
        }

    def findings(self, fit: Fit, kept_apart: str) -> list[str]:
        """What a training report should warn of. `kept_apart` says what was held out."""
        return []

    def columns(
        self, results: pd.DataFrame, photos: pd.DataFrame, cameras: Mapping[str, Sequence[str]]
    ) -> pd.DataFrame:
        """`predict`'s rows, with this task's own columns. `cameras` is as in a `Model`."""
        return results

    def ranked(self, results: pd.DataFrame) -> pd.DataFrame:
        """Those rows in a page's order, with the one `probability` that it shows."""
        return results.assign(probability=results.filter(regex="^p_").max(axis=1))

    def notes(self, results: pd.DataFrame) -> list[str]:
        """What `predict` should point out about its rows."""
        return []
