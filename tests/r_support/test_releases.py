"""What rests on R's own workings, in base R alone. `make test-r` runs it on other releases of R.

A later R is imitated by hiding C functions from the worker, and by a profile that changes base R.
"""

import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.r_tracing import cells, codes, traced
from support.running import command
from unwrangle.core.event import Deferred, StepMissed
from unwrangle.r_support.checkup import check_r

WORKER = Path(__file__).parents[2] / "r_support" / "worker"
SCRIPT = """
    d <- read.csv("in.csv")
    mark <- function(t, by = stop("forced"), ...) {
      t$one <- { cat("value first\\n"); 1 }
      subset(t, FALSE && by, ...)
    }
    outer <- function(...) mark({ cat("table second\\n"); d }, ...)
    none <- outer(select = x)
    stack <- function(...) rbind(...); both <- stack(d, d)
    delayedAssign("never", stop("forced")); makeActiveBinding("live", stop, environment())
    named <- data.frame(head(d)$x); print(named); print(d |> head(2) |> tail(1))
    source("more.R"); saveRDS(mark, "mark.rds"); print(body(readRDS("mark.rds"))[[3]])
    write.csv(d, "out.csv"); print(body(unlink)[[1]]); unlink("gone.txt")
"""
STEPS = [
    'read.csv("in.csv")',
    't$one <- { cat("value first\\n"); 1 }',
    "subset(t, FALSE && by, ...)",
    "rbind(...)",
    "head(d)",
    "data.frame(head(d)$x)",
    "head(2)",
    "tail(1)",
    "unique(d)",
    'write.csv(d, "out.csv")',
]
OLD = {"out.csv": "old", "gone.txt": "old"}

PRIVATE = "Rf_findVarInFrame PRVALUE PRENV R_PromiseExpr R_existsVarInFrame R_BindingIsActive"
BINDINGS = "R_GetBindingType R_getVar R_DelayedBindingExpression R_DelayedBindingEnvironment"
DOTS = """
    R_DotsLength R_DotsNames R_GetDotType R_DotsElt R_DotDelayedExpression R_DotDelayedEnvironment
"""
ACCESSORS = "R_ClosureFormals FORMALS R_ClosureExpr R_ClosureEnv CLOENV R_ParentEnv ENCLOS"
HIDING = """
import ctypes
find = ctypes.CDLL.__getitem__
ctypes.CDLL.__getitem__ = lambda self, name: find(self, "gone" if name in {names!r} else name)
"""
CHANGING = """local({{
  home <- asNamespace("{package}"); unlockBinding("{name}", home)
  fn <- home[["{name}"]]; {change}; assign("{name}", fn, home)
}})
"""


def fill(folder):
    (folder / "in.csv").write_text("x,y\n1,a\n2,b\n")
    (folder / "more.R").write_text("e <- unique(d)\n")
    for name, text in OLD.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = fill(tmp_path_factory.mktemp("plain"))
    (folder / "script.R").write_text(SCRIPT)
    return subprocess.check_output(["Rscript", "script.R"], cwd=folder, text=True)


@pytest.fixture(scope="module")
def has_binding_api():
    asked = ["Rscript", "--default-packages=NULL", "-e", "cat(getRversion() >= '4.6')"]
    return subprocess.check_output(asked) == b"TRUE"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder := tmp_path / "work").mkdir()
    return fill(folder)


@pytest.fixture
def hide(tmp_path, monkeypatch):
    def hide(names):
        (tmp_path / "sitecustomize.py").write_text(HIDING.format(names=names.split()))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return hide


def change(folder, name, change, package="base"):
    (folder / ".Rprofile").write_text(CHANGING.format(package=package, name=name, change=change))


def respelt(old, new):
    return f"fn <- eval(parse(text = gsub(r'({old})', '{new}', deparse(fn))), home)"


def kept(run):
    files = run.end.files
    return {file.path: Path(file.old_version).read_text() for file in files if file.old_version}


def said(run):
    return " ".join(part.message for part in run.end.unexamined)


def ran(folder, printed):
    run = traced(folder, SCRIPT)
    assert (run.end.failure, run.stdout, run.stderr) == (None, printed, "")
    assert not [event for event in run.events if isinstance(event, StepMissed)]
    return run


def assert_whole(run):
    assert (codes(run.steps), kept(run), said(run)) == (STEPS, OLD, "")
    edit, subset, rbind = run.steps[1:4]
    assert edit.inputs == run.steps[0].outputs
    assert cells(edit.outputs[0])["one"] == [1, 1]
    assert isinstance(subset.values["by"], Deferred)
    assert [(name, node.id) for name, node in subset.values["..."].arguments] == [("select", "x")]
    assert rbind.values["..."] == [*run.steps[0].outputs] * 2


def test_all_is_traced_and_nothing_is_forced(folder, printed):
    assert_whole(ran(folder, printed))


def test_every_optional_entry_point_is_tried_here():
    source = "".join(path.read_text() for path in WORKER.glob("*.py"))
    optional = re.findall(r'(?:entry_point|_accessor)\("[^"]*", (".*")\)', source)
    listed = f"{PRIVATE} {BINDINGS} {DOTS} {ACCESSORS}".split()
    assert sorted(re.findall(r"\w+", " ".join(optional))) == sorted(listed)


def test_no_name_is_defined_twice_in_the_one_environment_of_our_r_code():
    source = "".join(path.read_text() for path in WORKER.glob("*.R"))
    names = Counter(re.findall(r"^([\w.]+) <- ", source, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_r_s_own_functions_stand_in_for_the_accessors(folder, printed, hide):
    hide(ACCESSORS)
    assert_whole(ran(folder, printed))


@pytest.mark.parametrize("name", f"{PRIVATE} {BINDINGS} {DOTS}".split())
def test_without_one_entry_point(folder, printed, hide, has_binding_api, name):
    if not has_binding_api and name not in PRIVATE:
        pytest.skip("new in R 4.6")
    hide(name)
    run = ran(folder, printed)
    if has_binding_api:
        assert_whole(run)
    else:
        assert (run.steps, kept(run)) == ([], OLD)
        assert "No step is traced" in said(run)


def test_the_newest_r_needs_no_private_entry_point(folder, printed, hide, has_binding_api):
    if not has_binding_api:
        pytest.skip("R has an API for bindings only since 4.6")
    hide(f"{PRIVATE} FORMALS CLOENV ENCLOS")
    assert_whole(ran(folder, printed))
    hide(f"{PRIVATE} {DOTS}")
    run = ran(fill(folder), printed)
    assert (codes(run.steps), "`...`" in said(run)) == (STEPS, True)


def test_doctor_and_explain_say_what_is_lost(folder, hide):
    hide(f"{PRIVATE} {BINDINGS}")
    assert "No step is traced" in check_r().problem
    (folder / "a.R").write_text("d <- head(cars); cat('ran')")
    done = command("explain", "a.R", "--fail-on", "unexamined", cwd=folder)
    assert ("ran" in done.stdout + done.stderr, "No step is traced" in done.stdout) == (True, True)
    assert done.returncode == 3


def test_without_what_is_essential_the_r_is_blamed_and_not_rpy2(hide):
    hide("R_NewEnv")
    assert "lacks something that unwrangle needs: R_NewEnv" in check_r().problem


def test_with_other_bytecode_nested_steps_are_lost_but_no_tap_shows(folder, printed, monkeypatch):
    change(folder, "Opcodes.argc", "fn$DOLLAR.OP <- 3", "compiler")
    monkeypatch.setenv("R_ENABLE_JIT", "0")
    run = ran(folder, printed.replace(".Internal\n", "`{`\n"))  # only a hook shows, in a body
    assert codes(run.steps) == [step for step in STEPS if not re.match("head|tail", step)]
    assert (kept(run), "has changed its bytecode" in said(run)) == (OLD, True)
    monkeypatch.chdir(folder)
    assert "has changed its bytecode" in check_r().losses[0]


@pytest.mark.parametrize("variable", ["ei", "exprs"])
def test_with_another_source_function_the_file_runs_untraced(folder, printed, variable):
    change(folder, "source", respelt(rf"\b{variable}\b", "renamed"))
    run = ran(folder, printed)
    assert codes(run.steps) == [step for step in STEPS if step != "unique(d)"]
    assert "Files that source() runs are not traced" in said(run)
    assert said(traced(folder, "x <- 1")) == ""


def test_a_hook_that_no_longer_fits_says_that_no_copies_are_kept(folder, printed):
    change(folder, "unlink", respelt(r"\bx\b", "paths"))
    run = ran(folder, printed)
    assert (codes(run.steps), kept(run)) == (STEPS, {"out.csv": "old"})
    assert "No copies are kept of the files that base::unlink()" in said(run)


def test_if_functions_cannot_be_replaced_the_steps_are_still_traced(folder):
    change(folder, "unlockBinding", "fn <- function(...) stop('sealed')")
    run = traced(folder, 'd <- read.csv("in.csv") |> head(1); write.csv(d, "out.csv"); cat("end")')
    assert (codes(run.steps), run.stdout) == ([STEPS[0], "head(1)"], "end")
    assert "No copies are kept of the files that base::file()" in said(run)


def test_if_r_no_longer_announces_packages_that_is_said(folder, printed):
    change(folder, "loadNamespace", respelt("getHook", "(function(...) NULL)"))
    assert "files that packages overwrite or remove" in said(ran(folder, printed))


def test_port_compare_and_unchain(folder):
    (folder / "a.R").write_text(
        "above <- function(t, limit) { t$z <- t$x * 2; subset(t, z > limit) }\n"
        'd <- read.csv("in.csv")\n'
        "top <- above(d, 2) |> transform(w = x + 1) |> head(5)\n"
        'write.csv(top, "out.csv", row.names = FALSE)\n'
    )
    for words in (
        ["port", "a.R", "-o", "a.py"],
        ["compare", "a.R", "a.py"],
        ["unchain", "a.R", "--check"],
    ):
        done = command(*words, cwd=folder)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "|>" not in done.stdout
    assert (folder / "out.csv").read_text() == "old"


def test_a_step_that_stays_in_r_is_checked_in_the_r_that_was_named(folder, monkeypatch):
    rscript = shutil.which("Rscript")
    monkeypatch.setenv("R_HOME", str(folder / "another R"))
    (folder / "a.R").write_text(
        'd <- read.csv("in.csv")\nd$p <- besselJ(d$x, 1)\nwrite.csv(d, "o.csv")'
    )
    done = command("port", "a.R", "--keep-r", "-o", "a.py", "--r", rscript, cwd=folder)
    assert "1 still runs in R" in " ".join(done.stdout.split()), done.stdout + done.stderr
