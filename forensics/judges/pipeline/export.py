"""Fitted scikit-learn estimators as steps. Only their public attributes are read."""

import itertools
from typing import Any

import numpy as np

from forensics.errors import ForensicsError
from forensics.judges.pipeline.steps import (
    Affine,
    Duels,
    LogSoftmax,
    Outside,
    Rbf,
    Scale,
    Step,
    both_sides,
    transform,
)


def scaler_steps(scaler: Any) -> list[Step]:
    return [Scale(scaler.mean_, scaler.scale_)]


def pca_steps(pca: Any) -> list[Step]:
    return [Affine(pca.components_.T, -pca.mean_ @ pca.components_.T)]


def kernel_pca_steps(pca: Any) -> list[Step]:
    kernel, sizes = Rbf(pca.X_fit_, pca.gamma), np.sqrt(pca.eigenvalues_)
    axes = np.divide(pca.eigenvectors_, sizes, np.zeros_like(pca.eigenvectors_), where=sizes > 0)
    # Centring the kernel's rows and columns is itself affine, so it folds into the axes.
    axes -= axes.mean(axis=0)
    centre = transform([kernel, Affine(axes, np.zeros(1))], pca.X_fit_).mean(axis=0)
    return [kernel, Affine(axes, -centre)]


def nystroem_steps(nystroem: Any) -> list[Step]:
    whitening = nystroem.normalization_.T
    return [Rbf(nystroem.components_, nystroem.gamma), Affine(whitening, np.zeros(len(whitening)))]


def _scores(weights: np.ndarray, offsets: np.ndarray) -> Affine:
    return Affine(both_sides(weights), both_sides(offsets))


def linear_steps(classifier: Any) -> list[Step]:
    return [_scores(classifier.coef_.T, classifier.intercept_)]


def network_steps(network: Any) -> list[Step]:
    *hidden, last = zip(network.coefs_, network.intercepts_, strict=True)
    layers = [Affine(weights, offsets, network.activation) for weights, offsets in hidden]
    return [*layers, _scores(*last), LogSoftmax()]


def svm_steps(svm: Any) -> list[Step]:
    machine = svm.machine_
    kernel, count = Rbf(svm.rows_[machine.support_], svm.width_), len(machine.n_support_)
    if count == 2:
        return [kernel, _scores(machine.dual_coef_.T, machine.intercept_)]
    owners = np.repeat(np.arange(count), machine.n_support_)
    # A support vector has a coefficient against each other label, in order.
    weights = [
        (owners == first) * machine.dual_coef_[second - 1]
        + (owners == second) * machine.dual_coef_[first]
        for first, second in itertools.combinations(range(count), 2)
    ]
    return [kernel, Affine(np.column_stack(weights), machine.intercept_), Duels(count)]


def outside_steps(classifier: Any) -> list[Step]:
    import skops.io

    name = f"{type(classifier).__module__}.{type(classifier).__qualname__}"
    try:
        saved = skops.io.dumps(classifier)
    except Exception as error:
        raise ForensicsError(f"{name} cannot be saved without pickle: {error}") from None
    types = dict.fromkeys([name, *skops.io.get_untrusted_types(data=saved)])
    return [Outside(tuple(types), np.frombuffer(saved, np.uint8))]
