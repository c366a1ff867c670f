"""Faults that users have met in tools of this kind: what unchaining and porting must do instead."""

import runpy

import pandas as pd
import pytest

from support.running import write_script
from unwrangle import unchain
from unwrangle.api.port import port

PIPES = """
    suppressMessages(library(dplyr))
    inks <- tibble(cyan = c(1, 3), black = c(2, 5))
    sums <- inks %>% mutate(across(1:2, ~ . * 100)) %>% aggregate(. ~ cyan, data = ., FUN = sum)
    rescued <- inks %>% select(absent) %>% tryCatch(error = function(e) inks[0, ])
    sieve <- function(d) { cat("sieve\\n"); filter(d, cyan > 1) }
    bag <- function(d) { cat("bag\\n"); mutate(d, bags = black %/% 2) }
    bagged <- inks %>% sieve() %>% bag()
    pens <- tibble(cyan = 1:3)
    penned <- inks %>% filter(black > 2) %>% left_join(pens, ., by = "cyan")
    strong <- inks |> filter(cyan > 1) %>% group_by(cyan) |> summarise(black = mean(black))
    model <- sums %>% lm(black ~ ., data = .)
    print(coef(model)); print(rescued); print(penned); print(strong)
"""
TABLES = """
    suppressMessages(library(dplyr))
    carts <- tibble(wheel = c("iron", NA, "ash", NA, "iron", "elm"), load = 1:6)
    wooden <- carts %>% filter(wheel != "iron")
    runs <- tibble(run = 1:3, km = c(1, 12, 60))
    fares <- tibble(above = c(2, 10, 50), fare = c(3, 8, 20))
    charged <- left_join(runs, fares, by = join_by(closest(km >= above)))
    hauls <- tibble(bay = c(NA, "west", NA, "west"), crabs = c(6, 1, 2, 3))
    by_bay <- hauls %>% group_by(bay) %>% summarise(crabs = sum(crabs))
    snow <- tibble(post = c("p", "p", "q", "q"), cm = c(5, 11, NA, NA))
    filled <- snow %>% group_by(post) %>% mutate(cm = ifelse(all(is.na(cm)), 0, cm)) %>% ungroup()
    herbs <- tibble(herb = c("mint", "Sage", "dill"))
    by_bytes <- herbs %>% arrange(herb)
    by_locale <- herbs %>% arrange(herb, .locale = "en")
    seats <- tibble(seat = 1:400, tier = rep(c(3, 2, 1, 2), 100))
    front <- seats %>% arrange(tier) %>% slice_head(n = 4)
    buses <- tibble(goes = as.POSIXct(c(NA, "2023-03-01 01:15"), tz = "Asia/Seoul"))
    dated <- buses %>% mutate(day = as.Date(goes), local = format(goes, "%Y-%m-%d"))
"""


@pytest.fixture(scope="module")
def unchained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unchained")
    return unchain(write_script(folder, PIPES, ".R"), check=True, cwd=folder)


def test_the_unchained_script_does_just_the_same(unchained):
    assert (unchained.check.differences, unchained.check.failure) == ((), None)
    assert unchained.split >= 3


def test_only_the_pipes_own_dot_is_replaced(unchained):
    assert "mutate(inks, across(1:2, ~ . * 100))" in unchained.text
    assert "aggregate(. ~ cyan, data = " in unchained.text
    assert "data = ., FUN" not in unchained.text


def test_a_dot_in_a_later_argument_gets_no_first_argument_beside_it(unchained):
    (line,) = (line for line in unchained.text.splitlines() if "left_join" in line)
    assert line.startswith("penned <- left_join(pens, ")
    assert (line.count(","), ", .," in line) == (2, False)


def test_pipes_whose_order_of_evaluation_shows_are_kept_with_a_reason(unchained):
    assert [kept.place.line for kept in unchained.kept if kept.reason][:2] == [4, 7]


@pytest.fixture(scope="module")
def ported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ported")
    port(write_script(folder, TABLES, ".R"), folder / "ported.py", cwd=folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return runpy.run_path(str(folder / "ported.py"))


@pytest.mark.parametrize(
    ("table", "column", "values"),
    [
        ("wooden", "load", [3, 6]),
        ("charged", "fare", [None, 8, 20]),
        ("by_bay", "bay", ["west", None]),
        ("by_bay", "crabs", [4, 8]),
        ("filled", "cm", [5, 5, 0, 0]),
        ("by_bytes", "herb", ["Sage", "dill", "mint"]),
        ("by_locale", "herb", ["dill", "mint", "Sage"]),
        ("front", "seat", [3, 7, 11, 15]),
        ("dated", "day", [None, pd.Timestamp("2023-02-28")]),
        ("dated", "local", [None, "2023-03-01"]),
    ],
)
def test_the_port_gives_what_r_gives(ported, table, column, values):
    assert [None if pd.isna(value) else value for value in ported[table][column]] == values
