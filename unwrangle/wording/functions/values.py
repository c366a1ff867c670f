"""Phrases for operators, numbers, conditions and categories."""

from __future__ import annotations

from collections.abc import Callable

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Fixed, Items
from unwrangle.wording.functions.words import (
    AND,
    CHOICE,
    FALLBACK,
    NAME,
    OR,
    POWER,
    PRODUCT,
    SUM,
    TEST,
    Phrases,
    Words,
)


def _membership(negation: str) -> Callable[..., str]:
    def phrase(x: Words, values: Words) -> str:
        listed = values.expression
        is_one = isinstance(listed, Fixed) or (isinstance(listed, Items) and len(listed.items) == 1)
        return f"{x} is {negation}{'' if is_one else 'one of '}{values}"

    return phrase


def _enclosed(value: Words) -> str:
    return (
        f"({value.text})" if " if " in value.text and not value.text.startswith('"') else value.text
    )


def _by_label(values: Words, labels: Words, wanted: Words, aligned: Words) -> str:
    if aligned.value:
        return values.text
    return f"{values} {'at' if isinstance(wanted.expression, Fixed) else 'looked up by'} {wanted}"


def _rounded(x: Words, digits: Words, method: Words) -> str:
    if digits.value == 0:
        return f"{x} rounded"
    return f"{x} rounded to {digits} decimal{'' if digits.value == 1 else 's'}"


def _clipped(x: Words, low: Words, high: Words) -> str:
    if low.value is None:
        return f"the least of {x} and {high}"
    if high.value is None:
        return f"the greatest of {x} and {low}"
    return f"{x} kept within {low} and {high}"


def _cases_phrase(pairs: list[Words], default: Words) -> str:
    branches = zip(pairs[::2], pairs[1::2], strict=True)
    parts = [f"{_enclosed(value)} if {test.text}" for test, value in branches]
    return ", ".join(parts) + ("" if default.value is None else f", else {default.text}")


def _replaced_where(x: Words, test: Words, value: Words) -> str:
    return f"{value.text} if {test.text}, else {x.text}"


def _looked_up(x: Words, mapping: Words, default: Words, keep: Words) -> str:
    if not isinstance(mapping.expression, Items):
        return f"{x} looked up in {mapping}"
    if " → " in mapping.text:
        return f"{x} with {mapping}"
    return f"{x} with {len(mapping.expression.items)} values replaced"


def _binned(x: Words, equal_counts: Words, **_: Words) -> str:
    return f"{x} cut into bins{' of equal size' if equal_counts.value else ''}"


PHRASES: Phrases = {
    fn.add: ("{x} + {y}", SUM),
    fn.subtract: ("{x} - {y}", SUM),
    fn.multiply: ("{x} × {y}", PRODUCT),
    fn.divide: ("{x} / {y}", PRODUCT),
    fn.power: ("{x} ^ {y}", POWER),
    fn.floor_divide: ("{x} div {y}", PRODUCT),
    fn.modulo: ("{x} mod {y}", PRODUCT),
    fn.negate: "-{x}",
    fn.equal: ("{x} = {y}", TEST),
    fn.not_equal: ("{x} ≠ {y}", TEST),
    fn.less: ("{x} < {y}", TEST),
    fn.less_equal: ("{x} ≤ {y}", TEST),
    fn.greater: ("{x} > {y}", TEST),
    fn.greater_equal: ("{x} ≥ {y}", TEST),
    fn.between: ("{x} is between {low} and {high}", TEST),
    fn.and_: ("{x} and {y}", AND),
    fn.or_: ("{x} or {y}", OR),
    fn.xor: ("either {x} or {y} but not both", OR),
    fn.not_: ("not {x}", SUM),
    fn.is_in: (_membership(""), TEST),
    fn.is_missing: ("{x} is missing", TEST),
    fn.is_finite: ("{x} is finite", TEST),
    fn.is_infinite: ("{x} is infinite", TEST),
    fn.abs: "the absolute value of {x}",
    fn.sign: "the sign of {x}",
    fn.sqrt: "the square root of {x}",
    fn.exp: "exp of {x}",
    fn.expm1: "exp of {x}, less 1",
    fn.log1p: "log of (1 + {x})",
    fn.sin: "sin of {x}",
    fn.cos: "cos of {x}",
    fn.tan: "tan of {x}",
    fn.arcsin: "arcsin of {x}",
    fn.arccos: "arccos of {x}",
    fn.arctan: "arctan of {x}",
    fn.sinh: "sinh of {x}",
    fn.cosh: "cosh of {x}",
    fn.tanh: "tanh of {x}",
    fn.arctan2: "the angle of {y} and {x}",
    fn.log: lambda x, base: f"log{'' if base.value is None else base} of {x}",
    fn.factorial: "the factorial of {x}",
    fn.choose: "{n} choose {k}",
    fn.floor: "{x} rounded down",
    fn.ceiling: "{x} rounded up",
    fn.truncate: "{x} without its fraction",
    fn.round: _rounded,
    fn.significant: "{x} rounded to {digits} significant digits",
    fn.clip: _clipped,
    fn.least: "the least of {values}",
    fn.greatest: "the greatest of {values}",
    fn.to_number: "{x} as a number",
    fn.to_integer: "{x} as a whole number",
    fn.to_boolean: "{x} as true or false",
    fn.to_text: "{x} as text",
    fn.parse_number: "the number in {x}",
    fn.parse_integer: "{x} as a whole number",
    fn.parse_boolean: "{x} as true or false",
    fn.interval_number: "the interval of {x} among {breaks}",
    fn.pi: ("π", NAME),
    fn.normal_share: "the normal probability below {x}",
    fn.normal_quantile: "the normal quantile at {x}",
    fn.beta_share: "the beta({a}, {b}) probability below {x}",
    fn.beta_quantile: "the beta({a}, {b}) quantile at {x}",
    fn.t_share: "the t probability below {x}",
    fn.t_quantile: "the t quantile at {x}",
    fn.draw: "random numbers",
    fn.draw_some: "random numbers",
    fn.sample: "a random choice among {x}",
    fn.convert_type: "{x} in the type that its values have",
    fn.as_object: "{x}",
    fn.object_text: "{x}",
    fn.to_object: "{x} as plain objects",
    fn.single_precision: "{x}",
    fn.if_else: (
        lambda test, yes, no, **_: f"{_enclosed(yes)} if {test.text}, else {no.text}",
        CHOICE,
    ),
    fn.branch: ("{yes} if {test}, else {no}", CHOICE),
    fn.cases: (_cases_phrase, CHOICE),
    fn.recode: "{x} with {old} replaced by {new}",
    fn.look_up: _looked_up,
    fn.coalesce: (
        lambda values, **_: (
            f"{values[0]}, or {' or '.join(map(str, values[1:]))} where it is missing"
        ),
        FALLBACK,
    ),
    fn.missing_if: "{x} with {values} made missing",
    fn.replace_where: (_replaced_where, CHOICE),
    fn.place_in: "the place of {x} in {values}",
    fn.by_label: _by_label,
    fn.but_missing: "{x}",
    fn.fill_cells: ("{x}, or {value} where it is missing", CHOICE),
    fn.replace_cells: (_replaced_where, CHOICE),
    fn.to_category: "{x} as a category",
    fn.as_category: "{x} as a category",
    fn.as_ordered: "{x} as a category",
    fn.category_as_seen: "{x} as a category",
    fn.cut: "{x} cut into bins",
    fn.levels: "the levels of {x}",
    fn.drop_levels: "{x} without unused levels",
    fn.levels_as_seen: "{x} with levels in order of appearance",
    fn.levels_by_count: "{x} with the commonest level first",
    fn.levels_by_number: "{x} with levels in numeric order",
    fn.reorder_levels: "{x} with levels ordered by {key}",
    fn.reverse_levels: "{x} with its levels reversed",
    fn.move_levels: "{x} with {levels} moved",
    fn.without_levels: "{x} with {levels} made missing",
    fn.add_levels: "{x} with the levels {levels} added",
    fn.recode_levels: "{x} with its levels renamed",
    fn.rename_levels: "{x} with its levels renamed",
    fn.keep_levels: "{x} with some levels merged into {other}",
    fn.lump_levels: "{x} with rare levels merged into {other}",
    fn.missing_as_level: "{x}, or {level} where it is missing",
    fn.cross_levels: "the combination of {parts}",
    fn.category_codes: "the number of the level of {x}",
    fn.bins: _binned,
}

OPPOSITES: Phrases = {
    fn.is_missing: ("{x} is not missing", TEST),
    fn.is_in: (_membership("not "), TEST),
    fn.between: ("{x} is not between {low} and {high}", TEST),
    fn.contains: ("{x} does not contain {pattern}", TEST),
    fn.starts_with: ("{x} does not start with {text}", TEST),
    fn.ends_with: ("{x} does not end with {text}", TEST),
    fn.is_complete: ("any of {columns} is missing", TEST),
    fn.is_duplicate: ("{x} is not a duplicate", TEST),
    fn.is_repeated_row: ("the row is not a duplicate in {columns}", TEST),
}
"""The phrase for the opposite of a test, where that reads better than `not`."""
