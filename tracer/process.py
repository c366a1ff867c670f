"""The worker process: starting it, hearing from it, and making sure that it ends."""

from __future__ import annotations

import json
import marshal
import os
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unwrangle.core.event import RunOptions
from unwrangle.tracer.guard.supervisor import program
from unwrangle.tracer.worker.link import VARIABLE, write_all

if TYPE_CHECKING:
    from unwrangle.tracer.guard.base import Guard

_POLL_SECONDS = 0.05


class Worker:
    """Each line from the process goes to `hear` on a thread of its own; None follows the last.

    The process stays in our process group, so that it can read the terminal and gets Ctrl-C.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        folder: Path,
        environment: Mapping[str, str],
        options: RunOptions,
        settings: Mapping[str, Any],
        hear: Callable[[bytes | None], None],
        guard: Guard | None = None,
    ) -> None:
        self.timed_out = False
        self._hear = hear
        self._from_worker, its_output = os.pipe()
        its_input, self._to_worker = os.pipe()
        its_lifeline, self._lifeline = os.pipe()
        channel = json.dumps({**settings, "send": its_output, "receive": its_input})
        orders = {
            "command": list(command),
            "folder": str(folder),
            "environment": {**environment, VARIABLE: channel},
            "channel": [its_output, its_input],
            "scratch": [settings["scratch"]],
            "path": sys.path,
            "is_check": guard is not None,
        }
        try:
            self._process = subprocess.Popen(
                [*program("supervisor"), str(its_lifeline)],
                stdout=options.stdout,
                stderr=options.stderr,
                pass_fds=(its_output, its_input, its_lifeline),
            )
        except OSError:
            self._close_pipes()
            raise
        finally:
            for end in (its_output, its_input, its_lifeline):
                os.close(end)
        write_all(self._lifeline, marshal.dumps(guard.applied_to(orders) if guard else orders))
        limit = options.time_limit
        self._deadline = None if limit is None else time.monotonic() + limit
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def status(self) -> int:
        """As `subprocess` gives it: negative for a signal."""
        return self._process.wait()

    def send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # its death is reported by the listener
            write_all(self._to_worker, json.dumps(message).encode() + b"\n")

    def close(self) -> None:
        self._stop()
        self._listener.join()
        self._close_pipes()

    def _close_pipes(self) -> None:
        for end in (self._from_worker, self._to_worker, self._lifeline):
            os.close(end)

    def _listen(self) -> None:
        try:
            self._read_lines()
            while not self._ended(_POLL_SECONDS):
                pass
        finally:
            self._hear(None)

    def _read_lines(self) -> None:
        unfinished = bytearray()
        with selectors.DefaultSelector() as selector:
            selector.register(self._from_worker, selectors.EVENT_READ)
            while True:
                # A child that outlives the script holds the pipe open, so its end is no sign.
                ended = self._ended(0)
                if not selector.select(0 if ended else _POLL_SECONDS):
                    if ended:
                        return
                    continue
                if not (piece := os.read(self._from_worker, 1 << 20)):
                    return
                unfinished += piece
                if b"\n" in piece:
                    *lines, unfinished = unfinished.split(b"\n")
                    for line in lines:
                        self._hear(bytes(line))

    def _ended(self, patience: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
            return True
        if self._deadline is not None and time.monotonic() > self._deadline:
            self.timed_out = True
            self._stop()
        return False

    def _stop(self) -> None:
        """Have the supervisor end the process and all that it started."""
        with suppress(BrokenPipeError):
            os.write(self._lifeline, b".")
        self._process.wait()
