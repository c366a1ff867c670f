"""`patterns`: what sets the rows with an outcome apart, in any table."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from unwrangle.core.errors import Refusal
from unwrangle.emit.frames import to_table
from unwrangle.inference.patterns import families
from unwrangle.inference.patterns.cube import Cube, Key
from unwrangle.inference.patterns.families import Pattern, Patterns
from unwrangle.tables.reading import flattened


def patterns(
    table: pd.DataFrame,
    outcome: str | ArrayLike,
    *,
    size: int = 4,
    rate: float = 0.75,
    risk_ratio: float = 1.5,
    support: float = 0.2,
) -> Patterns:
    """Up to `size` patterns of each family. `outcome` is a column's name, or a flag for each row.

    A covering pattern has the outcome in `rate` of its rows. A contrasting one makes it
    `risk_ratio` times likelier, and holds `support` of the rows that have it.
    """
    if isinstance(outcome, str):
        if outcome not in table.columns:
            raise Refusal(f"The table has no column {outcome!r}. Name one, or give a flag a row.")
        table, outcome = table.drop(columns=outcome), table[outcome]
    given = pd.Series(np.asarray(outcome, dtype=object))
    if len(given) != len(table) or given.isna().any() or not given.isin([True, False]).all():
        raise Refusal(
            "The outcome must be true or false (or 1 or 0) in each row of the table. "
            'Make it so with a test, such as `table["delay"] > 15`.'
        )
    rows, flags = to_table(flattened(table)), given.to_numpy(bool)
    if flags.all() or not flags.any():
        return Patterns((), (), (families.counted(rows, flags, ()),), 0.0)
    cube = Cube(rows, flags, rows.names)

    def counted(keys: list[Key]) -> tuple[Pattern, ...]:
        return tuple(families.counted(rows, flags, cube.conditions(key)) for key in keys)

    informative, divergence = families.explanation_table(cube, size)
    return Patterns(
        counted(families.covering(cube, size, rate, share=0.95)),
        counted(families.contrasting(cube, size * 3, risk_ratio, support)),
        counted(informative),
        divergence,
    )
