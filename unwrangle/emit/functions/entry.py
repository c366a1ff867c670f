"""The shape of an entry of the vocabulary, and what its pandas form and phrase are given."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import DTYPES, Code, Context, NeedsEachGroup, literal
from unwrangle.plan.expression import Apply, Expression, Fixed, Given, Lambda, Variable, terms
from unwrangle.plan.scope import Unreadable

Kind = Literal[
    "elementwise", "window", "column", "aggregate", "vector", "rows", "constant", "special"
]
"""A `window` gives a value for each row from its group's rows, and an `aggregate` one value for
them all. A `column` function is a window without a form for all groups at once.
A `vector` function gives any number of values. `rows` works across some columns of each
row. A `special` form is given its arguments as expressions, and decides its own shape."""

Family = Literal[
    "arithmetic", "comparison", "logic", "membership", "tests_missing", "condition",
    "substitutes", "fills_missing", "cast", "rounding", "text", "tests_text", "cuts_text",
    "joins_text", "parses_dates", "dates", "categories", "window", "aggregate", "vector",
    "random",
]  # fmt: skip


class Function(NamedTuple):
    signature: str
    """As in Python: `x:text, width, side='left'`, or `*parts, separator=''`.

    `Apply` gives each by position or as an option. `:text`, `:number`, `:date` or `:category`
    converts the argument first, and `:whole` marks one that is not matched up with the rows.
    """
    pandas: str | Callable[..., str | Code]
    """A template, or a function of a `Call` and the arguments, each as `Code`; those with a default
    come by keyword. The first is a Series, unless the entry takes scalars. In a template, `{over}`
    is the first argument, grouped if the step is."""
    type: ColumnType | Literal["same", "common"]
    phrase: str | Callable[..., str]
    """A template, or a function of the arguments, each as `Words`."""
    family: Family
    kind: Kind = "elementwise"
    scalar: str | bool = False
    """The template for scalar arguments, or True if the pandas form takes them too."""
    plain: str = ""
    """The template for a scalar first argument that is never missing, if Python has its own."""
    nullable: bool = True
    """False if the pandas form may give one of numpy's types."""
    binding: int = 7
    """How tightly the phrase holds together: 1 for `or`, 4 for a comparison, 9 for a name."""


class Parameter(NamedTuple):
    name: str
    wants: str
    default: Expression | None
    many: bool


@cache
def parameters(signature: str) -> tuple[Parameter, ...]:
    found = []
    for part in filter(None, signature.split(", ")):
        head, _, default = part.partition("=")
        name, _, wants = head.partition(":")
        value = Fixed(ast.literal_eval(default)) if default else None
        found.append(Parameter(name.lstrip("*"), wants, value, name.startswith("*")))
    return tuple(found)


def arguments_of(apply: Apply, function: Function) -> dict[str, Any]:
    """The expression for each parameter, in their order; a tuple of them for `*parts`."""
    waiting, options = list(apply.arguments), dict(apply.options)
    found: dict[str, Any] = {}
    for name, _, default, many in parameters(function.signature):
        if many:
            found[name], waiting = tuple(waiting), []
        elif waiting:
            found[name] = waiting.pop(0)
        elif name in options:
            option = options.pop(name)
            found[name] = option if isinstance(option, Expression) else Fixed(option)
        elif default is None:
            raise Unreadable(f"{apply.function} needs its argument {name}")
        else:
            found[name] = default
    if waiting or options:
        raise Unreadable(f"{apply.function} has no argument {next(iter(options), 'to spare')}")
    return found


class Words(NamedTuple):
    """The phrase for an argument. In an f-string it has parentheses if it needs them."""

    text: str
    expression: Expression
    enclose: bool = False

    def __str__(self) -> str:
        return f"({self.text})" if self.enclose else self.text

    @property
    def unquoted(self) -> str:
        return self.text.strip('"')

    @property
    def value(self) -> Any:
        """The constant, for a phrase that depends on an option. Never show it: use `text`."""
        return self.expression.value if isinstance(self.expression, Fixed) else self.expression


class Call(NamedTuple):
    context: Context
    emit: Callable[[Expression, Context], Code]
    as_test: bool = False
    """Only whether the result is true matters, so a missing one may be false."""

    @property
    def is_grouped(self) -> bool:
        return bool(self.context.keys)

    def owns(self, code: Code) -> bool:
        """Whether it has the rows of the step's own table."""
        return code.shape == "column" and code.frame == self.context.frame

    def function(self, function: Expression, *like: Code) -> Code:
        """A Python lambda, with its body's type and shape, for arguments that are like these."""
        assert isinstance(function, Lambda)
        cells = {
            parameter: replace(code, text=unused_name(parameter.strip("."), function.body))
            for parameter, code in zip(function.parameters, like, strict=True)
        }
        inner = replace(self.context, parameters={**self.context.parameters, **cells})
        body = self.emit(function.body, inner)
        names = ", ".join(cell.text for cell in cells.values())
        return Code(f"lambda {names}: {body.text}", body.type, body.shape, unit=body.unit)

    def refuse_groups(self, *codes: Code) -> None:
        """For a form that would mix up the groups' rows, if it is given any of them."""
        is_parted = self.is_grouped or self.context.rowwise
        if is_parted and any(self.owns(code) or code.shape == "groups" for code in codes):
            raise NeedsEachGroup

    def groups(self) -> str:
        """The step's table, grouped."""
        context = self.context
        if context.groupby:
            return context.groupby
        keys = context.keys
        names = keys if isinstance(keys, str) else repr(keys[0] if len(keys) == 1 else list(keys))
        return f"{context.frame}.groupby({names}{self._missing_keys()})"

    def keys(self) -> str:
        """A list of the columns to group by."""
        keys, frame = self.context.keys, self.context.frame
        if isinstance(keys, str):
            return f"[{frame}[key] for key in {keys}]"
        return "[" + ", ".join(f"{frame}[{key!r}]" for key in keys) + "]"

    def by(self) -> str:
        """The last argument of a helper that works group by group."""
        return f", by={self.keys()}" if self.is_grouped and not self.context.groupby else ""

    def over(self, x: Code) -> str:
        """The column, grouped if the step is."""
        if not self.is_grouped:
            return str(x)
        if x.name and self.owns(x):
            return f"{self.groups()}[{x.name}]"
        if self.context.groupby:
            raise NeedsEachGroup
        return f"{x}.groupby({self.keys()}{self._missing_keys()})"

    def _missing_keys(self) -> str:
        return "" if self.context.drop_missing_keys else ", dropna=False"


def keywords(**options: tuple[Code, Any]) -> str:
    """`, name=code` for each option that is not at its default, which is given beside it."""
    return "".join(
        f", {name}={'None' if code.value is None else code}"
        for name, (code, default) in options.items()
        if code.value != default
    )


def helper(name: str, signature: str, *, by: bool = False) -> Callable[..., str]:
    """The pandas form that calls a runtime helper with the same signature."""

    def write(call: Call, /, *codes: Code, **named: Code) -> str:
        options = {
            parameter.name: (named[parameter.name], parameter.default.value)
            for parameter in parameters(signature)
            if isinstance(parameter.default, Fixed)
        }
        if "collation" in options and all(code.type not in ("text", "other") for code in codes):
            del options["collation"]
        leading = ", ".join(
            call.over(code) if call.context.groupby and call.owns(code) else str(code)
            for code in codes
        )
        return f"{name}({leading}{keywords(**options)}{call.by() if by else ''})"

    return write


def by_helper(name: str, signature: str, *rest: Any, **more: Any) -> Function:
    """An entry whose pandas form is the runtime helper of this name."""
    by = more.get("kind") in ("window", "aggregate")
    return Function(signature, helper(name, signature, by=by), *rest, **more)


def nullable(code: Code) -> Code:
    """The Series in a type that can hold `pd.NA`."""
    if (code.nullable and not code.arrow) or not code.is_series:
        return code
    dtype = DTYPES.get(code.type)
    text = f"{code}.astype({dtype!r})" if dtype else f"vector({code})"
    return replace(code, text=text, nullable=True, arrow=False, name=None)


def as_series(code: Code) -> Code:
    """A scalar, list or dict as a vector."""
    if code.is_series or code.shape == "table":
        return code
    may_be_bare = (
        code.shape == "scalar" and code.nullable and code.type not in ("category", "datetime")
    )
    typed = may_be_bare or code.value == [] or code.type == "number"
    dtype = f", {DTYPES[code.type]!r}" if typed and code.type in DTYPES else ""
    return Code(f"vector({code}{dtype})", code.type, "vector")


def as_type(code: Code, wanted: str) -> Code:
    """The argument as text, a number, a date or a category, converted as R would."""
    text: str
    type: ColumnType
    if code.value is None or code.shape == "table":
        return code
    if wanted == "text" and code.type == "duration":
        return as_type(as_type(code, "number"), "text")
    if wanted == "text" and code.shape == "scalar" and _is_small_whole(code.value):
        return literal(str(int(code.value)))
    if wanted == "text" and code.type != "text":
        simple = code.is_series and code.type in ("category", "integer")
        text, type = f"{code}.astype('string')" if simple else f"as_text({code})", "text"
    elif wanted == "number" and code.type == "boolean":
        test = code.text.removesuffix(".astype('boolean')")
        text = f"({test}).astype('Int64')" if code.is_series else f"{code} * 1"
        text, type = f"vector({code}, 'Int64')" if code.shape == "list" else text, "integer"
    elif wanted == "number" and code.type == "duration":
        text, type = f"duration_in({code}, {code.unit or 'days'!r})", "number"
    elif wanted == "date" and code.type in ("text", "category"):
        text, type = f"to_datetime({code})", "datetime"
    elif wanted == "category" and code.type != "category":
        text, type = f"{'as_factor' if code.type == 'other' else 'factor'}({code})", "category"
    else:
        return code
    shape = "vector" if code.shape in ("list", "dict") else code.shape
    return Code(text, type, shape, frame=code.frame)


def unused_name(name: str, body: Expression) -> str:
    """A name for a lambda's parameter that hides none of the variables in its body."""
    used = {term.name for term in terms(body) if isinstance(term, Variable | Given)}
    while name in used:
        name += "_"
    return name


def is_test(expression: Expression) -> bool:
    """Whether it is a function that gives true or false."""
    # The table is made of the entries that this module defines the shape of.
    from unwrangle.emit.functions import FUNCTIONS

    function = FUNCTIONS.get(expression.function) if isinstance(expression, Apply) else None
    return function is not None and function.type == "boolean"


def _is_small_whole(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e5 and value == int(value)


def applied(function: str, *arguments: Expression, **options: Any) -> Apply:
    return Apply(function, arguments, options)
