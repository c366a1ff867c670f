"""A groupby has the rows of its input, in their order, with each row's keys."""

import pytest

from support.tracing import PYTHONS, trace_in

PRELUDE = """\
import warnings, pandas as pd
warnings.simplefilter("ignore")
days = pd.to_datetime(["2024-02-09", None, "2024-01-05", "2024-02-01"])
df = pd.DataFrame({"g": list("xyxy"), "d": days, "v": [1, 2, 3, 4]})
levels, dated, series = df.set_index(["g", "d"]), df.set_index("d"), df.v
"""
G, MONTHS = list("xyxy"), ["2024-02", "None", "2024-01", "2024-02"]
CASES = {
    "df.groupby('g')": {"g": G},
    "df.groupby(df.g)": None,
    "df.groupby(pd.Grouper(key='g'))": None,
    "df.astype({'g': 'category'}).groupby('g')": {"g": G},
    "df.groupby(df.g.str.upper())": {"g (key)": list("XYXY")},
    "df.groupby(lambda row: row // 2)": {"index": list("0011")},
    "df.groupby([0, 1, 1, 0])": {"index": list("0110")},
    "series.groupby(df.g)": {"g": G},
    "levels.groupby('g')": {"g": G},
    "levels.groupby(level=0)": {"g": G},
    "levels.groupby(level=['g'])": {"g": G},
    "levels.groupby(['g', 'v'])": {"g": G, "v": list("1234")},
    "df.set_index('g').groupby(level=0)": {"g": G},
    "df.groupby(['g', pd.Grouper(key='d', freq='MS')])": {"g": G, "d (key)": MONTHS},
    "df.groupby(pd.Grouper(key='d', freq='MS'))": {"d (key)": MONTHS},
    "df.resample('MS', on='d')": {"d (key)": MONTHS},
    "dated.resample('MS')": {"d (key)": MONTHS},
}


@pytest.fixture(scope="module", params=PYTHONS)
def steps(request, tmp_path_factory):
    script = PRELUDE + "\n".join(CASES)
    run = trace_in(tmp_path_factory.mktemp("groups"), script, python=request.param)
    assert run.end.failure is None
    return {step.site.node.span.text: step for step in run.steps}


@pytest.mark.parametrize("code", CASES)
def test_the_keys_of(code, steps):
    before, grouped = steps[code].inputs[0], steps[code].outputs[0]
    keys = {key: [str(v)[:7] for v in grouped[key].values.to_pylist()] for key in grouped.groups}
    assert keys == CASES[code] if CASES[code] else list(keys.values()) == [G]
    assert all(grouped[name].values.equals(before[name].values) for name in before.names)
    assert grouped.row_numbers is None
