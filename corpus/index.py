"""The index of idioms that `unwrangle similar` searches."""

from __future__ import annotations

import datetime
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from corpus.examples import Example
from corpus.idioms import Idiom
from corpus.tables import OWN_WORDS, TINY
from corpus.words import quantised
from unwrangle.api.languages import read_unrun
from unwrangle.core.table import Table
from unwrangle.inference.ranking.features import step_features
from unwrangle.inference.ranking.model import Arrays, Model
from unwrangle.inference.ranking.similar import called_names
from unwrangle.inference.ranking.sketch import Sketch

_ROWS, _TABLES = 8, 3


def index_arrays(examples: Sequence[Example], model: Model) -> Arrays:
    """One entry for each idiom, from its tiny variant. Those for an old pandas are left out."""
    entries, points = [], []
    earlier: Counter[tuple[str, str]] = Counter()
    for example in examples:
        idiom, ran = example.idiom, example.ran
        if example.variant != TINY or idiom.dialect == "pandas 1.5":
            continue
        points.append(
            model.embed(step_features(ran.inputs, ran.outputs, ran.site.node, ran.values))
        )
        sketch = Sketch(ran.site, read_unrun(ran.site, lambda word: word not in OWN_WORDS))
        plainness = _plainness(idiom, earlier[idiom.type, idiom.dialect])
        earlier[idiom.type, idiom.dialect] += 1
        found_by = {"functions": called_names(sketch.root), "words": sketch.words()}
        entries.append(_entry(example) | found_by | {"plainness": plainness})
    return {
        "entries": np.frombuffer(json.dumps(entries, separators=(",", ":")).encode(), np.uint8),
        "points": quantised(np.array(points))["table"],
    }


def _plainness(idiom: Idiom, place: int) -> float:
    """Up to 1. A section begins with its commonest idioms, and most R is tidyverse."""
    roundabout = len(idiom.statements) > 1 or "::" in idiom.text
    return round(0.85**place - roundabout - (idiom.dialect in ("base", "data.table")) / 2, 2)


def _entry(example: Example) -> dict[str, Any]:
    idiom, ran = example.idiom, example.ran
    names = {id(value): name for name, value in ran.values.items() if name.isidentifier()}
    code = "\n".join(idiom.statements).replace("FILE", "DF")
    return {
        "code": example.filling.fill(code),
        "language": idiom.language,
        "dialect": idiom.dialect,
        "type": idiom.type,
        "before": [_preview(table, names.get(id(table), "")) for table in ran.inputs[:_TABLES]],
        "after": [_preview(table, ran.site.target or "") for table in ran.outputs[:_TABLES]],
    }


def _preview(table: Table, name: str) -> list[Any]:
    columns = [map(_text, column.values[:_ROWS].to_pylist()) for column in table.columns]
    return [name.strip("_"), table.names, list(zip(*columns, strict=True)), table.rows]


def _text(cell: object) -> str | None:
    if isinstance(cell, datetime.datetime):
        return f"{cell:%Y-%m-%d}"
    return None if cell is None else f"{cell:.5g}" if isinstance(cell, float) else str(cell)
