"""Feature sets: pixels in, vector out."""

from forensics.features.catalogue import FeatureSet, extract, feature_set

__all__ = ["FeatureSet", "extract", "feature_set"]
