"""R scripts in awkward surroundings."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from support.r_tracing import plain, traced
from support.running import command, write_script
from unwrangle.core.event import StepMissed


def test_ctrl_c_leaves_no_process_and_no_scratch(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    code = "d <- head(cars); cat(Sys.getpid(), '\\n'); flush(stdout()); Sys.sleep(60)"
    words = ["explain", write_script(tmp_path, code, ".R"), "-o", tmp_path / "out.txt"]
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "unwrangle", *words],
        env={**os.environ, "TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        worker = int(process.stdout.readline())
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert (process.returncode, list(scratch.iterdir())) == (130, [])
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_the_script_reads_our_stdin_from_a_path_with_spaces(tmp_path):
    script = tmp_path / "größe 1.r"
    script.write_bytes(b'\xef\xbb\xbfd <- read.csv(file("stdin"))\r\ncat(d$x, "a\r\nb")')
    done = command("explain", script, "-o", "out.txt", cwd=tmp_path, input="x\n1\n2\n")
    assert (done.returncode, done.stdout) == (0, "1 2 a\nb")


def test_files_are_named_from_where_the_run_began(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "more.R").write_text("e <- head(d); write.csv(e, 'e.csv')")
    code = "d <- head(cars); closeAllConnections(); source('in/more.R', chdir = TRUE); setwd('/')"
    run = traced(tmp_path, code)
    assert len(run.steps) == 3
    assert [(file.path, file.use) for file in run.end.files] == [("in/e.csv", "created")]


def test_a_full_disk_costs_the_step_and_not_the_script(tmp_path):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, before[1]))
    try:
        run = traced(
            tmp_path, "big <- data.frame(x = runif(1e6)); small <- head(cars); cat('done')"
        )
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert isinstance(run.events[0], StepMissed)
    assert (len(run.steps), run.stdout, run.end.status) == (1, "done", 0)


def test_a_time_limit_stops_r(tmp_path):
    run = traced(tmp_path, "repeat {}", time_limit=0.5)
    assert "time limit" in run.end.failure.message


def test_a_sourced_file_with_a_syntax_error_fails_as_r_says(tmp_path):
    (tmp_path / "bad.R").write_text("x <- (")
    run = traced(tmp_path, "x <- 1\nsource('bad.R')")
    assert "unexpected end of input" in run.end.failure.message
    assert run.end.failure.place.line == 2


def test_an_error_in_a_sourced_file_names_that_file(tmp_path):
    (tmp_path / "bad.R").write_text("x <- 1\n\ny <- x + absent\n")
    place = traced(tmp_path, "source('bad.R')").end.failure.place
    assert (os.path.basename(place.file), place.line) == ("bad.R", 3)


def test_a_full_stack_is_reported_with_its_line(tmp_path):
    code = "options(expressions = 5e5)\nf <- function() f()\nf()\n"
    run = traced(tmp_path, code)
    assert run.stderr.splitlines()[0] == run.end.failure.message
    assert run.end.failure.message[:20] == plain(tmp_path, code).stderr[:20]
    assert run.end.failure.place.line == 3
