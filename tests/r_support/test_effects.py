"""A step runs again only if it is known to do nothing but give a value."""

import pytest

from support.running import write_script
from unwrangle.core.event import RunOptions, StepRan
from unwrangle.r_support import rerun
from unwrangle.r_support.rerun import Alteration, NoResult, RepeatableTrace
from unwrangle.tracer.documents import read_script

OPENING = """
suppressMessages({library(dplyr); library(purrr)})
d <- data.frame(x = 1:3, file = c("a", "b", "c"), system = 0)
mark <- function(x) { file.create("mark"); x }
nested <- function(x) if (length(x) > 1) mark(x) else x
logged <- function(x) { cat(x, file = "log"); x }
chatty <- function(x, by = 2) { cat(length(x), "rows"); message("done"); half <- x / by; half }
tools <- list(mark = mark); action <- "unlink"; nchar <- function(x) mark(x)
passing <- function(table, code) mutate(table, passed = {{ code }})
endless <- function(x) { while (anyNA(x)) x <- x + 0; x }
"""
HARMLESS = [
    "mutate(d, y = chatty(x))",
    "mutate(d, y = toupper(file), z = system + 1)",
    "mutate(d, y = sapply(x, function(url) url + 1))",
    "mutate(d, across(x, ~ .x * 2), y = map_dbl(x, chatty))",
    "aggregate(x ~ file, d, FUN = 'sum')",
    "within(d, source <- base::rev(x))",
]
HARMFUL = {
    "mutate(d, y = mark(x))": "file.create",
    "mutate(d, y = nested(x))": "file.create",
    "mutate(d, y = logged(x))": "cat",
    "mutate(d, y = nchar(file))": "file.create",
    "mutate(d, y = tools$mark(x))": "tools$mark",
    "mutate(d, across(x, tools))": "file.create",
    "mutate(d, y = sapply(file, unlink))": "unlink",
    "mutate(d, y = sapply(file, 'unlink'))": "unlink",
    "mutate(d, y = do.call(action, list(file)))": "unlink",
    "mutate(d, y = map_int(file, base::unlink))": "base::unlink",
    "mutate(d, y = glue::glue('{mark(x)}'))": "file.create",
    "write.csv(d, mark('out.csv'))": "file.create",
}
OTHERS = """
passing(d, mark(x))
mutate(d, y = endless(x))
if (FALSE) data.table::fread("touch fetched")
"""


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("effects")
    code = OPENING + "\n".join([*HARMLESS, *HARMFUL]) + OTHERS
    script = read_script(write_script(folder, code, ".R"))
    with (
        pytest.MonkeyPatch.context() as patch,
        RepeatableTrace(script, RunOptions(cwd=folder, unconfined=True)) as trace,
    ):
        patch.setattr(rerun, "_SECONDS", 0.5)
        *events, end = trace
        assert end.failure is None
        trace.steps = {step.site.span.text: step for step in events if isinstance(step, StepRan)}
        yield trace


@pytest.mark.parametrize("code", HARMLESS)
def test_code_that_only_gives_a_value_runs(trace, code):
    again = trace.rerun(trace.steps[code], {})
    assert isinstance(again, StepRan), again


@pytest.mark.parametrize(
    ("code", "name"), [*HARMFUL.items(), ("mutate(table, passed = {{ code }})", "file.create")]
)
def test_code_that_may_have_an_effect_does_not(trace, code, name):
    refusal = NoResult(f"{name}() is not known to be free of effects", was_tried=False)
    assert trace.rerun(trace.steps[code], {}) == refusal


def test_a_load_is_rehearsed_only_on_a_file(trace):
    (site,) = (site for site in trace.sites if site.span.text.startswith("data.table::fread"))
    assert isinstance(trace.rehearse(site, {}), NoResult)
    assert not trace.as_the_run_sees(trace.folder / "fetched").exists()


def test_a_probe_that_does_not_end_is_stopped_and_r_goes_on(trace):
    step = trace.steps["mutate(d, y = endless(x))"]
    stopped = trace.rerun(step, {step.inputs[0].id: Alteration(sources={"x": [0, None, 2]})})
    assert "time limit" in stopped.message and not stopped.was_tried
    assert isinstance(trace.rerun(step, {}), StepRan)
