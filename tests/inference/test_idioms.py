"""Roundabout ways to write a step, which still get its type, its parameters and no finding."""

from support.running import explain_code


def test_picking_rows_in_the_order_of_a_column_is_a_sort_by_it():
    code = """
        import pandas as pd
        d = pd.DataFrame({"x": [3, -1, 2, -5]})
        a = d.reindex(d.x.abs().sort_values().index)
        b = d.loc[d.x.sort_values(ascending=False).index]
        c = d.iloc[d.x.abs().argsort()]
    """
    steps = {step.place.line: step for step in explain_code(code, ".py").steps}
    size = "Sort by the absolute value of x"
    assert [steps[n].sentence for n in (3, 4, 5)] == [size, "Sort by x (descending)", size]


def test_rows_that_are_the_first_by_chance_are_not_verified_as_such():
    code = """
        import pandas as pd
        d = pd.DataFrame({"x": [7, 3, 9, 1, 5]})
        exec("def pick(d, n, by=None): return d[d.x % 4 == 3]")
        a = pick(d, 2, "x")
        b = pick(d, 2)
    """
    *_, by_column, by_place = explain_code(code, ".py").steps
    assert by_column.evidence == "consistent"
    assert (by_place.sentence, by_place.evidence) == ("Keep the first 2 rows", "verified")


def test_r_idioms():
    code = r"""
        suppressMessages(library(dplyr))
        d <- data.frame(id = 1:3, code = c("a-1", "b-2", "c-3"), kg = c(0L, 1L, 1L))
        a <- mutate(d, code = readr::parse_number(code))
        a <- tidyr::extract(d, code, "code", "-(.)")
        a <- data.table::rbindlist(list(x = d, y = d), idcol = "from")
        a <- count(d, id) |> filter(n > 1)
        a <- filter(d, n() >= 2, .by = id)
        a <- left_join(d, d, join_by(id < id))
        a <- filter(d, kg > 1)
    """
    steps = {step.place.line: step for step in explain_code(code, ".R").steps}
    assert steps[3].type == steps[4].type == "transform_columns_extract"
    assert steps[5].parameters["source_column"] == "from"
    found = [(line, f.kind) for line, step in steps.items() for f in step.findings]
    assert found == [(9, "empty_result")]


def test_the_ranking_names_a_filter_whose_condition_was_not_read():
    code = """
        d <- data.frame(id = 1:8, bed = rep(c("a", "b"), 4), kg = c(1, NA, 3, 9, NA, 2, 7, 4))
        a <- d[vctrs::vec_detect_complete(d), ]
        a <- dplyr::filter(d, !stringi::stri_duplicated(bed))
        a <- dplyr::filter(d, vctrs::vec_in(id, c(2, 3, 7)))
        a <- d[vctrs::vec_detect_complete(d$id), ]
    """
    steps = {step.place.line: step for step in explain_code(code, ".R").steps}
    assert steps[2].sentence == "Drop rows with any missing value"
    assert steps[3].sentence == "Keep the first row of each bed"
    assert "stri_duplicated" in steps[3].caveat
    assert steps[4].type == steps[5].type == "delete_rows_filter"
    assert {steps[line].evidence for line in (2, 3, 4, 5)} == {"consistent"}
