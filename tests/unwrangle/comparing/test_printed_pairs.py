"""What real R and pandas print, for a faithful port and for one that is a little off."""

import contextlib
import io
import subprocess

import numpy as np
import pandas as pd
import pytest

from unwrangle.comparing.printed import OutputReader
from unwrangle.comparing.printed_pairs import PrintedPairs

TABLE = pd.DataFrame({"id": range(1, 31), "shop": list("abcab") * 6, "kg": [1.5, 7, None] * 10})
CASES = [
    ("mean(d$id / 7)", "(d.id / 7).mean()", "(d.id / 7).mean() + 1e-5"),
    ("cat('sum:', sum(d$kg), '\\n')", "'sum:', np.nan", "'sum:', d.kg.sum()"),
    ("cat(sprintf('%.2f', 98765432.11))", "98765432.11", "98765432.12"),
    ("cat('a 1\\nb 2\\n')", "'b 2\\na 1'", "'a 2\\nb 1'"),
    ("1e5; -2", "100000.0, -2", "100000.0, 2"),
    ("TRUE; 5; 6", "5, 6", "5"),
    ("d$id / 7", "(d.id / 7).values", "(d.id.clip(0, 29) / 7).values"),
    ("table(d$shop)", "d.shop.value_counts()", "d.shop[1:].value_counts()"),
    ("table(d$shop, d$id > 10)", "pd.crosstab(d.shop, d.id > 10)", "pd.crosstab(d.shop, d.id > 9)"),
    ("tapply(d$id, d$shop, max)", "dict(a=29, b=30, c=28)", "dict(a=29, b=31, c=28)"),
    ("quantile(d$id)", "d.id.quantile(np.arange(5) / 4)", "d.id.quantile(np.arange(5) / 5)"),
    (
        "aggregate(id ~ shop, d, sd)",
        "d.groupby('shop').id.std()",
        "d.groupby('shop').id.std(ddof=0)",
    ),
    ("d[8:11, ]", "d[7:11].to_string(index=False)", "d[7:11].fillna(0).to_string(index=False)"),
    ("head(d)", "d.head()", "d.fillna(0).head()"),
    (
        "tibble::tibble(x = 1:3 * 100 / 7)",
        "pd.DataFrame({'x': d.id[:3] * 100 / 7})",
        "pd.DataFrame({'x': d.id[:3] * 101 / 7})",
    ),
    ("summary(d); str(d); nrow(d)", "f'{d.describe()}\\n{len(d)}'", "f'{d.describe()}\\n29'"),
]


@pytest.fixture(scope="module")
def printed_by_r(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printed")
    TABLE.to_csv(folder / "in.csv", index=False)
    code = "\ncat('<next>')\n".join(case[0] for case in CASES)
    (folder / "a.R").write_text(f"d <- read.csv('in.csv')\n{code}\n")
    output = subprocess.check_output(["Rscript", "a.R"], cwd=folder, encoding="utf-8")
    return dict(zip(CASES, output.split("<next>"), strict=True))


def paired(r_code, r_output, python_code):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(f"print({python_code})", {"d": TABLE, "np": np, "pd": pd})
    sides = [
        list(OutputReader("r", r_code, reads_clock=False).read(r_output)),
        list(OutputReader("python", python_code, reads_clock=False).read(output.getvalue())),
    ]
    return PrintedPairs(
        sides, tolerance=None, ignore_order=False, one_language=False, has_previews="head" in r_code
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_only_the_wrong_port_differs(printed_by_r, case):
    faithful, wrong = (paired(case[0], printed_by_r[case], code) for code in case[1:])
    assert faithful.compared and not faithful.differing
    assert wrong.differing


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("  north  12\n  south  14\n", "  north  13\n  south  14\n"),
        (f"{pd.Series([5, 6], [2020, 2021])}\n", f"{pd.Series([5, 6], [2021, 2022])}\n"),
        ("range 1 5\n", "range 1 5 9\n"),
        ("mean 2.5\n", "mean 2.54\n"),
    ],
)
def test_two_versions_that_print_nearly_the_same(first, second):
    reader = OutputReader("python", "print(f'{other:.2f}')", reads_clock=False)
    sides = [list(reader.read(output)) for output in (first, second)]
    how = {"tolerance": None, "ignore_order": False, "one_language": True, "has_previews": False}
    assert PrintedPairs(sides, **how).differing
    assert not PrintedPairs([sides[0], list(reader.read(first))], **how).differing
