"""Turn the CRF's odds into a confidence, and find the confidence that can be trusted."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from corpus.meanings.tables import TYPES, Table
from unwrangle.inference.context.meanings.model import Floats, Weights, best_types, confidences

PRECISION = 0.9


class Guesses(NamedTuple):
    """One entry per column. Any guess for a column without a type is wrong."""

    types: NDArray[np.intp]
    log_odds: Floats
    labels: NDArray[np.str_]

    @property
    def names(self) -> NDArray[np.str_]:
        return np.array(TYPES)[self.types]

    @property
    def right(self) -> NDArray[np.bool_]:
        return np.asarray(self.names == self.labels)


def guess(cases: list[tuple[Weights, Table]]) -> Guesses:
    types, odds = zip(*(best_types(model, table.columns) for model, table in cases), strict=True)
    labels = [label or "" for _, table in cases for label in table.labels]
    return Guesses(np.concatenate(types), np.concatenate(odds), np.array(labels))


def calibrate(sources: list[Guesses]) -> dict[str, Any]:
    """Fit the scaling to held-out guesses, with each source counting equally."""
    pooled = Guesses(*map(np.concatenate, zip(*sources, strict=True)))
    sizes = np.array([len(source.types) for source in sources])
    scaling = LogisticRegression(max_iter=1000).fit(
        np.column_stack([pooled.log_odds, np.eye(len(TYPES))[pooled.types]]),
        pooled.right,
        np.repeat(sizes.min() / sizes, sizes),
    )
    weights = {
        "odds_slope": np.array(scaling.coef_[0, 0]),
        "odds_offsets": scaling.coef_[0, 1:] + scaling.intercept_,
    }
    threshold = max(
        lowest_trusted(confidences(weights, source.types, source.log_odds), source.right)
        for source in sources
    )
    return weights | {"threshold": np.array(threshold)}


def lowest_trusted(confidence: Floats, right: NDArray[np.bool_]) -> float:
    """The lowest confidence from which the share right clears the target by two standard errors.

    Without that margin, new tables would miss the target half of the time.
    """
    order = np.argsort(-confidence)
    shown = np.arange(1, len(order) + 1)
    margin = 2 * np.sqrt(PRECISION * (1 - PRECISION) / shown)
    clears = right[order].cumsum() / shown >= PRECISION + margin
    return float(confidence[order][clears].min(initial=1.0))
