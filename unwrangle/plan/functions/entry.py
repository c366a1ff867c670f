"""An entry of the table of functions, and the decorators that declare one."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Generic, Literal, NamedTuple, ParamSpec

from unwrangle.core.event import Scalar
from unwrangle.core.table import ColumnType
from unwrangle.plan.expression import SIGNATURES, Apply, Expression, Fixed
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import ValueType

Kind = Literal[
    "elementwise", "window", "column", "aggregate", "vector", "rows", "constant", "special",
    "placeholder",
]  # fmt: skip
"""A `window` gives a value for each row from its group's rows, and an `aggregate` one value for
them all. A `column` function is a window that cannot serve all groups in one call. A `vector`
function gives any number of values, and `rows` works across some columns of each row. The shape
of a `special` one depends on its arguments. A `placeholder` has no value: a reader builds it for
an enclosing call to take apart, as with R's `rle(x)$lengths`."""

Family = Literal[
    "arithmetic", "comparison", "logic", "membership", "tests_missing", "condition",
    "substitutes", "fills_missing", "cast", "rounding", "text", "tests_text", "cuts_text",
    "joins_text", "parses_dates", "dates", "categories", "window", "aggregate", "vector",
    "random",
]  # fmt: skip

Arg = Expression | Scalar
# These are converted first, as R would.
AsText = Annotated[Arg, "text"]
AsNumber = Annotated[Arg, "number"]
AsDate = Annotated[Arg, "date"]
AsCategory = Annotated[Arg, "category"]
# A table, or a selection of the step's own columns.
AsTable = Annotated[Arg, "table"]
# A condition that counts as false where it is missing; in `Cases`, every other argument is one.
Test = Annotated[Arg, "test"]
Cases = Annotated[Arg, "cases"]
# The result's type depends on its value, so it must be written out.
Constant = Annotated[Arg, "constant"]
# Taken as a whole, and not lined up with the rows.
Whole = Annotated[Arg, "whole"]
# A `Lambda`, which is called with what the entry's `passes` says.
Callback = Annotated[Arg, "callback"]
# Computed for each column of the first argument, which `Current` stands for.
EachColumn = Annotated[Arg, "each_column"]

Result = ColumnType | Literal["same"] | ValueType | Callable[..., ColumnType | ValueType]
"""`same` is the type and unit of the first argument. A rule is given the `ValueType` of each
parameter that it names. The shape that it returns counts only where the kind does not fix one."""
Passes = Callable[..., list[ValueType]]
P = ParamSpec("P")


class Parameter(NamedTuple):
    name: str
    role: str
    """What its annotation says, as `text` for `AsText`. Empty for `Arg`."""
    default: Fixed | None
    many: bool


class Function(Generic[P]):
    """Calling it builds an `Apply`. Phrases and pandas forms are keyed by it."""

    def __init__(
        self,
        declaration: Callable[P, Apply],
        kind: Kind,
        family: Family,
        result: Result,
        passes: Passes | None,
        keeps_length: bool,
    ) -> None:
        self._declaration = declaration
        self.name = declaration.__name__.removesuffix("_")
        self.kind, self.family, self.result, self.passes = kind, family, result, passes
        self.keeps_length = keeps_length
        """Though not elementwise, it gives as many values as it is given, as `reverse` does."""

    def __call__(self, /, *arguments: P.args, **options: P.kwargs) -> Apply:
        given: Any = {name: _plain(option) for name, option in options.items()}
        return Apply(self.name, tuple(map(_expression, arguments)), given)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(
                each.name,
                getattr(each.annotation, "__metadata__", ("",))[0],
                None if each.default is each.empty else Fixed(each.default),
                each.kind is each.VAR_POSITIONAL,
            )
            for each in inspect.signature(self._declaration).parameters.values()
        )

    def match(self, apply: Apply) -> dict[str, Any]:
        """See `Apply.by_parameter`. A script's call may not fit, hence `Unreadable`."""
        waiting, options = list(apply.arguments), dict(apply.options)
        found: dict[str, Any] = {}
        for name, _, default, many in self.parameters:
            if many:
                found[name], waiting = tuple(waiting), []
            elif waiting:
                found[name] = waiting.pop(0)
            elif name in options:
                found[name] = _expression(options.pop(name))
            elif default is None:
                raise Unreadable(f"{self.name} needs its argument {name}")
            else:
                found[name] = default
        if waiting or options:
            raise Unreadable(f"{self.name} has no argument {next(iter(options), 'to spare')}")
        return found


def _expression(argument: Any) -> Expression:
    return argument if isinstance(argument, Expression) else Fixed(argument)


def _plain(option: object) -> object:
    """A constant option stands as its value, so that a `match` pattern can name it."""
    is_plain = isinstance(option, Fixed) and option.type is None and option.variable is None
    return option.value if isinstance(option, Fixed) and is_plain else option


FUNCTIONS: dict[str, Function[...]] = {}


class _Declare(NamedTuple):
    """A decorator that makes an entry of a function's signature."""

    kind: Kind
    usual_family: Family

    def __call__(
        self,
        result: Result,
        family: Family | None = None,
        passes: Passes | None = None,
        keeps_length: bool = False,
    ) -> Callable[[Callable[P, Apply]], Function[P]]:
        def declare(declaration: Callable[P, Apply]) -> Function[P]:
            entry = Function(
                declaration, self.kind, family or self.usual_family, result, passes, keeps_length
            )
            FUNCTIONS[entry.name], SIGNATURES[entry.name] = entry, entry.match
            return entry

        return declare


elementwise = _Declare("elementwise", "arithmetic")
window = _Declare("window", "window")
column = _Declare("column", "categories")
aggregate = _Declare("aggregate", "aggregate")
vector = _Declare("vector", "vector")
rows = _Declare("rows", "arithmetic")
constant = _Declare("constant", "arithmetic")
special = _Declare("special", "vector")
placeholder = _Declare("placeholder", "vector")("other")


def is_test(expression: Expression) -> bool:
    """Whether it is a function that always gives true or false."""
    result = FUNCTIONS[expression.function].result if isinstance(expression, Apply) else None
    return (result.type if isinstance(result, ValueType) else result) == "boolean"
