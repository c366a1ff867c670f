import pytest

from support.r_tracing import cells
from support.running import write_script
from unwrangle.core.event import RunOptions, StepRan
from unwrangle.r_support.rerun import Alteration, NoResult, RepeatableTrace
from unwrangle.tracer.documents import read_script

pytestmark = pytest.mark.r_packages

SCRIPT = """
    suppressMessages({library(dplyr); library(magrittr); library(data.table)})
    d <- data.frame(g = factor(c("a", "b", "a")), x = c(1, 2, 3)); limit <- 1
    total <- function(table, key) table %>% group_by({{ key }}) |> summarise(x = sum(x))
    kept <- filter(d, x > limit); limit <- 100
    sums <- total(d, g)
    joined <- merge(d, sums %>% rename(sum = x), by = "g")
    parts <- split(d, d$g); parts$a$x[1] <- 0; both <- do.call(rbind, parts)
    d$x %<>% rev()
    dt <- as.data.table(d); dt[, x := x * 2]; dt[, x := 0]
    checked <- d[stopifnot(nrow(d) == 3) |> is.null(), ]
    write.csv(d, "out.csv", row.names = FALSE)
    if (FALSE) { never <- d |> filter(x > limit / 100) %>% head(n); dt[, z := 1] }
    quit(status = 2)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rerun")


@pytest.fixture(scope="module")
def trace(folder):
    script = read_script(write_script(folder, SCRIPT, ".R"))
    with RepeatableTrace(script, RunOptions(cwd=folder)) as trace:
        *events, end = trace
        assert end.status == 2
        trace.steps = {step.site.span.text: step for step in events if isinstance(step, StepRan)}
        yield trace


def again(trace, code, alteration):
    step = next(step for text, step in trace.steps.items() if text.startswith(code))
    return trace.rerun(step, {step.inputs[0].id: alteration})


def test_every_step_gives_the_same_again_with_its_variables_as_they_were(trace):
    for step in [*trace.steps.values()] * 2:
        repeated = trace.rerun(step, {})
        assert isinstance(repeated, StepRan), (step.site.span.text, repeated)
        assert list(map(cells, repeated.outputs)) == list(map(cells, step.outputs))


def test_an_altered_copy_is_grouped_afresh(trace):
    change = Alteration(rows=[0, 0, 1, 2], sources={"g": [0, 1, None, 3]}, cells={"g": {3: "new"}})
    step = again(trace, "summarise", change)
    assert cells(step.inputs[0]) == {"g": ["a", "a", None, "new"], "x": [1, 1, 2, 3]}
    assert step.values["_"] is step.inputs[0]
    assert cells(step.outputs[0]) == {"g": ["a", "new", None], "x": [2, 3, 2]}


def test_an_edit_by_reference_leaves_its_input_as_it_was(trace):
    step = again(trace, "dt[, x := x * 2]", Alteration(cells={"x": {0: 10}}))
    assert (cells(step.inputs[0])["x"], cells(step.outputs[0])["x"]) == ([10, 2, 1], [20, 4, 2])


def test_r_s_error_comes_back(trace):
    failure = again(trace, "d[stopifnot", Alteration(rows=[0]))
    assert isinstance(failure, NoResult)
    assert failure.was_tried
    assert "nrow(d) == 3" in failure.message


def test_steps_that_did_not_run_can_be_rehearsed_and_then_run_again(trace):
    sites = {site.span.text: site for site in trace.sites}
    table = trace.steps["d$x %<>% rev()"].outputs[0]
    kept = trace.rehearse(sites["filter(x > limit / 100)"], {"_": table})
    assert (cells(kept.outputs[0])["x"], kept.values["limit"]) == ([3, 2], 100)
    first = trace.rehearse(sites["head(n)"], {"n": 1, ".": kept.outputs[0]})
    assert cells(first.outputs[0])["x"] == [3]
    swapped = trace.rerun(first, {first.inputs[0].id: Alteration(rows=[1, 0])})
    assert cells(swapped.outputs[0])["x"] == [2]
    edit = trace.rehearse(sites["dt[, z := 1]"], {"dt": trace.steps["dt[, x := 0]"].outputs[0]})
    assert (edit.inputs[0].names, edit.outputs[0].names) == (("g", "x"), ("g", "x", "z"))


def test_a_save_goes_to_scratch(trace, folder):
    ((path, _),) = again(trace, "write.csv", Alteration(rows=[0])).files
    with open(path) as file:
        assert len(file.readlines()) == 2
    (saved,) = trace.sandbox.rglob("out.csv")
    assert len(saved.read_text().splitlines()) == 4
    assert not (folder / "out.csv").exists()
