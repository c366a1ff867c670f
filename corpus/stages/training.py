"""Fit one linear SVM for the stages and one for the classes, and add them into one model."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from corpus.stages.snippets import FOLDS, Snippet
from unwrangle.inference.context.stages.features import term_families
from unwrangle.inference.context.stages.model import Weights, label_scores, stage_share, term_vector

# In the order of `term_families`.
FAMILY_WEIGHTS = (1, 0.7, 0.5, 1, 0.7, 0.5, 0.5, 0.5)
PENALTY = 0.3
STAGE_WEIGHT = 0.7
# An SVM of one class against the rest is shy of rare classes; this much of their rarity is added.
RARITY_BONUS = 0.15


def train(cells: list[Snippet], statements: list[Snippet]) -> dict[str, Any]:
    """The model, with the temperature that suits its out-of-fold predictions."""
    held_out = []
    for fold in range(FOLDS):
        weights = fit(*([s for s in part if s.fold != fold] for part in (cells, statements)))
        held_out += [(weights, s) for s in cells + statements if s.fold == fold]
    return fit(cells, statements) | {"temperature": np.array(_best_temperature(held_out))}


def fit(cells: list[Snippet], statements: list[Snippet]) -> dict[str, Any]:
    snippets = cells + statements
    vocabulary = _vocabulary(cells, statements)
    rows, values = zip(*(term_vector(vocabulary, s.code) for s in snippets), strict=True)
    matrix = csr_matrix(
        (np.concatenate(values), np.concatenate(rows), np.cumsum([0, *map(len, rows)])),
        (len(snippets), len(vocabulary["terms"])),
    )
    by_stage, by_label = (
        LinearSVC(C=PENALTY, dual=True, tol=0.05, random_state=0).fit(
            matrix, targets, [s.weight for s in snippets]
        )
        for targets in ([s.stage for s in snippets], [s.label for s in snippets])
    )
    stage_of = {s.label: s.stage for s in snippets}
    stages = np.array([stage_of[label] for label in by_label.classes_])
    parents = by_stage.classes_.searchsorted(stages)
    coefficients = (by_label.coef_ + STAGE_WEIGHT * by_stage.coef_[parents]).T
    bias = by_label.intercept_ + STAGE_WEIGHT * by_stage.intercept_[parents]
    _, sizes = np.unique([s.label for s in snippets], return_counts=True)
    scale = np.abs(coefficients).max(axis=0) / 127
    return vocabulary | {
        "coefficients": np.ascontiguousarray(np.round(coefficients / scale), np.int8),
        "scale": scale,
        "bias": bias - RARITY_BONUS * np.log(sizes + 10),
        "stages": stages,
        "labels": by_label.classes_,
    }


def _vocabulary(cells: list[Snippet], statements: list[Snippet]) -> dict[str, Any]:
    """Terms of two cells or more, and every term of our statements, which seldom repeat a name."""
    in_cells, in_statements = (
        Counter(term for s in part for family in term_families(s.code) for term in family)
        for part in (cells, statements)
    )
    terms = sorted({term for term, count in in_cells.items() if count > 1} | set(in_statements))
    return {"terms": np.array(terms, np.uint32), "family_weights": np.array(FAMILY_WEIGHTS)}


def _best_temperature(held_out: list[tuple[dict[str, Any], Snippet]]) -> float:
    scored: list[tuple[Weights, Any]] = [(w, label_scores(w, s.code)) for w, s in held_out]
    guesses = np.array([weights["stages"][scores.argmax()] for weights, scores in scored])
    right = guesses == [snippet.stage for _, snippet in held_out]

    def brier_score(temperature: float) -> float:
        setting = {"temperature": np.array(temperature)}
        shares = [stage_share({**weights, **setting}, scores) for weights, scores in scored]
        return float(np.mean((np.array(shares) - right) ** 2))

    return float(min(np.arange(0.15, 0.6, 0.025).tolist(), key=brier_score))
