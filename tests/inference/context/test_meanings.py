import decimal
import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from unwrangle.core.errors import Refusal
from unwrangle.inference.context import stages
from unwrangle.inference.context.meanings import column_meanings, model
from unwrangle.inference.context.meanings.sampling import SAMPLE_ROWS, sample_columns

COUNTRIES = ["Brazil", "Canada", "Egypt", "France", "India", "Japan", "Kenya", "Mexico", "Norway"]


@pytest.fixture
def panel():
    frame = pd.DataFrame(itertools.product(COUNTRIES, range(1990, 2010)), columns=["V1", "V2"])
    return frame.assign(V3=np.random.default_rng(0).normal(size=len(frame)).round(3))


def test_names_what_it_knows_and_doubts_the_rest(panel):
    country, year, noise = column_meanings(panel)
    assert (country.name, country.trusted) == ("country", True)
    assert (year.name, year.trusted) == ("year", True)
    assert not noise.trusted


def test_measurements_get_no_trusted_name():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(size=(50, 12)) * 10.0 ** np.arange(-3, 9))
    assert not any(meaning.trusted for meaning in column_meanings(frame))


def test_headers_are_not_read(panel):
    assert column_meanings(panel.set_axis(["age"] * 3, axis=1)) == column_meanings(panel)


def test_storage_does_not_matter(panel):
    expected = column_meanings(panel)
    stored = panel.astype({"V1": "category", "V2": "float64", "V3": "float32"})
    table = pa.Table.from_pandas(stored)
    assert column_meanings(stored) == expected
    assert column_meanings(pa.concat_tables([table[:50], table[50:]])) == expected


def test_the_rest_of_the_table_counts(panel):
    assert column_meanings(panel)[1].confidence != column_meanings(panel[["V2"]])[0].confidence


def test_the_sample_is_fixed_and_spans_the_table():
    frame = pd.DataFrame({"row": range(1_000_000)})
    [sample] = sample_columns(frame)
    assert len(sample) == SAMPLE_ROWS
    assert int(sample[0]) < 250_000 < 750_000 < int(sample[-1])
    assert sample_columns(frame) == [sample]


def test_any_kind_of_value():
    frame = pd.DataFrame(
        {
            "dates": pd.to_datetime(["2020-01-01", None]),
            "spans": pd.to_timedelta([1, None], unit="D"),
            "masked": pd.array([1, None], "Int64"),
            "extreme": [np.inf, -1e308],
            "nested": [[1, 2], {"a": np.arange(3)}],
            "mixed": [b"\xff", decimal.Decimal("1.5")],
            "text": pd.Series(["\ud800²٣", "9" * 10_000], dtype=object),
        }
    )
    assert sample_columns(frame)[:3] == [["2020-01-01", ""], ["1 days 00:00:00", ""], ["1", ""]]
    assert [0 <= meaning.confidence <= 1 for meaning in column_meanings(frame)] == [True] * 7


def test_dates_beyond_python():
    assert sample_columns(pa.table({"end": pa.array([2**31 - 1], pa.date32())})) == [[""]]


def test_columns_without_values_are_never_trusted(panel):
    assert column_meanings(pd.DataFrame(index=range(3))) == []
    assert [meaning.confidence for meaning in column_meanings(panel[:0])] == [0, 0, 0]
    assert not column_meanings(panel.assign(V2=None))[1].trusted


def test_a_very_wide_table():
    meanings = column_meanings(pd.DataFrame(np.random.default_rng(0).random((5, 2000))))
    assert len(meanings) == 2000
    assert all(0 <= meaning.confidence < 0.5 for meaning in meanings)


def test_marginals_agree_with_a_sum_over_every_path():
    random = np.random.default_rng(0)
    start, end = random.normal(size=(2, 3))
    transitions, scores = random.normal(size=(3, 3)), random.normal(size=(4, 3))
    expected = np.zeros((4, 3))
    for path in itertools.product(range(3), repeat=4):
        inner = scores[range(4), path].sum() + transitions[path[:-1], path[1:]].sum()
        expected[range(4), path] += np.exp(start[path[0]] + inner + end[path[-1]])
    found = model.marginals({"start": start, "end": end, "transitions": transitions}, scores)
    assert found == pytest.approx(expected / expected[0].sum())


def test_both_models_ship_in_under_ten_megabytes():
    assert model.WEIGHTS_FILE.stat().st_size + stages.WEIGHTS_FILE.stat().st_size < 10_000_000


def test_refuses_what_is_not_a_table():
    with pytest.raises(Refusal, match="Pass a pandas DataFrame"):
        column_meanings([1, 2])
