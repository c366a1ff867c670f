"""The 103 characteristics of a change to tables, as Xiong et al. number them in Comantics.

From C40 on they compare the first input with the first output. One that speaks of "a column" or
"a row" holds if it is so for any, and relations are sought only for new and changed columns.
"""

from __future__ import annotations

from collections.abc import Sequence

from unwrangle.core.event import Scalar
from unwrangle.core.table import Table
from unwrangle.inference.characteristics import number, order, relation, value
from unwrangle.inference.characteristics.coded import CodedTables, Family

_FAMILIES = (*number.FAMILIES, *order.FAMILIES, *relation.FAMILIES, *value.FAMILIES)
_PLACES = {
    f"C{family.first + place}": (family, place)
    for family in _FAMILIES
    for place in range(len(family.sentences))
}
SENTENCES = {name: family.sentences[place] for name, (family, place) in _PLACES.items()}


class Characteristics:
    """Those of one step. Each is found when it is first asked for.

    `values` are the constants in the step's code. C1 to C41, C78 to C81, C84 to C87, C102 and
    C103 read no cells. The rest read the whole tables, unless `limit` keeps them to the first rows.
    """

    def __init__(
        self,
        inputs: Sequence[Table],
        outputs: Sequence[Table],
        values: Sequence[Scalar] = (),
        *,
        limit: int | None = None,
    ) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.tables = CodedTables(inputs, outputs, values, limit)
        self._found: dict[int, Sequence[object]] = {}

    def holds(self, name: str) -> bool:
        family, place = _PLACES[name]
        return bool(self._find(family)[place])

    def holding(self) -> list[str]:
        """The names of all that hold."""
        return [
            f"C{family.first + place}"
            for family in _FAMILIES
            for place, holds in enumerate(self._find(family))
            if holds
        ]

    def _find(self, family: Family) -> Sequence[object]:
        if family.first not in self._found:
            applies = (self.inputs and self.outputs) or not family.needs_both
            found = family.find(self.tables) if applies else [False] * len(family.sentences)
            self._found[family.first] = found
        return self._found[family.first]
