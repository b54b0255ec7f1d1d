"""A feature set as a scikit-learn transformer."""

import os
from collections.abc import Iterable
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from forensics.errors import UsageError
from forensics.features import extract, feature_set
from forensics.files import Place
from forensics.photos.decode import read_photo


class FeatureTransformer(TransformerMixin, BaseEstimator):
    """From photos to a row of features each. It learns nothing, so it cannot leak.

    Args:
        features: A feature set, as `name[@parameter=value]...[:part]`.
    """

    def __init__(self, features: str = "wavelet") -> None:
        self.features = features

    def fit(self, X: object = None, y: object = None) -> Self:
        """Check the feature set's name. The photos are not read."""
        feature_set(self.features)
        return self

    def transform(self, X: Iterable[Place | np.ndarray]) -> np.ndarray:
        """Photo × feature, float32.

        Args:
            X: Paths or H×W×3 uint8 arrays, in a sequence or in a table of one column.
        """
        if isinstance(X, str | os.PathLike):
            raise UsageError(f"Give a list of photos, such as [{X!r}].")
        photos = np.ravel(X) if getattr(X, "ndim", 1) == 2 else X  # type: ignore[call-overload]
        pixels = (each if isinstance(each, np.ndarray) else read_photo(each) for each in photos)
        rows = [extract(each, self.features) for each in pixels]
        return np.array(rows, np.float32).reshape(-1, len(self.get_feature_names_out()))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(feature_set(self.features).names, object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
