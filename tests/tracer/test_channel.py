"""However a run ends, it is reported, and leaves no process and no scratch file behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.running import write_script
from support.tracing import trace_in, traced
from unwrangle.core.errors import Refusal
from unwrangle.core.event import RunOptions, StepMissed, StepRan
from unwrangle.tracer.documents import read_script
from unwrangle.tracer.python.trace import PythonTrace

TABLE = "import os, sys, time, numpy as np, pandas as pd\ndf = pd.DataFrame({'a': [1, 2]})\n"
SPAWNING = """
    import os, subprocess, time
    child = subprocess.Popen(["sleep", "60"])
    print(os.getpid(), child.pid, flush=True)
    time.sleep(60)
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


def assert_gone(pids):
    assert pids
    for pid in pids:
        command = ["ps", "-o", "stat=", "-p", pid]
        state = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        assert state.strip()[:1] in ("", "Z")


def test_a_killed_worker_keeps_its_steps_and_counts(tmp_path):
    code = TABLE + "for n in range(5): df.head(); time.sleep(0.11)\nos.kill(os.getpid(), 9)"
    *_, counted, end = trace_in(tmp_path, code).events
    assert counted.passes == 2
    assert "killed" in end.failure.message


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("import os; os._exit(0)", 0, None),
        ("import os; os._exit(4)", 4, "exit status 4"),
        ("raise SystemExit", 0, None),
        ("import ctypes; ctypes.string_at(0)", -signal.SIGSEGV, "signal 11"),
        ("raise KeyboardInterrupt", -signal.SIGINT, "KeyboardInterrupt"),
        ("def f(n): return f(n + 1)\nf(0)", 1, "RecursionError"),
        ("import missing_package", 1, "No module named 'missing_package'"),
        ("", 0, None),
    ],
)
def test_endings(tmp_path, code, status, message):
    run = trace_in(tmp_path, code)
    assert run.end.status == status
    assert message in run.end.failure.message if message else run.end.failure is None
    assert "tracer/worker" not in run.stderr


def test_the_time_limit_ends_the_script_and_what_it_started(tmp_path):
    run = trace_in(tmp_path, SPAWNING, time_limit=2)
    assert "time limit of 2 s" in run.end.failure.message
    assert_gone(run.stdout.split())


def test_ctrl_c_leaves_nothing_behind(tmp_path):
    path = write_script(tmp_path, SPAWNING, ".py")
    reader, writer = os.pipe()
    with (
        pytest.raises(KeyboardInterrupt),
        PythonTrace(read_script(path), RunOptions(stdout=writer)),
    ):
        pids = os.read(reader, 100).decode().split()
        raise KeyboardInterrupt
    assert_gone(pids)


def test_a_child_that_outlives_the_script_does_not_hold_up_the_trace(tmp_path):
    code = "import os, time\nif pid := os.fork(): print(pid)\nelse: time.sleep(600)"
    run = trace_in(tmp_path, code)
    os.kill(int(run.stdout), signal.SIGKILL)
    assert run.end.status == 0


def test_a_script_that_closes_our_pipe_does_not_get_our_messages(tmp_path):
    code = (
        TABLE + "os.closerange(3, 99)\nfiles = [open(f'f{n}', 'w') for n in range(40)]\ndf.head()"
    )
    assert trace_in(tmp_path, code).end.status == 0
    assert {path.read_text() for path in tmp_path.glob("f*")} == {""}


def test_a_full_disk_costs_the_step_and_not_the_script(tmp_path):
    code = TABLE + (
        "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))\n"
        "big = pd.DataFrame({'a': np.arange(50_000)})\nsmall = df.head(1)\nprint(len(big))"
    )
    run = trace_in(tmp_path, code)
    assert [type(event) for event in run.events[:-1]] == [StepRan, StepMissed, StepRan]
    assert (run.stdout, run.end.status) == ("50000\n", 0)


def test_a_table_with_too_many_columns_costs_only_its_step(tmp_path):
    run = trace_in(tmp_path, TABLE + "pd.DataFrame(np.zeros((1, 50_001)))\ndf.head(1)")
    assert [type(event) for event in run.events[:-1]] == [StepRan, StepMissed, StepRan]
    assert "more than 50,000 columns" in run.events[1].fault


def test_the_script_waits_for_a_slow_reader_and_scratch_is_released(tmp_path):
    steps = "".join(f"df = pd.DataFrame({{'a': np.full(4_000_000, {n})}})\n" for n in range(10))
    path = write_script(tmp_path, TABLE + steps + "open('done', 'w')", ".py")
    with PythonTrace(read_script(path), RunOptions(cwd=tmp_path)) as running:
        assert running.scratch.stat().st_mode & 0o077 == 0
        while not any(m and m["kind"] == "pause" for m in list(running.messages.queue)):
            time.sleep(0.05)
        assert not (tmp_path / "done").exists()
        held = [len(os.listdir(running.scratch)) for _ in running]
    assert (tmp_path / "done").exists()
    assert held[-1] <= 4


def test_two_runs_at_once_with_much_output_and_an_ascii_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")
    folders = [tmp_path / name for name in ("one folder", "other")]

    def run(folder):
        folder.mkdir()
        code = TABLE + f"df['é'] = {folder.name!r}\nprint('x' * 20_000_000)"
        return trace_in(folder, code)

    with ThreadPoolExecutor() as pool:
        for folder, done in zip(folders, pool.map(run, folders), strict=True):
            assert done.steps[-1].outputs[0]["é"].values[0].as_py() == folder.name
            assert len(done.stdout) == 20_000_001


def test_the_script_reads_our_standard_input_in_a_read_only_folder(tmp_path):
    path = write_script(tmp_path, "print(input().upper())", ".py")
    driver = (
        "import sys; from pathlib import Path; from unwrangle.core.event import RunOptions\n"
        "from unwrangle.tracer.documents import read_script\n"
        "from unwrangle.tracer.python.trace import PythonTrace\n"
        "with PythonTrace(read_script(Path(sys.argv[1])), RunOptions()) as running:\n"
        "    assert not {'pandas', 'numpy', 'pyarrow'} & set(sys.modules)\n"
        "    list(running)"
    )
    tmp_path.chmod(0o500)
    command = [sys.executable, "-P", "-c", driver, path]
    done = subprocess.run(command, cwd=tmp_path, input=b"hello\n", capture_output=True, check=True)
    tmp_path.chmod(0o700)
    assert done.stdout == b"HELLO\n"


def test_nothing_of_a_broken_script_runs(tmp_path):
    with pytest.raises(Refusal, match=r"script\.py:2:5: syntax error"):
        trace_in(tmp_path, "open('ran', 'w')\nx = = 1")
    assert not (tmp_path / "ran").exists()


def test_a_missing_python_is_refused(tmp_path):
    with pytest.raises(Refusal, match=r"Cannot start .*no-python"):
        traced(write_script(tmp_path, "", ".py"), python=str(tmp_path / "no-python"))
