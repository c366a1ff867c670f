"""Where a row went, and where it came from."""

import pandas as pd
import pytest

from support.running import explain_code, write_script
from unwrangle import Refusal
from unwrangle.api.follow import follow
from unwrangle.emit.frames import to_table
from unwrangle.inference.follow.lookup import rows_with
from unwrangle.report.follow import journey_to_text
from unwrangle.tables import store

TWINS = {
    ".py": """
        import pandas as pd
        sacks = pd.DataFrame({"id": [1, 2, 3, 4], "mill": list("abac"), "kg": [5, 20, 30, 40]})
        mills = pd.DataFrame({"mill": list("abb"), "town": ["Ely", "Rye", "Ely"]})
        kept = sacks[sacks.kg > 10]
        kept = kept.assign(kg=kept.kg * 2)
        kept = kept.merge(mills, on="mill")
        totals = kept.groupby("town", as_index=False).agg(kg=("kg", "sum"))
    """,
    ".R": """
        # Milled sacks
        sacks <- data.frame(id = 1:4, mill = c("a", "b", "a", "c"), kg = c(5, 20, 30, 40))
        mills <- data.frame(mill = c("a", "b", "b"), town = c("Ely", "Rye", "Ely"))
        kept <- sacks[sacks$kg > 10, ]
        kept$kg <- kept$kg * 2
        kept <- merge(kept, mills, by = "mill")
        totals <- aggregate(kg ~ town, kept, sum)
    """,
}


def followed(folder, code, suffix, where, **options):
    return follow(write_script(folder, code, suffix), where, cwd=folder, **options)


def fates(hops):
    return [(hop.place.line, hop.fate) for hop in hops if hop.fate != "kept"]


@pytest.mark.parametrize("suffix", TWINS)
def test_a_row_is_changed_multiplied_and_summarised(tmp_path, suffix):
    journey = followed(tmp_path, TWINS[suffix], suffix, {"id": 2})
    assert fates(journey.forward) == [
        (2, "found"), (5, "changed"), (6, "multiplied"), (7, "summarised"),
    ]  # fmt: skip
    totals = journey.forward[-1].after
    assert [(row["town"], row["kg"]) for row in totals.values] == [("Ely", "100"), ("Rye", "40")]
    text = journey_to_text(journey)
    assert "kg: 20 → 40" in text
    assert "In short: changed at line 5; multiplied at line 6; summarised at line 7" in text


@pytest.mark.parametrize(("sack", "line", "kg"), [(1, 4, "5"), (4, 6, "80")])
def test_the_step_that_removed_a_row_has_its_last_values(tmp_path, sack, line, kg):
    last = followed(tmp_path, TWINS[".py"], ".py", {"id": sack}).forward[-1]
    assert (last.place.line, last.fate, last.after) == (line, "removed", None)
    assert last.before[0].values[0]["kg"] == kg


@pytest.mark.parametrize(("suffix", "in_memory"), [(".py", 0), (".R", 10**6)])
def test_a_row_of_a_result_leads_back_to_its_sources(tmp_path, monkeypatch, suffix, in_memory):
    monkeypatch.setattr(store, "IN_MEMORY", in_memory)
    monkeypatch.setattr(store, "_SMALL", 0)
    journey = followed(tmp_path, TWINS[suffix], suffix, {"town": "Ely"}, backward=True)
    sources = {hop.after.name: hop.after for hop in journey.backward if hop.fate == "found"}
    assert {name: rows.rows for name, rows in sources.items()} == {"sacks": (2, 3), "mills": (1, 3)}
    assert [row["kg"] for row in sources["sacks"].values] == ["20", "30"]
    assert journey.forward == ()


def test_it_says_where_rows_are_alike_or_cannot_be_followed(tmp_path):
    code = """
        import pandas as pd
        casks = pd.DataFrame({"id": [1, 1, 2], "litres": [5, 5, 9]})
        some = casks.sample(3, random_state=1)
        turned = casks.T
    """
    journey = followed(tmp_path, code, ".py", {"id": 1})
    assert [(hop.fate, hop.ambiguous) for hop in journey.forward[1:]] == [
        ("kept", True), ("unknown", False),
    ]  # fmt: skip
    assert journey.notes[0].startswith("2 rows have these values")


def test_a_row_that_no_table_has_is_refused(tmp_path):
    with pytest.raises(Refusal, match="No table of the script has a row with id=9"):
        followed(tmp_path, TWINS[".py"], ".py", {"id": 9})


@pytest.mark.parametrize(
    ("values", "text", "rows"),
    [
        ([2**53, 2**53 + 1], str(2**53 + 1), [1]),
        ([1 / 3, 0.3], "0.3333333", [0]),
        ([1042.0, 1043.0], "1042", [0]),
        (["07", "7"], "7", [1]),
        ([True, False], "FALSE", [1]),
        ([1.5, None], "NA", [1]),
        ([1, 2], "two", []),
        (pd.Categorical(["a", "b"]), "b", [1]),
        (pd.to_datetime(["2024-03-01", "2024-03-02"]), "2024-03-02", [1]),
        (pd.date_range("2024-03-01", periods=2, tz="Asia/Tokyo"), "2024-03-02", [1]),
    ],
)
def test_a_value_is_read_as_its_column_has_it(values, text, rows):
    assert rows_with(to_table(pd.DataFrame({"x": values})), {"x": text}).tolist() == rows


SIDE_BRANCHES = {
    ".py": """
        import pandas as pd
        d = pd.DataFrame({"id": range(9), "kg": range(9)})
        print(d.head())
        top = d.nsmallest(2, "kg")
        print(d[d.kg < 3].groupby("id").size())
        d[d.kg < 4].to_csv("light.csv")
        d = d[d.id != 8]
        print(d.head(2))
    """,
    ".R": """
        # Sacks
        d <- data.frame(id = 0:8, kg = 0:8)
        head(d)
        top <- d[d$kg < 2, ]
        print(aggregate(kg ~ id, d[d$kg < 3, ], sum))
        write.csv(d[d$kg < 4, ], "light.csv")
        d <- d[d$id != 8, ]
        head(d, 2)
    """,
}


@pytest.mark.parametrize("suffix", SIDE_BRANCHES)
def test_a_side_branch_removes_no_row(tmp_path, suffix):
    journey = followed(tmp_path, SIDE_BRANCHES[suffix], suffix, {"id": 8})
    assert fates(journey.forward) == [
        (2, "found"), (3, "passed_over"), (4, "left_out"), (5, "passed_over"), (6, "removed"),
        (7, "removed"),
    ]  # fmt: skip
    assert "removed at line 6, 7" in " ".join(journey_to_text(journey).split())


@pytest.mark.parametrize("suffix", SIDE_BRANCHES)
def test_a_column_is_not_accounted_for_by_a_look_at_its_first_rows(suffix):
    explanation = explain_code(SIDE_BRANCHES[suffix], suffix, column="kg")
    assert "Left out on the way: 1 row at line 7" in explanation.notes


def test_a_look_at_the_raw_data_does_not_make_the_cleaning_a_side_branch(tmp_path):
    code = """
        import pandas as pd
        raw = pd.DataFrame({"id": range(4), "mill": list("abab")})
        print(raw.groupby("mill").size())
        clean = raw[raw.id > 0]
    """
    assert fates(followed(tmp_path, code, ".py", {"id": 0}).forward)[-1] == (4, "removed")
