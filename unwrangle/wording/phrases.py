"""An expression in a few words, the same whichever language it was written in."""

from __future__ import annotations

import datetime
import math
from typing import Any

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import (
    Apply,
    Current,
    Expression,
    Field,
    Fixed,
    Given,
    Invoke,
    Items,
    Lambda,
    Named,
    Quoted,
    Selection,
    TableFunction,
    Variable,
    terms,
)
from unwrangle.wording.counts import all_listed
from unwrangle.wording.functions import PHRASES
from unwrangle.wording.functions.values import OPPOSITES
from unwrangle.wording.functions.words import CHOICE, NAME, POWER, PRODUCT, SUM, TEST, USUAL, Words

_MOST_ITEMS = 6


def phrase(expression: Expression, limit: int = 60, data: bool = True) -> str:
    """At most `limit` characters. Without `data`, a variable is named and its value not shown."""
    for brevity in range(3):
        text = _Phrasing(data, brevity).of(expression)[0]
        if len(text) <= limit:
            return text
    columns = [term.name for term in terms(expression) if isinstance(term, Field)]
    names = list(dict.fromkeys(name for name in columns if isinstance(name, str)))
    if names and isinstance(expression, Apply):
        listed = all_listed(names) if len(names) <= 3 else f"{len(names)} columns"
        is_test = fn.is_test(expression)
        summary = f"a test on {listed} holds" if is_test else f"a value computed from {listed}"
        if len(summary) <= limit:
            return summary
    return text[: max(limit - 1, 0)].rstrip() + "…"


def constant_phrase(value: object) -> str:
    match value:
        case None:
            return "missing"
        case bool():
            return "true" if value else "false"
        case float() if math.isnan(value):
            return "missing"
        case float() if math.isinf(value):
            return "infinity" if value > 0 else "-infinity"
        case float():
            return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.10g}"
        case str():
            shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in value)
            return f'"{shown}"'
        case datetime.datetime():
            return f'"{value.isoformat(" ").removesuffix(" 00:00:00")}"'
        case datetime.date():
            return f'"{value}"'
        case datetime.timedelta():
            seconds = value.total_seconds()
            units = {"day": 86_400, "hour": 3600, "minute": 60}
            unit = next((name for name, size in units.items() if seconds % size == 0), "second")
            count = seconds / units.get(unit, 1)
            return f"{constant_phrase(count)} {unit}{'' if count == 1 else 's'}"
    return str(value)


def _plainer(apply: Apply) -> Expression | None:
    """What says the same to a reader, and so gives twin scripts the same words."""
    match apply.function, apply.arguments:
        case ("coalesce", (test, Fixed(False))) | ("equal", (test, Fixed(True))) if fn.is_test(
            test
        ):
            return test
        case "equal", (test, Fixed(False)) if fn.is_test(test):
            return fn.not_(test)
        case "not", (Apply("not", (test,)),):
            return test
        case "not", (Apply() as test,) if (inner := _plainer(test)) is not None:
            return fn.not_(inner)
        case "recode", (x, Items(old, _, None), Items(new, _, None)) if len(old) == len(new):
            return fn.look_up(x, Items(new, old))
        case "look_up", (x, Items((new,), (Expression() as old,), None)):
            return fn.recode(x, old, new)
        case "if_else", (Apply("is_complete"), Apply("within_groups") as grouped, _):
            return grouped
        case "to_date" | "to_datetime" | "date_in_order", (Fixed(str()) as text, *_):
            return text
        case "cases", (test, value) if "default" in apply.options:
            return fn.if_else(test, value, apply.options["default"])
    return None


class _Phrasing:
    """With `brevity` 1, lists and cases are counted; with 2, long texts are cut too."""

    def __init__(self, data: bool, brevity: int) -> None:
        self.data, self.brevity = data, brevity

    def of(self, expression: Expression) -> tuple[str, int]:
        match expression:
            case Fixed(variable=str(name)) | Items(variable=str(name)) if not self.data:
                return name, NAME
            case Apply():
                plainer = _plainer(expression)
                return self._apply(expression) if plainer is None else self.of(plainer)
            case Lambda(_, body):
                return self.of(body)
            case Invoke(meaning=meaning) if not self.brevity and not isinstance(meaning, Quoted):
                return self.of(meaning)
        return self._whole(expression), NAME

    def _whole(self, expression: Expression) -> str:
        match expression:
            case Fixed(str(text)) if self.brevity > 1 and len(text) > 16:
                return constant_phrase(text[:15] + "…")
            case Fixed(value):
                return constant_phrase(value)
            case Field(name, of):
                column = name if isinstance(name, str) else self.of(name)[0].strip('"')
                owner = self.of(of)[0] if of else "."
                return column if owner in (".", "_") else f"{column} of {owner}"
            case Given(_, bool() | int() | float() | str() as value) if self.data:
                return constant_phrase(value)
            case Variable(name) | Given(name):
                return " ".join(name.split()).removeprefix(".") or name
            case Items(items, keys, variable):
                if len(items) > (2 if self.brevity else _MOST_ITEMS):
                    return variable or f"{len(items)} values"
                parts = [self.of(item)[0] for item in items]
                for place, key in enumerate(keys):
                    parts[place] = f"{self.of(key)[0]} → {parts[place]}" if key else parts[place]
                return ", ".join(parts) or "nothing"
            case Named(names):
                if len(names) > (2 if self.brevity else _MOST_ITEMS):
                    return f"{len(names)} columns"
                return all_listed([n if isinstance(n, str) else self.of(n)[0] for n in names])
            case Selection():
                return "the chosen columns"
            case Current(name):
                return "its name" if name else "each column"
            case Invoke(function, arguments):
                return f"{function}({', '.join(self.of(value)[0] for _, value in arguments)})"
            case Quoted(code) | TableFunction(code=code):
                return f"`{' '.join(code.split())}`"
        return "a value"

    def _apply(self, apply: Apply) -> tuple[str, int]:
        function, given = fn.FUNCTIONS[apply.function], apply.by_parameter()
        if function is fn.cases and (self.brevity or len(given["pairs"]) > 6):
            count = len(given["pairs"]) // 2 + (given["default"] != Fixed(None))
            return f"one of {count} cases", USUAL
        entry = PHRASES.get(function, (function.name, NAME))  # a placeholder has none
        if entry == "{x}":
            return self.of(given["x"])
        test = given["x"] if function is fn.not_ else None
        if isinstance(test, Apply) and fn.FUNCTIONS[test.function] in OPPOSITES:
            function, given = fn.FUNCTIONS[test.function], test.by_parameter()
            entry = OPPOSITES[function]
        form, precedence = entry if isinstance(entry, tuple) else (entry, USUAL)

        def words(expression: Expression, place: int) -> Words:
            text, own = self.of(expression)
            # `a - (b - c)` needs its parentheses, and `a and (b and c)` does not.
            is_ordered = place > 0 and precedence in (TEST, SUM, PRODUCT, POWER)
            loose = own < precedence or (own == precedence and is_ordered)
            is_cases = isinstance(expression, Apply) and expression.function == "cases"
            if precedence == CHOICE or (precedence == USUAL and is_cases):
                loose = False
            return Words(text, expression, loose)

        found: dict[str, Any] = {}
        for place, (name, _, _, many) in enumerate(function.parameters):
            part = given[name]
            found[name] = [words(item, 0) for item in part] if many else words(part, place)
        if isinstance(form, str):
            texts = {
                name: all_listed([str(item) for item in part]) if isinstance(part, list) else part
                for name, part in found.items()
            }
            return form.format(**texts), precedence
        return form(**found), precedence
