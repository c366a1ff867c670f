"""Functions are judged by their code. Each case prints the same once it is unchained."""

import os
import re
import subprocess

import pytest

from support.running import write_script
from unwrangle import unchain

OPENING = """
suppressMessages({library(dplyr); library(ggplot2); library(data.table)}); pdf(NULL)
pots <- data.frame(cm = c(4, 9, 7, 2), bed = c(1, 1, 2, 2), age = c(3, 8, 5, 4))
"""
SPLIT = [
    "pots$bed %>% rev() %>% janitor::tabyl() %>% names()",
    "pots |> head(3) |> janitor::tabyl(bed) |> janitor::adorn_totals()",
    "cm <- 2:1; cm %>% subset(cm > 0) %>% as.data.frame() %>% names()",
    "pots %>% head(3) %>% glm(cm ~ age, data = .) %>% .$call",
    "xfun::in_dir('/', getwd() %>% basename() %>% nchar())",
    "withr::with_seed(1, runif(2) %>% round(2) %>% rev())",
    "own <- function(x) { force(x); deparse(substitute(x)) }; pots %>% head() %>% own()",
    "up <- function() sys.call(-1); shown <- function(x) { x; up() }; 4 %>% sqrt() %>% shown()",
    "put <- function(x) assign('z', x + 0, parent.frame()); 4 %>% sqrt() %>% put(); exists('z')",
    "format.pot <- function(x, ...) substitute(x); 1 %>% structure(class = 'pot') %>% format()",
    "invisible(setGeneric('label', function(x) standardGeneric('label'))); "
    "setMethod('label', 'numeric', function(x) substitute(x)); 4 %>% sqrt() %>% label()",
    "fits <- list(); for (n in 3:4) fits[[n]] <- pots %>% head(n) %>% lm(cm ~ age, data = .); "
    "nrow(expand.model.frame(fits[[3]], ~ bed))",
    "plots <- list(); for (n in 1:2) plots[[n]] <- pots %>% head(n) %>% ggplot(aes(cm, nrow(.))); "
    "layer_data(plots[[1]] + geom_point())$y",
    "pots %>% head(2) %>% mutate(note = stringr::str_glue('{nrow(.)}')) %>% pull(note)",
    "size <- 1; size %>% { size <- 5; . + size }",
    "sizes <- 1:2; sizes %>% sapply(function(sizes) length(.))",
    "tops <- . %>% head(2); pots %>% arrange(cm) %>% tops()",
    "größe <- function(d) nrow(d); pots %>% head(2) %>% größe()",
    "pots$cm %>% rev() %>% zoo::rollmean(2) %>% scales::percent()",
]
KEPT = {
    "2:1 |> sort() |> tidyr::crossing(k = 1) |> names()": "crossing()",
    "2:1 |> sort() |> janitor::tabyl() |> names()": "tabyl()",
    "names(CJ(2:1 %>% sort() %>% rev(), 1))": "CJ()",
    "fcase(TRUE, 1L, FALSE, pots %>% select(none) %>% nrow())": "fcase()",
    "lapply(list(), head, pots %>% select(none) %>% nrow())": "lapply()",
    "aes(cm %>% sqrt())": "aes()",
    "runif(2) %>% round(2) %>% withr::with_seed(seed = 1)": "with_seed()",
    "set.seed(1); 1:5 %>% sample() %>% setNames(sample(5))": "side effect",
    "set.seed(1); paste(rbeta(1, 1, 1), 1:5 %>% sample() %>% head(1))": "side effect",
    "f <- tempfile(); c(file.exists(f), pots %>% readr::write_csv(f) %>% nrow())": "side effect",
    "pass <- function(...) names(enquos(..., .named = TRUE)); on <- function(...) pass(...); "
    "pots %>% head() %>% on()": "on()",
    "sum_of <- function(d, v) summarise(d, {{ v }}); sum_of(pots, cm %>% sum())": "sum_of()",
    "adder <- function(n) function(x) x + n; k <- 1; add <- k %>% abs() %>% adder(); "
    "k <- 5; add(0)": "adder()",
    "box <- list(get = function(x) 0); box$get(pots %>% select(none) %>% nrow())": "not written",
    "NCOL <- purrr::possibly(NCOL, 0); pots %>% select(none) %>% NCOL()": "NCOL()",
    "if (FALSE) pots %>% head() %>% not.installed::tidy()": "tidy()",
    "arm <- function(a, b) switch(a, one = b); arm('two', pots %>% select(none) %>% nrow())": "arm",
    "one <- function(...) ..1; one(1, pots %>% select(none) %>% nrow())": "one()",
    "calm <- function(x, y = try(x, TRUE)) { y; x }; 4 %>% sqrt() %>% calm()": "calm()",
    "e <- new.env(); e$k <- 1; up9 <- function(x, e) { e$k <- 9; x }; "
    "e$k %>% sqrt() %>% up9(e)": "up9()",
    "i <- 0; raise <- function(x) i <<- x; c(i, 1 %>% raise() %>% sqrt())": "side effect",
    "(function(tail) pots %>% select(none) %>% tail())(function(x) 0)": "tail()",
    "tibble(tibble(a = 1:2), b = a %>% rev() %>% sqrt())": "among a table's columns",
}
CASES = [*SPLIT, *KEPT]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each case: what it printed before and after, its new code, and why it was kept."""
    folder = tmp_path_factory.mktemp("judged")
    script = write_script(folder, OPENING + "".join(f"cat('@@')\n{c}\n" for c in CASES), ".R")
    result = unchain(script)
    (folder / "new.R").write_bytes(result.content)
    before, after = (
        subprocess.check_output(["Rscript", file], cwd=folder, encoding="utf-8").split("@@")[1:]
        for file in (script, "new.R")
    )
    why = {CASES[kept.place.line // 2 - 2]: kept.reason for kept in result.kept}
    rows = zip(CASES, before, after, result.text.split("cat('@@')\n")[1:], strict=True)
    return {case: (old, new, code, why.get(case)) for case, old, new, code in rows}


@pytest.mark.parametrize("case", SPLIT)
def test_split(outcomes, case):
    before, after, code, why = outcomes[case]
    assert after == before != ""
    assert not re.search(r"%>%|\|>", code.replace(". %>% head(2)", "")), why


@pytest.mark.parametrize("case", KEPT)
def test_kept(outcomes, case):
    before, after, code, why = outcomes[case]
    assert (after, code) == (before, f"{case}\n")
    assert KEPT[case] in why


def test_nothing_of_the_users_is_run(tmp_path, monkeypatch):
    mark = f"file.create('{tmp_path.as_posix()}/ran')"
    (tmp_path / ".Rprofile").write_text(mark)
    monkeypatch.chdir(tmp_path)
    code = f"f <- function(x, y = {mark}) x\ng <- {mark}\n{mark} %>% f() %>% c()\n1 %>% g()\n"
    result = unchain(write_script(tmp_path, code, ".R"))
    assert (result.split, len(result.kept)) == (1, 1)
    assert sorted(os.listdir(tmp_path)) == [".Rprofile", "script.R"]


def test_a_package_that_ends_r_as_it_loads_only_keeps_pipes(tmp_path, monkeypatch):
    (tmp_path / "moody" / "R").mkdir(parents=True)
    (tmp_path / "moody" / "DESCRIPTION").write_text("Package: moody\nVersion: 1.0\n")
    (tmp_path / "moody" / "NAMESPACE").write_text("export(sulk)\n")
    (tmp_path / "moody" / "R" / "a.R").write_text(
        "sulk <- c\n.onLoad <- function(...) quit('no')\n"
    )
    (library := tmp_path / "library").mkdir()
    install = ["R", "CMD", "INSTALL", "--no-test-load", "-l", library, tmp_path / "moody"]
    subprocess.run(install, check=True, capture_output=True)
    monkeypatch.setenv("R_LIBS", str(library))
    code = "library(moody)\n1 %>% sqrt() %>% sulk()\n"
    result = unchain(write_script(tmp_path, code, ".R"))
    assert result.text == code and "sulk()" in result.kept[0].reason
