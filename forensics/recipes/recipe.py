"""A recipe: the features, variants and method that make a model."""

import itertools
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from forensics.errors import UsageError
from forensics.features import feature_set
from forensics.photos.variants import MATCH, ORIGINAL, chain, expand
from forensics.recipes.classifier import Classifier
from forensics.records import RecipeKeys
from forensics.settings import AnyCase, Names, Settings, read_toml

_FOLDER = Path(__file__).parent
_OWN_KEYS = {"splice": "false_alarm_rate", "device": "false_match_rate"}  # by judge


class Reduction(Settings):
    method: Annotated[Literal["none", "pca", "kpca"], AnyCase] = "none"
    components: PositiveInt | None = None
    error: Annotated[float, Field(gt=0, lt=1)] | None = None  # the share of variance given up

    @model_validator(mode="after")
    def _is_sized(self) -> Self:
        given = ",".join(name for name in ("components", "error") if getattr(self, name))
        allowed = {"none": [""], "pca": ["components", "error"], "kpca": ["components"]}
        if given not in allowed[self.method]:
            raise ValueError("pca takes components or error, kpca components, and none neither")
        return self

    def __str__(self) -> str:
        return f"{self.method}{self.components or self.error or ''}"


class Recipe(Settings):
    name: str
    task: Annotated[str, AnyCase]
    judge: Annotated[Literal["pipeline", "camera", "device", "splice"], AnyCase] = "pipeline"
    features: Annotated[Names, Field(min_length=1)]
    variants: Names = (ORIGINAL,)
    tiling: str = ORIGINAL  # ends every variant in training, and stands alone in prediction
    measure_on: str = ORIGINAL
    photos_with_all_variants: PositiveInt = 1000  # of each label
    false_alarm_rate: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    false_match_rate: Annotated[float, Field(gt=0, lt=0.5)] = 0.001
    reduction: Reduction = Reduction()
    classifier: Classifier = Classifier()
    seed: NonNegativeInt = 0

    @field_validator("variants")
    @classmethod
    def _expanded(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(variant for name in names for variant in _expand(name)))

    @field_validator("tiling", "measure_on")
    @classmethod
    def _single(cls, name: str) -> str:
        first, *others = _expand(name or ORIGINAL)
        if others:
            raise ValueError("name one variant")
        return first

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.measure_on not in self.variants:
            raise ValueError(f"variants must include '{self.measure_on}', which is measured")
        choices = self.feature_choices
        if self.judge != "pipeline" and (
            len(choices) > 1 or self.model_fields_set & {"reduction", "classifier"}
        ):
            raise ValueError("only the pipeline judge takes a reduction, classifier or choice")
        for judge, key in _OWN_KEYS.items():
            if self.judge != judge and key in self.model_fields_set:
                raise ValueError(f"only the {judge} judge takes a {key}")
        return self

    @property
    def feature_choices(self) -> list[tuple[str, ...]]:
        """One tuple of feature sets for each value in a choice such as `lbp@threshold=3|5`."""
        return list(itertools.product(*map(_choices, self.features)))

    @property
    def matches(self) -> bool:
        return any(name.partition("+")[0] == MATCH for name in self.variants)

    def described(self) -> RecipeKeys:
        """The keys that apply, as a TOML file would give them."""
        foreign = {key for judge, key in _OWN_KEYS.items() if judge != self.judge}
        plain = self.model_dump(mode="json", exclude={"reduction", "classifier", *foreign})
        if self.judge != "pipeline":
            return plain
        reduction = self.reduction.model_dump(exclude_none=True)
        return plain | {"reduction": reduction, "classifier": self.classifier.described()}


def _expand(name: str) -> tuple[str, ...]:
    first, _, rest = name.lower().partition("+")
    if first.strip() == MATCH:
        return tuple(chain(MATCH, variant) for variant in expand([rest or ORIGINAL]))
    return expand([name])


def _choices(spec: str) -> list[str]:
    pieces = [piece.split("|") for piece in re.split(r"([^=@:]*\|[^@:]*)", spec)]
    specs = ["".join(chosen) for chosen in itertools.product(*pieces)]
    for each in specs:
        feature_set(each)
    return specs


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_recipe(name: str, task: str) -> Recipe:
    """A named recipe, or a TOML file."""
    if name.lower().endswith(".toml"):
        path = Path(name).expanduser()
    elif name.lower() in recipe_names():
        path = _FOLDER / f"{name.lower()}.toml"
    else:
        known = ", ".join(recipe_names())
        raise UsageError(f"Unknown recipe '{name}'. Give a .toml file or one of: {known}.")
    recipe = read_toml(Recipe, path, name=path.stem, task=task)
    if recipe.task != task:
        raise UsageError(f"The recipe '{name}' is for --task {recipe.task}, not {task}.")
    return recipe
