"""The three inputs of the model, as words: characteristics, name and arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from unwrangle.core.event import Scalar, Value
from unwrangle.core.syntax import Node
from unwrangle.core.table import Table
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.ranking.observations import observe
from unwrangle.inference.ranking.outline import Outline, Tree

SAMPLE_ROWS = 100
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Features(NamedTuple):
    """Each is empty where there are no tables, or no code."""

    observed: Sequence[str] = ()
    """What holds of the tables, or for code that has not run, of the operation that it asks for."""
    name: Sequence[str] = ()
    arguments: Sequence[str] = ()


def step_features(
    inputs: Sequence[Table],
    outputs: Sequence[Table],
    node: Node | None,
    values: Mapping[str, Value],
) -> Features:
    if node is None:
        return Features(table_features(inputs, outputs, ()))
    outline = step_outline(inputs, outputs, node, values)
    observed = table_features(inputs, outputs, outline.constants)
    return code_features(outline.root)._replace(observed=observed)


def step_outline(
    inputs: Sequence[Table], outputs: Sequence[Table], node: Node, values: Mapping[str, Value]
) -> Outline:
    tables = (*inputs[:3], *outputs[:1])
    return Outline(node, values, set().union(*(table.names for table in tables)))


def table_features(
    inputs: Sequence[Table],
    outputs: Sequence[Table],
    constants: Sequence[Scalar],
    rows: int = SAMPLE_ROWS,
) -> list[str]:
    sample = Characteristics(inputs, outputs, constants, limit=rows)
    return sample.holding() + observe(sample.tables)


def code_features(root: Tree) -> Features:
    """The name is that of the call that is made last. An index or an operator stands for one."""
    main = root.parts[-1] if root.label == "assign" else root
    named = main.parts[0] if main.label == "call" else main
    name = [*([root.label] if main is not root else []), *_split(named.label)]
    arguments = [word for part in root.walk() if part is not named for word in _words(part)]
    return Features((), name, list(dict.fromkeys(arguments)))


def _split(name: str) -> list[str]:
    """A name and the words in it: `dropNA`, `drop` and `na`."""
    words = [word.lower() for word in _WORDS.findall(name)]
    return [name, *words] if len(words) > 1 else [name]


def _words(part: Tree) -> Iterator[str]:
    yield from _split(part.label)
    if part.option and part.option != part.label:
        yield part.option
    if part.label == "keyword":
        key, value = part.parts
        yield f"{key.label}={value.option or value.label}"
