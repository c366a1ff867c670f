import numpy as np
import pandas as pd
import pytest

from unwrangle import Refusal, patterns
from unwrangle.emit.frames import to_table
from unwrangle.inference.patterns import families
from unwrangle.inference.patterns.cube import Cube
from unwrangle.inference.patterns.strongest import strongest_pattern

# The running example of Golab and Srivastava, "Exploring Data Using Patterns" (2021).
FLIGHTS = pd.DataFrame(
    {
        "day": "Fri Fri Sun Sun Sat Sat Tue Wed Thu Mon Mon Mon Mon Mon".split(),
        "origin": """SF London Tokyo Chicago Beijing Frankfurt Chicago London SF Beijing SF SF
            Tokyo Frankfurt""".split(),
        "dest": """London LA Frankfurt London Frankfurt London LA Chicago Frankfurt SF London
            Frankfurt Beijing Tokyo""".split(),
        "full": [1, 1, 1, 1, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0],
    }
)


def test_contrast_in_the_surveys_example():
    ratios = {str(pattern): pattern.risk_ratio for pattern in patterns(FLIGHTS, "full").contrast}
    assert ratios["dest London"] == pytest.approx(1.875)
    assert "origin SF" not in ratios


def test_coverage_in_the_surveys_example():
    first, second, *_ = patterns(FLIGHTS, "full").coverage
    assert {str(first), str(second)} == {"dest London", "dest Frankfurt"}
    assert (first.support, first.hits, first.rate) == (4, 3, 0.75)


def test_the_explanation_table_is_as_good_as_the_printed_one():
    found = patterns(FLIGHTS, "full", size=4)
    assert [str(pattern) for pattern in found.information[:2]] == ["all rows", "day Mon"]
    cube = Cube(to_table(FLIGHTS), FLIGHTS["full"].to_numpy(bool), ["day", "origin", "dest"])
    keys = {
        str(d.condition([c])): ((n, c),)
        for n, d in enumerate(cube.dimensions)
        for c in range(d.size)
    }
    printed = [(), keys["day Mon"], keys["dest London"], keys["dest Frankfurt"]]
    assert len(found.information) == 4
    assert found.divergence <= families.divergence(cube, families.estimated(cube, printed)) + 1e-9


@pytest.mark.parametrize("outcome", ["none", "day", [True]])
def test_an_outcome_must_be_a_flag_for_each_row(outcome):
    with pytest.raises(Refusal):
        patterns(FLIGHTS, outcome)


def traffic(rows, seed=0):
    draw = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(rows).astype(str),
            "carrier": draw.choice(["AA", "MQ", "UA", "DL", "B6", "EV", "WN", "US"], rows),
            "port": pd.Categorical(draw.choice(["north", "south"], rows)),
            "night": draw.random(rows) < 0.5,
            "km": np.where(draw.random(rows) < 0.1, np.nan, draw.integers(0, 1000, rows)),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) % 100, "D"),
        }
    )


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("carrier in ('AA', 'MQ')", {"carrier AA or MQ", "carrier MQ or AA"}),
        ("km.isna()", {"km missing"}),
        ("port == 'north' and night", {"port north and night true"}),
        ("day >= '2024-03-21'", {'day "2024-03-21" or above'}),
    ],
)
def test_the_rule_behind_some_rows_is_found(rule, words):
    frame = traffic(2000)
    pattern = strongest_pattern(to_table(frame), frame.eval(rule, engine="python").to_numpy())
    assert str(pattern) in words and pattern.coverage == 1


def test_a_sample_finds_the_pattern_and_all_rows_count_it():
    frame = traffic(60_000)
    rows = ((frame["carrier"] == "MQ") | (np.arange(60_000) % 100 == 0)).to_numpy()
    pattern = strongest_pattern(to_table(frame), rows)
    assert (str(pattern), pattern.hits) == ("carrier MQ", (frame["carrier"] == "MQ").sum())
    assert strongest_pattern(to_table(frame), rows, ignore=["carrier"]) is None


@pytest.mark.parametrize("rows", [12, 40, 300, 20_000])
def test_rows_picked_at_random_get_no_pattern(rows):
    for seed in range(25):
        picked = np.random.default_rng([seed, 1]).random(rows) < (0.02, 0.2, 0.5)[seed % 3]
        assert strongest_pattern(to_table(traffic(rows, seed)), picked) is None
