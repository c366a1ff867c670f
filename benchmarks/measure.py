"""The wall time of a command, and the most memory that all its processes held at once."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

_QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
_FINE = (0, 3)


def seconds(command: Sequence[str], folder: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, check=False, **_QUIET)
    if done.returncode not in _FINE:
        raise SystemExit(f"{' '.join(command)} ended with status {done.returncode}")
    return time.perf_counter() - start


def peak_bytes(command: Sequence[str], folder: Path) -> int:
    """Measured in a run of its own, since watching slows it. Shared pages count once."""
    peak = 0
    with psutil.Popen(command, cwd=folder, **_QUIET) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                held = [one.memory_full_info() for one in (run, *run.children(recursive=True))]
                peak = max(peak, sum(getattr(memory, "pss", memory.rss) for memory in held))
            time.sleep(0.02)
    return peak
