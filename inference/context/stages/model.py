"""A linear classifier over the terms that code contains, in numpy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwrangle.inference.context.stages.features import term_families

Weights = Mapping[str, NDArray[Any]]
Floats = NDArray[np.floating[Any]]


def term_vector(weights: Weights, code: str) -> tuple[NDArray[np.intp], Floats]:
    """The rows of the code's known terms, and their values."""
    families = term_families(code)
    terms = np.array([term for family in families for term in family], np.uint32)
    rows = weights["terms"].searchsorted(terms).clip(max=len(weights["terms"]) - 1)
    known = weights["terms"][rows] == terms
    rows = rows[known]
    family = np.arange(len(families)).repeat([len(family) for family in families])[known]
    return rows, weights["family_weights"][family] / np.sqrt(np.bincount(family)[family])


def label_scores(weights: Weights, code: str) -> Floats:
    rows, values = term_vector(weights, code)
    # Not `@`: starting BLAS takes longer than classifying a whole script.
    sums = np.einsum("j,jk->k", values, weights["coefficients"][rows])
    return np.asarray(sums * weights["scale"] + weights["bias"])


def stage_share(weights: Weights, scores: Floats) -> float:
    """The probability that falls to the classes in the same stage as the best one."""
    odds = np.exp((scores - scores.max()) / weights["temperature"])
    return float(odds[weights["stages"] == weights["stages"][scores.argmax()]].sum() / odds.sum())
