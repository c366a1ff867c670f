"""Read the labelled tables, and split them without dividing a page or a package."""

import gzip
import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from unwrangle.inference.context.meanings.features import ColumnFeatures, describe

TYPES = Path(__file__).with_name("types.txt").read_text(encoding="utf-8").split()
FOLDS = 4


class Table(NamedTuple):
    source: str
    fold: int
    columns: list[ColumnFeatures]
    labels: list[str | None]
    headers: list[str]


def read_tables(folder: Path, source: str, part: str) -> list[Table]:
    with gzip.open(folder / f"{source}-{part}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [
            Table(
                source,
                crc32(str(table["group"]).encode()) % FOLDS,
                [describe(column["values"]) for column in table["columns"]],
                [column["label"] for column in table["columns"]],
                [(column["header"] or "").lower() for column in table["columns"]],
            )
            for table in map(json.loads, lines)
        ]


def target_states(tables: list[Table], common_headers: int) -> list[list[int]]:
    """The state that the model should give each column.

    Three columns in four have none of the types. Those under a common header ("date", "score")
    get a state of their own, so that they tell the CRF something about their neighbours, and
    the others share the last state. As with the types, the header is a target, never an input.
    """
    untyped = Counter(
        header
        for table in tables
        for header, label in zip(table.headers, table.labels, strict=True)
        if label is None and header not in TYPES
    )
    names = TYPES + [header for header, _ in untyped.most_common(common_headers)]
    states = {name: state for state, name in enumerate(names)}
    return [
        [
            states.get(label or header, len(names))
            for header, label in zip(table.headers, table.labels, strict=True)
        ]
        for table in tables
    ]
