"""Tracing one cell in this very process, among the variables of a running session."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from unwrangle.core.event import RunOptions
from unwrangle.core.source import Script, Source
from unwrangle.tracer.channel import Message
from unwrangle.tracer.trace import PythonTrace
from unwrangle.tracer.worker.cells import compile_cell, run_cell
from unwrangle.tracer.worker.failures import drop_our_frames, report_failure
from unwrangle.tracer.worker.link import Link
from unwrangle.tracer.worker.recorder import Recorder


class LiveTrace(PythonTrace):
    """Entering it runs the cell. Its events are then ready to be read."""

    def __init__(self, code: str, name: str, namespace: dict[str, Any]) -> None:
        # The code starts on the line after the magic.
        self._source = Source(name, code, "python", first_line=2)
        super().__init__(Script(Path(name), "script", code, "utf-8", (self._source,)), RunOptions())
        self._namespace = namespace
        self.value: Any = None
        """That of the cell's last expression."""
        self.error: BaseException | None = None

    def start(self) -> None:
        plan = self.plan(self._source)
        recorder = Recorder(_DirectLink(self))
        try:
            code = compile_cell(recorder, plan, f"<{self._source.path}>")
            self.value = run_cell(code, self._namespace)
        except (Exception, SystemExit) as error:
            report_failure(recorder, error)
            drop_our_frames(error)
            self.error = error
        finally:
            recorder.finish(self._namespace)
            self.hear(None)


class _DirectLink(Link):
    def __init__(self, trace: LiveTrace) -> None:
        super().__init__(trace.settings)
        self._trace = trace

    def send(self, *messages: Message) -> None:
        for message in messages if self.open else ():
            self._trace.hear(json.dumps(message).encode())

    def pace(self, written: int) -> None:
        """There is nobody to wait for: the events are read once the cell is over."""
