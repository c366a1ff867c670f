"""What a column holds, told from its values, its table and its neighbours."""

from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from unwrangle.inference.context.meanings.features import describe
from unwrangle.inference.context.meanings.model import best_types, confidences, shipped_weights
from unwrangle.inference.context.meanings.sampling import sample_columns


class Meaning(NamedTuple):
    name: str
    """The likeliest of Sato's 78 types, such as `country`, even where none fits."""
    confidence: float
    """The probability that the column has that type, given that most columns have none."""
    trusted: bool
    """Whether the confidence is high enough to show the name to a reader."""


def column_meanings(frame: pd.DataFrame | pa.Table) -> list[Meaning]:
    """One meaning per column, in order, from a fixed sample of rows. Headers are not read."""
    columns = [describe(values) for values in sample_columns(frame)]
    if not columns:
        return []
    weights = shipped_weights()
    types, log_odds = best_types(weights, columns)
    # Neighbours alone can suggest a type for a column with no values, but cannot vouch for it.
    sureness = confidences(weights, types, log_odds) * [len(c.terms) > 0 for c in columns]
    return [
        Meaning(name, confidence, confidence >= weights["threshold"].item())
        for name, confidence in zip(
            weights["types"][types].tolist(), sureness.tolist(), strict=True
        )
    ]
