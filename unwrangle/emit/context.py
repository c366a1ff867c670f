"""A piece of emitted code, and what the emitter knows of the place where it will stand."""

from __future__ import annotations

import ast
import datetime
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from unwrangle.core.table import ColumnType
from unwrangle.plan.expression import Given, Invoke, Selection, Variable
from unwrangle.plan.scope import Unreadable

Shape = Literal["scalar", "list", "dict", "vector", "column", "groups", "table"]
"""A `scalar` is one value or `pd.NA`; a `list` or `dict` is Python's own. The next three are a
Series: a `vector` stands free (its index holds its names, if any), a `column` has the rows of a
table, and `groups` has a value for each group of a summary."""

VARIES: Any = object()
DTYPES: Mapping[ColumnType, str] = {
    "integer": "Int64",
    "number": "Float64",
    "boolean": "boolean",
    "text": "string",
    "category": "category",
    "date": "datetime64[us]",
    "datetime": "datetime64[us]",
    "duration": "timedelta64[us]",
    "time": "timedelta64[us]",
}


@dataclass(frozen=True)
class Code:
    """A Python expression. In an f-string it has parentheses, which `tidy` takes off again."""

    text: str
    type: ColumnType = "other"
    shape: Shape = "scalar"
    value: Any = VARIES
    """What it always is: a scalar, or a list or dict of scalars."""
    frame: str | None = None
    """For a column, the code of the table whose rows it has."""
    name: str | None = None
    """For a column that is just picked from that table, the code of its name."""
    nullable: bool = True
    """False for a scalar that is never missing, and for a Series that may have a numpy type."""
    arrow: bool = False
    """True for a comparison of texts, whose Arrow type few operations accept."""
    columns: Mapping[str, ColumnType] = field(default_factory=dict)
    """For a table, the types of its columns."""
    unit: str | None = None
    """For a duration, what it counts when it is used as a number: `days`, `hours`, or `auto`."""
    seen: Any = None
    """What a variable held in one run. It serves only to find types, as of a column it names."""

    def __str__(self) -> str:
        return f"({self.text})"

    @property
    def is_fixed(self) -> bool:
        return self.value is not VARIES

    @property
    def is_series(self) -> bool:
        return self.shape in ("vector", "column", "groups")

    @property
    def fixed(self) -> Any:
        if self.value is VARIES:
            raise Unreadable(f"{self.text} must be written out as a constant here")
        return self.value


def _unbound(term: Variable | Given) -> Code:
    raise Unreadable(f"the value of {term.name} is not known")


@dataclass(frozen=True)
class Context:
    frame: str | None = "d"
    """The code of the step's table. None outside a table, as at a script's top level."""
    columns: Mapping[str, ColumnType] = field(default_factory=dict)
    keys: tuple[str, ...] | str = ()
    """The names of the columns to group by, or the code of a list of them."""
    drop_missing_keys: bool = False
    keys_sorted: bool = True
    """False where the groups come in order of appearance."""
    rowwise: bool = False
    variable: Callable[[Variable | Given], Code] = _unbound
    selection: Callable[[Selection, Context], Code] | None = None
    """Writes a list of names for a selection that is not plain `Named`."""
    invoke: Callable[[Invoke, Context], Code] | None = None
    """Writes a call to the script's own function. By default its meaning is written."""
    current: Code | None = None
    """The column that `Current` stands for."""
    current_name: Code | None = None
    parameters: Mapping[str, Code] = field(default_factory=dict)
    """The parameters of the lambdas around this place."""
    groupby: str | None = None
    """In a summary, the code of the grouped table."""
    units: Mapping[str, str] = field(default_factory=dict)
    """The `unit` of each column of durations that does not count days."""


class NeedsEachGroup(Exception):
    """The expression has no form that serves all groups at once."""


def tidy(text: str) -> str:
    """The expression without needless parentheses."""
    return ast.unparse(ast.parse(text, mode="eval"))


def literal(value: Any, type: ColumnType | None = None) -> Code:
    """The code of a scalar, or of a list or dict of scalars."""
    if isinstance(value, dict):
        items = literal(list(value.values()), type)
        pairs = (f"{literal(key).text}: {literal(item).text}" for key, item in value.items())
        return Code("{" + ", ".join(pairs) + "}", items.type, "dict", value)
    if isinstance(value, list | tuple):
        parts = [literal(item) for item in value]
        text = "[" + ", ".join(part.text for part in parts) + "]"
        return Code(text, type or common_type(*parts), "list", list(value))
    text, own = _scalar(value)
    return Code(text, type or own, "scalar", value, nullable=text == "pd.NA")


def _scalar(value: Any) -> tuple[str, ColumnType]:
    match value:
        case None:
            return "pd.NA", "other"
        case bool():
            return repr(value), "boolean"
        case int():
            return repr(value), "integer"
        case float() if math.isnan(value):
            return "pd.NA", "number"
        case float() if math.isinf(value):
            return "np.inf" if value > 0 else "-np.inf", "number"
        case float():
            return repr(int(value) if value.is_integer() and abs(value) < 1e15 else value), "number"
        case str():
            return repr(value), "text"
        case datetime.datetime():
            zone = getattr(value.tzinfo, "key", None) or getattr(value.tzinfo, "zone", None)
            where = f", tz={zone!r}" if zone else ""
            return f"pd.Timestamp({value.isoformat(' ')!r}{where})", "datetime"
        case datetime.date():
            return f"pd.Timestamp({value.isoformat()!r})", "date"
        case datetime.timedelta():
            return f"pd.Timedelta(seconds={value.total_seconds()!r})", "duration"
    raise Unreadable(f"a {value.__class__.__name__} cannot be written as a constant")


_WIDENING: tuple[ColumnType, ...] = (
    "boolean", "integer", "number", "time", "duration", "date", "datetime", "category", "text",
    "list", "other",
)  # fmt: skip


def common_type(*codes: Code) -> ColumnType:
    """The type that can hold all these values. A bare missing value fits any."""
    types = [code.type for code in codes if code.value is not None or code.type != "other"]
    return max(types, key=_WIDENING.index, default="boolean")
