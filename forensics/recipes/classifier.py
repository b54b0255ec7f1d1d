"""A recipe's classifier: one of ours, or any of scikit-learn's kind by its import path."""

import pkgutil
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from forensics.records import RecipeKeys
from forensics.settings import Settings

_PAPER_PENALTIES = (10, 1, 0.1, 0.01, 1e-3, 1e-4, 1e-5)
_SETTINGS_OF = {
    "logistic": {"penalty"},
    "knn": {"neighbours"},
    "network": {"penalty", "layers"},
    "svm": {"c", "gamma"},
}


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


type Several[T] = Annotated[tuple[T, ...], BeforeValidator(_listed), Field(min_length=1)]


class Classifier(Settings):
    """Where a setting has several values, the best is found by cross-validation."""

    name: str = "logistic"
    penalty: Annotated[Several[PositiveFloat], Field(alias="lambda")] = _PAPER_PENALTIES
    neighbours: Several[PositiveInt] = (8,)
    layers: Several[PositiveInt] = (60,)
    c: Several[PositiveFloat] = (1, 10, 100)
    gamma: Several[PositiveFloat] = (0.1, 0.3, 1)  # in units of 1 / the features' total variance
    settings: dict[str, Several[JsonValue]] = {}  # noqa: RUF012 - the parameters of an outside one

    @field_validator("name")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if "." not in name and name.lower() not in _SETTINGS_OF:
            raise ValueError(f"choose from {', '.join(_SETTINGS_OF)}, or give an import path")
        return name if "." in name else name.lower()

    @model_validator(mode="after")
    def _has_only_its_own_settings(self) -> Self:
        if foreign := self.model_fields_set - self._keys:
            raise ValueError(f"{self.name} does not take {', '.join(sorted(foreign))}")
        if self.is_outside:
            self.grid()
        return self

    @property
    def is_outside(self) -> bool:
        return self.name not in _SETTINGS_OF

    @property
    def _keys(self) -> set[str]:
        return {"name", *_SETTINGS_OF.get(self.name, ["settings"])}

    def estimator(self) -> Any:
        """A new instance of an outside classifier."""
        from sklearn.base import BaseEstimator, is_classifier

        try:
            kind = pkgutil.resolve_name(self.name)
            if issubclass(kind, BaseEstimator) and is_classifier(estimator := kind()):
                return estimator
        except (ImportError, AttributeError, TypeError) as error:
            raise ValueError(f"cannot make a {self.name}: {error}") from None
        raise ValueError(f"{self.name} is not a scikit-learn classifier")

    def grid(self) -> dict[str, list[Any]]:
        """An outside classifier's settings, as it spells them."""
        spellings = {name.lower(): name for name in self.estimator().get_params()}
        if foreign := self.settings.keys() - spellings.keys():
            raise ValueError(f"{self.name} does not take {', '.join(sorted(foreign))}")
        return {spellings[name]: list(values) for name, values in self.settings.items()}

    def described(self) -> RecipeKeys:
        return self.model_dump(mode="json", include=self._keys, by_alias=True)
