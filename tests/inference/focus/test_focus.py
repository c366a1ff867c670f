"""One result, and only the steps that it depends on."""

import json

import pytest

from support.running import explain_code
from unwrangle import Refusal

PYTHON = """
    import pandas as pd
    picks = pd.DataFrame(dict(tree=list("aabbcd"), kg=[4, None, 9, 1, 7, 8], by=list("uvwxyz")))
    trees = pd.DataFrame({"tree": list("abc"), "field": ["top", "top", "low"]})
    crew = pd.DataFrame({"by": list("uvwxyz"), "age": range(6)})
    least = trees["field"].nunique()
    picks["by"] = picks["by"].str.lower()
    picks = picks.merge(crew, how="left")
    picks = picks[~(picks.kg < least)]
    picks = picks.rename(columns={"kg": "weight"})
    picks = picks.merge(trees)
    picks = picks.sort_values("age", ascending=False)
    aside = picks.head(2)
    totals = picks.groupby("field").agg(total=("weight", "sum"), oldest=("by", "first"))
    grand = totals["total"].sum()
    print(grand)
"""
R = """
    suppressMessages(library(dplyr))
    picks <- tibble(tree = c("a", "a", "b", "d"), kg = c(4, NA, 9, 8), by = c("u", "v", "w", "x"))
    totals <- picks |>
      mutate(by = toupper(by)) |>
      filter(tree != "d") |>
      mutate(grams = kg * 1000) |>
      summarise(grams = sum(grams, na.rm = TRUE), pickers = n_distinct(by))
"""


def lines(explanation):
    return sorted({step.place.line for step in explanation.steps})


def test_a_column_depends_on_its_sources_and_on_what_decides_its_rows():
    told = explain_code(PYTHON, ".py", column="total")
    assert lines(told) == [2, 3, 8, 9, 10, 13]
    assert [told.statements[s.statement].place.line for s in told.steps] == [
        s.place.line for s in told.steps
    ]
    assert told.notes[-1] == (
        "Left out on the way: 1 row at line 8; 1 row at line 10; "
        "1 missing value of weight at line 13"
    )
    losses = [s.parameters["left_out"]["first_rows"] for s in told.steps[2:5:2]]
    assert losses == [[4], [5]]


def test_a_sort_counts_only_for_what_depends_on_the_order():
    assert lines(explain_code(PYTHON, ".py", column="oldest")) == [2, 3, 4, 6, 7, 8, 10, 11, 13]


def test_a_line_that_is_no_step_leads_back_through_its_variables():
    assert lines(explain_code(PYTHON, ".py", line=15)) == [2, 3, 8, 9, 10, 13]


def test_a_line_in_a_pipe_is_that_stage_and_its_result_is_shown():
    told = explain_code(R, ".R", line=6, column="grams", as_pandas=True)
    assert "1000" in told.steps[-1].pandas
    assert lines(told) == [2, 5, 6]
    assert told.tables[told.steps[-1].outputs[0]].values[0] == ("a", "4", "U", "4000")


def test_a_notebook_needs_a_cell():
    cells = ["import pandas as pd\na = pd.DataFrame({'x': [1, 2]})", "b = a.head(1)\nc = a.tail(1)"]
    notebook = {
        "cells": [
            {"cell_type": "code", "source": code, "metadata": {}, "outputs": []} for code in cells
        ],
        "metadata": {"language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    with pytest.raises(Refusal, match="--cell"):
        explain_code(json.dumps(notebook), ".ipynb", line=2)
    told = explain_code(json.dumps(notebook), ".ipynb", cell=2, line=2)
    assert [(step.place.cell, step.place.line) for step in told.steps] == [(1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"line": 99}, "no code at line 99"),
        ({"cell": 1}, "not a notebook"),
        ({"line": 1}, "makes and reads no table"),
        ({"column": "totl"}, "Did you mean total"),
    ],
)
def test_a_result_that_is_not_there_is_refused(asked, message):
    with pytest.raises(Refusal, match=message):
        explain_code(PYTHON, ".py", **asked)
