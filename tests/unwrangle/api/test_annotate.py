import ast

import pytest

from support.running import command, write_script
from unwrangle import annotate

PYTHON = """\
import pandas as pd
# my own comment
wells = pd.read_csv("wells.csv")
deep = (
    wells[wells.depth > 10]  # metres
    .pivot(index="year", columns="owner", values="depth")
    .fillna(0)
)
note = '''
# [unwrangle] not a comment
'''; top = wells \\
    .head(1)
"""
R = """\
# my own comment
wells <- read.csv("wells.csv")
deep <- wells |>
  subset(depth > 10) |> # metres
  tidyr::pivot_wider(names_from = owner, values_from = depth) |>
  dplyr::mutate(dplyr::across(-year, ~ .x * 2))
"""


@pytest.mark.parametrize(("code", "suffix"), [(PYTHON, ".py"), (R, ".R")], ids=["python", "r"])
def test_comments_are_replaced_and_removed_and_hold_no_data(code, suffix, tmp_path):
    (tmp_path / "wells.csv").write_text(
        "year,owner,depth\n1,Quince,7341\n1,Medlar,4\n2,Sloe,8852\n"
    )
    script = write_script(tmp_path, code, suffix)
    original = code.replace("\n", "\r\n").encode()
    script.write_bytes(original)
    first = annotate(script, cwd=tmp_path).content
    text = first.decode()
    lines = text.split("\r\n")
    above = lines[next(n for n, line in enumerate(lines) if "# metres" in line) - 1]
    assert above.strip() == "# [unwrangle] Keep rows where depth > 10 (3 -> 2 rows)"
    assert not any(value in text for value in ("Quince", "Sloe", "7341", "8852"))
    assert "\n" not in text.replace("\r\n", "")
    script.write_bytes(first)
    assert annotate(script, cwd=tmp_path).content == first
    assert annotate(script, remove=True).content == original


def test_a_column_name_cannot_become_code(tmp_path):
    (tmp_path / "t.csv").write_text(
        'a,"b\nraise SystemExit(9)\r\u2028 coding: rot13"\n1,\n', "utf-8"
    )
    code = "import pandas as pd; t = pd.read_csv('t.csv').dropna(axis=1).T.T\nu = t.fillna(0)\n"
    code += "named = 'b raise SystemExit 9 coding rot13'\n"
    text = annotate(write_script(tmp_path, code, ".py"), cwd=tmp_path).content
    assert b"Remove the column b raise SystemExit" in text
    assert ast.dump(ast.parse(text)) == ast.dump(ast.parse(code))


def test_a_failing_script_is_not_rewritten(tmp_path):
    script = write_script(
        tmp_path, "import pandas as pd\nd = pd.DataFrame({'a': [1]})\nd.b\n", ".py"
    )
    before = script.read_bytes()
    done = command("annotate", script.name, "--write", cwd=tmp_path)
    assert done.returncode == 1 and "failed at script.py:3" in done.stderr
    assert script.read_bytes() == before


def test_a_document_gets_them_inside_its_chunks(tmp_path):
    document = "Prose.\n\n```{r}\nd <- head(mtcars, 2)\n```\n\nMore.\n"
    lines = annotate(write_script(tmp_path, document, ".Rmd")).text.splitlines(keepends=True)
    assert lines.pop(3).startswith("# [unwrangle] Keep the first 2 rows")
    assert "".join(lines) == document
