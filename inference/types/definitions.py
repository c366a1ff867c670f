"""Computed columns in words, short however many there are."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Field
from unwrangle.plan.inspection import UNSEEN, calls, columns_in, family, is_captured, with_column
from unwrangle.wording.words import Wording

MOST_LINES = 6
_ALSO = ", and also "
_SOURCE = Field("\N{OBJECT REPLACEMENT CHARACTER}" * 6)


def shared_form(
    values: Sequence[Expression], names: Sequence[str] = ()
) -> tuple[Expression, list[str]] | None:
    """The one expression that several values are, each of its own column, and those columns."""
    form, sources = None, []
    for place, value in enumerate(values):
        columns = columns_in(value)
        if names and names[place] in columns:
            columns = [names[place]]
        if len(columns) != 1:
            return None
        own = with_column(value, Field(columns[0]), _SOURCE)
        if form is not None and own != form:
            return None
        form = own
        sources.append(columns[0])
    return (form, sources) if form is not None and len(set(sources)) > 1 else None


def form_in_words(form: Expression, source: str, words: Wording) -> str:
    return words.phrase(form).replace(str(_SOURCE.name), source)


def _of_each(form: Expression, sources: str, words: Wording) -> str:
    text, mark = words.phrase(form), str(_SOURCE.name)
    if text.endswith(f" of {mark}") and text.count(mark) == 1:
        return text.replace(mark, f"each of {sources}")
    return f"{text.replace(mark, 'values')}, for each of {sources}"


def as_value(value: Expression, text: str) -> str:
    """A phrase where a thing must stand, and not a statement."""
    if is_captured(value):
        return f"the values of {text}"
    is_test = family(value) in ("comparison", "logic", "membership", "tests_missing", "tests_text")
    return f"whether {text}" if is_test and not calls(value, fn.place_in) else text


def definitions(outputs: Sequence[tuple[str, Expression]], words: Wording, width: int = 96) -> str:
    """`a = x + 1, b = y × 2`, with just the names of those for which there is no room."""
    known = [(name, value) for name, value in outputs if value != UNSEEN]
    names = [name for name, _ in outputs]
    if not known:
        return words.names(names)
    if len(outputs) == 1:
        return _definition(*outputs[0], words, width - 16)
    if shared := shared_form([value for _, value in outputs], names):
        form, sources = shared
        if sources == names:
            return _of_each(form, words.names(sources), words)
        if len(outputs) > 2:
            return f"{words.names(names, 36)} = {_of_each(form, words.names(sources, 24), words)}"
    said = {known[0][0]: _definition(*known[0], words, 60)}
    for name, value in known[1:]:
        part = _definition(name, value, words, 60)
        room = width + (24 if len(said) == len(outputs) - 1 else 0)
        if sum(map(len, (*said.values(), part))) > room:
            break
        said[name] = part
    rest = [name for name in names if name not in said]
    return ", ".join(said.values()) + (_ALSO + words.names(rest, 30) if rest else "")


def as_parameters(
    outputs: Iterable[tuple[str, Expression]], words: Wording
) -> list[dict[str, Any]]:
    return [
        {
            "name": words.key(name),
            "value": None if value == UNSEEN else words.parameter(value),
            "from": words.keys(columns_in(value)),
        }
        for name, value in outputs
    ]


def left_unsaid(
    outputs: Sequence[tuple[str, Expression]], sentence: str, words: Wording
) -> tuple[str, ...]:
    """A line for each of the first few columns that the sentence only had room to name."""
    said, also, _ = sentence.partition(_ALSO)
    lines = (
        _definition(name, value, words, 96)
        for name, value in outputs
        if also and value != UNSEEN and f"{words.name(name)} = " not in said
    )
    return tuple(line for line in islice(lines, MOST_LINES) if line not in said)


def _definition(name: str, value: Expression, words: Wording, width: int) -> str:
    text = words.phrase(value, width)
    if is_captured(value) or words.is_unnamed(name):
        text = as_value(value, text)
    # R names a column after its code, which would then be said twice.
    is_code = name.endswith(")") and all(column in name for column in columns_in(value))
    is_code = is_code and name.partition("(")[0].isidentifier() and name not in columns_in(value)
    return text if is_code or words.is_unnamed(name) else f"{words.name(name)} = {text}"
