"""A killed unwrangle leaves no process and no scratch folder."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from support.running import write_script

DETACHING = """
    import subprocess, time
    subprocess.run("setsid sleep 600 &", shell=True)
    time.sleep(600)
"""


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("words", "way", "sign"),
    [
        (["explain"], "", signal.SIGKILL),
        (["explain"], "", signal.SIGTERM),
        (["explain", ".", "--yes", "--jobs", "2"], "", signal.SIGKILL),
        (["unchain", "--check"], "overlay", signal.SIGKILL),
        (["unchain", "--check"], "stand-in", signal.SIGKILL),
    ],
)
def test_all_that_a_script_started_ends_with_unwrangle(tmp_path, words, way, sign):
    (scratch := tmp_path / "scratch").mkdir()
    script = write_script(tmp_path, DETACHING, ".py")
    words = [sys.executable, "-P", "-m", "unwrangle", *words, *[script] * ("." not in words)]
    environment = {**os.environ, "TMPDIR": str(scratch), "UNWRANGLE_GUARD": way}
    with psutil.Popen(words, cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL) as process:
        family = []
        while process.poll() is None and not any(map(has_detached, family)):
            time.sleep(0.05)
            family = process.children(recursive=True)
        process.send_signal(sign)
    assert family
    deadline = time.monotonic() + 60
    while (left := list(filter(is_alive, family))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for process in left:
        process.kill()
    assert left == []
    assert [path for path in scratch.rglob("*") if path.name in ("plans", "tree")] == []


def has_detached(process):
    try:
        return process.name() == "sleep" and process.parent().name() != "sh"
    except psutil.NoSuchProcess:
        return False
