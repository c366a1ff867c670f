"""Pairs of an R script and its port, run as one pair of scripts so that R starts only once.

A file of pairs has, for each, a line `== name`, the R code, a line `--` and the Python code. Both
leave their result in `out`. For a naive port the first line goes on with `| cause | R | Python`,
where the last two are pieces of the first steps that differ, and `-` is none.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

R_OPENING = """\
suppressMessages({library(dplyr); library(tidyr); library(readr)})
suppressMessages({library(stringr); library(lubridate)})
options(readr.show_col_types = FALSE, dplyr.summarise.inform = FALSE)
sales <- read_csv("sales.csv")
shops <- read_csv("shops.csv")
"""
PYTHON_OPENING = """\
import numpy as np
import pandas as pd
sales = pd.read_csv("sales.csv", parse_dates=["day"])
shops = pd.read_csv("shops.csv")
"""
_AS_TEXT = 'write_csv(out, "{}.csv")', 'out.to_csv("{}.csv")'
_AS_OBJECTS = 'saveRDS(out, "{}.rds")', 'out.to_pickle("{}.pkl")'


class Pair(NamedTuple):
    name: str
    expected: list[str]
    r: str
    python: str


def read_pairs(path):
    pairs = []
    for block in re.split(r"(?m)^== ", Path(path).read_text("utf-8"))[1:]:
        title, code = block.split("\n", 1)
        name, *expected = title.split(" | ")
        pairs.append(Pair(name, expected, *code.split("\n--\n")))
    return pairs


def write_data(folder):
    random, rows = np.random.default_rng(7), 60
    sales = pd.DataFrame(
        {
            "id": range(1, rows + 1),
            "day": pd.Timestamp("2026-03-01") + pd.to_timedelta(random.integers(0, 70, rows), "D"),
            "shop": random.choice(["pier", "Mill", "abbey", "Quay", "fort"], rows),
            "region": random.choice(["south", "north", "east", None], rows, p=[0.4, 0.3, 0.2, 0.1]),
            "item": random.choice(["tea-a-1", "jam-b-2", "rye-c-3"], rows),
            "qty": pd.array(random.integers(1, 7, rows), "Int64"),
            "unit price": random.choice([0.15, 0.35, 0.45, 0.65, 2.5, 3.8, 7.25], rows),
        }
    )
    sales.loc[[0, 17, 33, 41], "qty"] = None
    sales.to_csv(folder / "sales.csv", index=False)
    (folder / "shops.csv").write_text(
        "shop,owner,floor\npier,Ada,40\nMill,Bo,55\nabbey,Cy,40\nQuay,,80\nyard,Di,25\n"
    )
    (folder / "codes.csv").write_text(
        "n,zip,plan,town\n1,01234,None,Ely\n2,20500,Gold, Rye\n"
        "3,00420,N/A,Hove \n4,70000,Basic,Looe\n"
    )


def compare_pairs(pairs, folder, **options):
    from unwrangle import compare

    write_data(folder)
    r = python = ""
    for pair in pairs:
        # A faithful port may name its columns otherwise, which a CSV file would show.
        r_save, python_save = _AS_TEXT if len(pair.expected) > 1 else _AS_OBJECTS
        r += f"{pair.r}\n{r_save.format(pair.name)}\n"
        python += f"{pair.python}\n{python_save.format(pair.name)}\n"
    (folder / "a.R").write_text(R_OPENING + r, "utf-8")
    (folder / "b.py").write_text(PYTHON_OPENING + python, "utf-8")
    comparison = compare(folder / "a.R", folder / "b.py", cwd=folder, **options)
    assert [script.error for script in comparison.scripts] == [None, None]
    assert comparison.notes == ()
    return comparison


def fault_in(comparison, pair):
    """How the comparison is not what the pair expects, or None."""
    result = next(each for each in comparison.results if each.name.startswith(f"{pair.name}."))
    file = result.name
    parting = next((each for each in comparison.partings if file in each.results), None)
    if parting is None:
        wanted = "differ" if len(pair.expected) > 1 else next(iter(pair.expected), "agree")
        return None if result.verdict == wanted != "differ" else f"{result}, and no parting"
    found = ["+".join(cause.kind for cause in parting.causes) or "-"]
    found += [step.code if step else "-" for step in parting.steps]
    is_right = len(pair.expected) == 3 and all(
        text == wanted if wanted == "-" or not place else wanted in text
        for place, (wanted, text) in enumerate(zip(pair.expected, found, strict=True))
    )
    return None if is_right else f"{found}: {parting.difference}"
