"""Notebooks and Python chunks run as Jupyter runs them."""

import json

import pytest

from support.tracing import PYTHONS, traced
from unwrangle.core.errors import Refusal


@pytest.fixture(autouse=True)
def own_ipython_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path_factory.getbasetemp() / "ipython"))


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
    # IPython itself says what %cd, %%writefile and %env have done.
    printed = [line for line in run.stdout.splitlines() if not line.startswith(("/", "Wri", "env"))]
    assert printed == ["port,height", "['tides.csv']", "'quiet\\n'", "high", "'awaited'"], (
        run.stderr
    )
    assert [(s.site.span.place.cell, s.site.span.place.line) for s in run.steps] == [(5, 2), (7, 1)]
    assert "ZeroDivisionError" in run.stderr
    assert (run.end.failure.place.cell, run.end.failure.place.line) == (12, 3)


def test_other_magics_go_to_ipython(tmp_path):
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


def where(found):
    return [(each.cell, each.line) for each in found]


@pytest.mark.parametrize("python", PYTHONS)
def test_what_jupyter_allows_and_a_script_does_not(tmp_path, python):
    path = write_notebook(
        tmp_path,
        "import pandas as pd\nfrom __future__ import annotations",
        "def f(a: nothing): pass\nx = 1\nglobal x",
        ">>> if x:\n...     s = pd.Series([1])",
        "d = {}\nd['k'] = !echo a \\\n b\nd['k'].s",
        "  s = pd.Series(['''a\n  b'''])\n  s[0]",
        "print(Out[4], __, _4, len(In))",
        "import asyncio\ntask = asyncio.ensure_future(asyncio.sleep(0, 5))\nawait asyncio.sleep(0)",
        "await task",
        "#| eval: false\nprint('off')",
    )
    run = traced(path, python=python)
    assert run.stdout == "'a b'\n'a\\nb'\na b a b a b 7\n5\n", run.stderr
    assert where(step.site.span.place for step in run.steps) == [(4, 2), (6, 1)]
    assert where(gap.place for gap in run.end.unexamined) == [(10, 1)]


def test_ipython_reads_what_we_cannot_and_that_is_said(tmp_path):
    codes = ["env TIDE=low", "found = !echo $$TIDE 1\nfound.fields(0)", "%timeit -q -n1 -r1 1"]
    run = traced(write_notebook(tmp_path, *codes, "!python -c 1", "!ls > /dev/null; true"))
    assert run.stdout == "env: TIDE=low\n['low']\n", run.stderr
    assert [gap.place.cell for gap in run.end.unexamined] == [2, 4, 5, 6]


def test_ipython_keeps_its_own_files_out_of_the_way_except_for_store(tmp_path):
    assert traced(write_notebook(tmp_path, "%cd -q .")).end.files == ()
    traced(write_notebook(tmp_path, "tide = 4\n%store tide"))
    assert traced(write_notebook(tmp_path, "%store -r tide\ntide")).stdout == "4\n"


def test_an_ordinary_notebook_does_not_wait_for_ipython(tmp_path):
    codes = ["%matplotlib inline\nimport sys", "%%time\nx = 1", "x", "'IPython' in sys.modules"]
    assert traced(write_notebook(tmp_path, *codes)).stdout == "1\nFalse\n"


def test_a_magic_that_is_left_out_for_want_of_ipython_is_said(tmp_path):
    (tmp_path / "IPython.py").write_text("raise ImportError")
    run = traced(write_notebook(tmp_path, "x = 1\n%store -r\nx"))
    assert (run.stdout, where(gap.place for gap in run.end.unexamined)) == ("1\n", [(2, 2)])
    assert "%store was not run" in run.end.unexamined[0].message


def test_a_cell_that_ipython_cannot_read_either_is_refused_before_any_runs(tmp_path):
    with pytest.raises(Refusal, match="cell 3, line 1:4: syntax error"):
        traced(write_notebook(tmp_path, "open('ran', 'w')", "1 +* 2"))
    assert not (tmp_path / "ran").exists()


def test_quarto_with_jupyter(tmp_path):
    def chunk(*lines, engine="python"):
        return "".join(f"{line}\n" for line in ("```{" + engine + "}", *lines, "```"))

    (tmp_path / "_part.qmd").write_text(chunk("#| eval: true", "%%time", "s = pd.Series([1])"))
    parts = [
        "---\njupyter: python3\nexecute: {eval: false}\n---\n",
        chunk("print('off')"),
        chunk("# | eval: True", "import pandas as pd"),
        "{{< include _part.qmd >}}\n",
        chunk("#| eval: maybe", "print('not understood')"),
        chunk("#| eval: true", "stop()", engine="r"),
        "There are `{python} len(s)`, `{python} print(len(s))`.\n",
    ]
    (tmp_path / "report.qmd").write_text("".join(parts))
    run = traced(tmp_path / "report.qmd")
    assert run.stdout == "1\n", run.stderr
    assert [str(step.site.span.place) for step in run.steps] == [f"{tmp_path}/_part.qmd:4"]
    assert [gap.place.line for gap in run.end.unexamined] == [13, 17]
