"""Many examples as one script, so that R and Python start once for all of them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from corpus.tables import Filling, Row

PRELUDES = Path(__file__).parent / "preludes"
_PACKAGES = {
    "R packages": ["tidyverse.R", "packages.R"],
    "pandas packages": ["pandas.py.txt", "packages.py.txt"],
}
_R_TYPES = {"ID": "integer", "COUNT": "integer", "WHEN": "Date"} | dict.fromkeys(
    ("NUM", "GAP", "RATE", "Y1", "Y2", "Y3"), "numeric"
)


class Batch(NamedTuple):
    path: Path
    fillings: dict[int, Filling]
    """By the line of the labelled statement."""


def write_batch(fillings: Iterable[Filling], dialect: str, folder: Path) -> Batch:
    """Write the script, and the tables that it reads, into the folder."""
    in_python = dialect.startswith("pandas")
    preludes = _PACKAGES.get(dialect) or ["pandas.py.txt" if in_python else f"{dialect}.R"]
    lines = [
        line for name in preludes for line in (PRELUDES / name).read_text("utf-8").splitlines()
    ]
    by_line = {}
    for filling in fillings:
        lines += example_lines(filling, folder)
        by_line[len(lines)] = filling
    path = folder / ("examples.py" if in_python else "examples.R")
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return Batch(path, by_line)


def example_lines(filling: Filling, folder: Path) -> list[str]:
    """The example's code, after lines that read its tables from the files that this writes."""
    idiom, lines = filling.idiom, []
    for name, rows in filling.tables.items():
        if not re.search(rf"\b{name}\b", idiom.text):
            continue
        file = f"{filling.stem}_{name.lower()}.csv"
        _write(rows, filling, folder / file)
        if idiom.language == "r":
            types = ", ".join(f'"{_R_TYPES.get(column, "character")}"' for column in rows[0])
            lines.append(f'{name} <- given("{file}", c({types}))')
        else:
            lines.append(f'{name} = given("{file}", {["WHEN"] if "WHEN" in rows[0] else []})')
    for suffix in re.findall(r"FILE(\.(?:csv|tsv|xlsx|json))", idiom.text):
        _write(filling.tables["DF"], filling, folder / (filling.stem + suffix))
    return [filling.fill(line) for line in (*lines, *idiom.statements)]


def _write(rows: list[Row], filling: Filling, path: Path) -> None:
    names = [filling.words[column] for column in rows[0]]
    cells = [list(row.values()) for row in rows]
    if path.suffix in (".csv", ".tsv"):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, "excel" if path.suffix == ".csv" else "excel-tab").writerows(
                [names, *cells]
            )
        return
    import pandas as pd

    frame = pd.DataFrame(cells, columns=names)
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    else:
        frame.to_json(path, orient="records", date_format="iso")
