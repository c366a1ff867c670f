"""The worker process: starting it, hearing from it, and making sure that it ends."""

from __future__ import annotations

import json
import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from unwrangle.core.errors import Refusal
from unwrangle.core.event import RunOptions
from unwrangle.tracer.worker.link import VARIABLE, write_all

_GRACE_SECONDS = 1.0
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
    ) -> None:
        self.timed_out = False
        self._hear = hear
        self._from_worker, its_output = os.pipe()
        its_input, self._to_worker = os.pipe()
        channel = json.dumps({**settings, "send": its_output, "receive": its_input})
        try:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env={**environment, VARIABLE: channel},
                stdout=options.stdout,
                stderr=options.stderr,
                pass_fds=(its_output, its_input),
            )
        except OSError as error:
            self._close_pipes()
            raise Refusal(
                f"Cannot start {command[0]}: {error.strerror}. Give the path of the program itself."
            ) from None
        finally:
            os.close(its_output)
            os.close(its_input)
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
        os.close(self._from_worker)
        os.close(self._to_worker)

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
        """End the process and all that it started."""
        if self._process.poll() is not None:
            return
        descendants = _descendants(self._process.pid)
        self._process.terminate()
        for pid in descendants:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        try:
            self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _descendants(pid: int) -> list[int]:
    try:
        command = ["ps", "-A", "-o", "pid=", "-o", "ppid="]
        listing = subprocess.run(command, capture_output=True, check=False).stdout
    except OSError:
        return []
    children: dict[int, list[int]] = {}
    for child, parent in map(bytes.split, listing.splitlines()):
        children.setdefault(int(parent), []).append(int(child))
    family = [pid]
    for member in family:
        family += children.pop(member, [])
    return family[1:]
