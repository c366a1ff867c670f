"""Computed columns in words, short however many there are."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from unwrangle.core.expression import Expression, Field, Term, rewrite
from unwrangle.inference.parts import UNSEEN, columns_in
from unwrangle.inference.wording import Wording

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


def with_column(expression: Expression, old: Field, new: Field) -> Expression:
    def swap(term: Term) -> Term | None:
        return new if term == old else None

    return rewrite(expression, swap)


def form_in_words(form: Expression, source: str, words: Wording) -> str:
    return words.phrase(form).replace(str(_SOURCE.name), source)


def definitions(outputs: Sequence[tuple[str, Expression]], words: Wording, width: int = 96) -> str:
    """`a = x + 1 and b = y × 2`, or the names alone where that would be long."""
    names = [name for name, _ in outputs]
    if all(value == UNSEEN for _, value in outputs):
        return words.names(names)
    if len(outputs) > 1 and (shared := shared_form([value for _, value in outputs], names)):
        form, sources = shared
        if sources == names:
            return form_in_words(form, f"each of {words.names(sources)}", words)
        each = form_in_words(form, f"each of {words.names(sources, 24)}", words)
        if len(outputs) > 2:
            return f"{words.names(names, 36)} = {each}"
    if len(outputs) == 1:
        return _definition(*outputs[0], words, width - 16)
    said = [_definition(*outputs[0], words, 60)]
    for name, value in outputs[1:]:
        part = _definition(name, value, words, 60)
        if sum(map(len, (*said, part))) > width + (24 if len(said) == len(outputs) - 1 else -8):
            break
        said.append(part)
    rest = names[len(said) :]
    return ", ".join(said) + (_ALSO + words.names(rest, 30) if rest else "")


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
    if value == UNSEEN:
        return words.name(name)
    text = words.phrase(value, width)
    # R names a column after its code, which would then be said twice.
    is_code = name.endswith(")") and all(column in name for column in columns_in(value))
    is_code = is_code and name.partition("(")[0].isidentifier() and name not in columns_in(value)
    return text if is_code or words.is_unnamed(name) else f"{words.name(name)} = {text}"
