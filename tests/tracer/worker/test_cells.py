"""Notebooks and Python chunks run as Jupyter runs them."""

import json

import pytest

from support.tracing import PYTHONS, traced


def write_notebook(folder, *codes, tags=None):
    cells = [{"cell_type": "markdown", "source": "# Title"}]
    for code in codes:
        metadata = {"tags": (tags or {}).get(code, [])}
        cells.append({"cell_type": "code", "source": code, "metadata": metadata})
    path = folder / "my notes.ipynb"
    path.write_text(json.dumps({"cells": cells, "nbformat": 4}))
    return path


@pytest.mark.parametrize("python", PYTHONS)
def test_magics_shell_lines_and_last_expressions(tmp_path, python):
    (tmp_path / "data").mkdir()
    path = write_notebook(
        tmp_path,
        "%matplotlib inline\n%load_ext autoreload\nimport pandas as pd\n%cd data\npd?",
        "%%writefile tides.csv\nport,height\nLeith,5\nOban,4",
        "name = 'tides'\nfor n in [1]:\n    !head -n $n {name}.csv\nfound = !ls\nfound",
        "%%time\ndf = pd.read_csv(found[0])\nlen(df);",
        "%%capture held\nprint('quiet')",
        "  %time top = df.head(1)\n  if 1:\n    display(held.stdout)\n  % env TIDE=high",
        "%%bash\necho $TIDE",
        "import asyncio\nawait asyncio.sleep(0, 'awaited')",
        "1 / 0",
        "skipped",
        "_\n\ntop.depth",
        "print('not reached')",
        tags={"1 / 0": ["raises-exception"], "skipped": ["skip-execution"]},
    )
    run = traced(path, cwd=None, python=python)
    assert run.stdout == "port,height\n['tides.csv']\n'quiet\\n'\nhigh\n'awaited'\n", run.stderr
    assert [(s.site.span.place.cell, s.site.span.place.line) for s in run.steps] == [(5, 2), (7, 1)]
    assert "ZeroDivisionError" in run.stderr
    assert (run.end.failure.place.cell, run.end.failure.place.line) == (12, 3)


def test_other_magics_go_to_ipython(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    run = traced(write_notebook(tmp_path, "tide = 1\nnames = %who_ls int\nnames", "%no_such_magic"))
    assert run.stdout == "['tide']\n", run.stderr
    assert "no_such_magic" in run.end.failure.message


def test_python_chunks_have_the_lines_of_their_document(tmp_path):
    path = tmp_path / "report.qmd"
    chunks = ["import pandas as pd", "#| error: true\nnot code", "pd.Series([1])\npd.nothing"]
    path.write_text("".join(f"Prose\n\n```{{python}}\n{chunk}\n```\n" for chunk in chunks))
    run = traced(path)
    assert [step.site.span.place.line for step in run.steps] == [15]
    assert run.end.failure.place.line == 16
