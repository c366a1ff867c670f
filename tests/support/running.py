"""Running a piece of code through the product."""

import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from unwrangle.api.languages import start_trace
from unwrangle.api.running import run_options
from unwrangle.tracer.documents import read_script


def write_script(folder, code, suffix):
    path = Path(folder, f"script{suffix}")
    path.write_text(textwrap.dedent(code).lstrip("\n"), "utf-8")
    return path


def explain_code(code, suffix, **options):
    """The explanation of a script that runs in an empty folder."""
    from unwrangle import explain

    with tempfile.TemporaryDirectory() as folder:
        return explain(write_script(folder, code, suffix), **{"cwd": folder, **options})


def trace_code(code, suffix, **how):
    """The events of a script that runs in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        script = read_script(write_script(folder, code, suffix))
        with start_trace(script, run_options({"cwd": folder, **how})) as trace:
            return list(trace)


def command(*words, cwd, **options):
    """One run of the `unwrangle` command."""
    words = [sys.executable, "-P", "-m", "unwrangle", *map(str, words)]
    options = {"encoding": "utf-8", **options}
    return subprocess.run(words, cwd=cwd, capture_output=True, check=False, **options)
