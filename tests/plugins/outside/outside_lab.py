"""A researcher's package: a feature set, a cue, a variant and a classifier."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

import forensics


def find_magenta(pixels):
    region = (pixels == (255, 0, 255)).all(axis=2)
    return forensics.Reading(region.sum(), region=region, claim="is painted magenta")


MEANS = forensics.Features(lambda pixels: pixels.mean(axis=(0, 1)), ["red", "green", "blue"])
MAGENTA = forensics.Cue(find_magenta)
DARKEN = forensics.Variant(lambda pixels, by=2: (pixels / by).astype(np.uint8))


class NearestMean(ClassifierMixin, BaseEstimator):
    def __init__(self, Power=2):
        self.Power = Power

    def fit(self, values, labels):
        self.classes_ = np.unique(labels)
        self.means_ = np.array([values[labels == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, values):
        distances = (np.abs(values[:, None] - self.means_) ** self.Power).sum(axis=2)
        return self.classes_[distances.argmin(axis=1)]
