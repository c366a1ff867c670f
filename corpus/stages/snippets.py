"""Read Code4ML's cells and our own statements."""

import gzip
import json
import re
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).with_name("examples")
FOLDS = 4


class Snippet(NamedTuple):
    code: str
    stage: str
    label: str
    weight: float
    fold: int


def read_cells(folder: Path, part: str) -> list[Snippet]:
    """A cell weighs as much as its assessor was sure. Folds keep a notebook's rows together."""
    with gzip.open(folder / f"{part}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [
            Snippet(row["code"], row["stage"], row["label"], row["marks"] / 5, row["block"] % FOLDS)
            for row in map(json.loads, lines)
        ]


def read_statements(folder: Path, name: str) -> list[Snippet]:
    classes = json.loads((folder / "classes.json").read_text(encoding="utf-8"))
    stages = {entry["label"]: entry["stage"] for entry in classes}
    return [
        Snippet(code, stages[label], label, 1.0, number % FOLDS)
        for number, (label, code) in enumerate(labelled_statements(name))
    ]


def labelled_statements(name: str) -> list[tuple[str, str]]:
    """Each statement of a file in `examples`, after the label of the heading above it."""
    _, *sections = (EXAMPLES / name).read_text(encoding="utf-8").split("\n## ")
    return [
        (label, code)
        for label, body in (section.strip().split("\n", 1) for section in sections)
        for code in re.split(r"\n(?![\s})])", body)
    ]
