import pytest

from unwrangle.api.similar import similar
from unwrangle.core.errors import Refusal


@pytest.mark.parametrize(
    ("code", "language", "kind", "word"),
    [
        ("pivot_longer(d, -id)", "python", "transform_tables_fold", "melt"),
        ("flights %>% filter(!is.na(delay))", "python", "delete_rows_dropna", "na"),
        ("d |> count(k) |> ungroup()", "python", "combine_rows_summarize", "groupby"),
        ("mutate(d, before = lag(price))", "python", "create_columns_mutate", "shift"),
        ("d$value[is.na(d$value)] <- 0", "python", "transform_columns_replace_na", "na"),
        ('d.groupby("k")["value"].sum().reset_index()', "r", "combine_rows_summarize", "sum"),
        ('d.sort_values("year", ascending=False)', "r", "transform_tables_sort", "desc"),
        ('a.merge(b, how="outer")', "r", "combine_tables_full_join", ""),
        ('d.merge(other, on="id", how="left")', "r", "combine_tables_left_join", ""),
        ("d.assign(z=d.value * 2)", "r", "create_columns_mutate", ""),
        ('d["value"] = d["value"].str.upper()', "r", "transform_columns_mutate", ""),
        ("mutate(d, value = value / n)", "python", "transform_columns_mutate", ""),
        ('d[["name", "value"]]', "r", "delete_columns_select_keep", ""),
        ('d.groupby("year")["value"].mean()', "r", "combine_rows_summarize", "mean"),
        ('pd.merge(left, right, on="key")', "r", "combine_tables_inner_join", ""),
        ("d.T", "r", "transform_tables_transpose", "t"),
        ("pivot_wider", "python", "transform_tables_unfold", "pivot"),
        ("dplyr::distinct", "python", "delete_rows_deduplicate", "drop_duplicates"),
        ("na.omit", "python", "delete_rows_dropna", "na"),
        ("df.fillna", "r", "transform_columns_replace_na", "na"),
    ],
)  # fmt: skip
def test_the_nearest_idiom_is_in_the_other_language(code, language, kind, word):
    found = similar(code)
    assert found.familiar
    assert [match.language for match in found.matches] == [language] * 5
    assert found.matches[0].type == kind
    assert any(word in match.code for match in found.matches[:2])


def test_a_match_shows_the_tables_before_and_after():
    (match,) = similar("pivot_longer(d, -id)", "python", count=1).matches
    (before,), (after,) = match.before, match.after
    assert before.name in match.code
    assert after.rows > before.rows == len(before.values)


def test_the_language_may_be_the_same():
    assert similar("gather(d, k, v, -id)", "r").matches[0].language == "r"


def test_an_unknown_name_is_a_guess_from_its_pieces():
    found = similar("remove_duplicates")
    assert not found.familiar
    assert found.matches[0].type == "delete_rows_deduplicate"


def test_the_code_is_not_run(tmp_path):
    similar(f"pd.DataFrame().to_csv({str(tmp_path / 'made.csv')!r})")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("code", "options", "message"),
    [
        ("", {}, "no step"),
        ("1 + 2", {}, "no step"),
        ("filter(d, ", {}, "syntax error"),
        ("melt", {"language": "julia"}, "r or python"),
        ("melt", {"count": 0}, "at least one"),
    ],
)
def test_bad_input_is_refused(code, options, message):
    with pytest.raises(Refusal, match=message):
        similar(code, **options)
