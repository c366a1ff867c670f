"""Tracing a Python script, document or notebook."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from threading import Lock

from unwrangle.core.errors import Refusal
from unwrangle.core.event import RunOptions
from unwrangle.core.source import Script, Source
from unwrangle.tracer.channel import Message, Trace
from unwrangle.tracer.documents import read_script
from unwrangle.tracer.magics import as_python
from unwrangle.tracer.parse import assure_syntax, parse

_START = Path(__file__).resolve().parent / "worker" / "start.py"


def trace(script: Script, options: RunOptions) -> Trace:
    return PythonTrace(script, options)


class PythonTrace(Trace):
    def __init__(self, script: Script, options: RunOptions) -> None:
        super().__init__(script, options)
        self._sources = [s for s in script.sources if s.runs and s.language == "python"]
        self._plans: list[Message] = []
        self._planning = Lock()

    def start(self) -> None:
        assure_syntax(self._sources)
        self.notes += [
            f"The chunk on line {source.first_line - 1} was run whatever its `eval` option says, "
            "since that is R code."
            for source in self._sources
            if source.condition
        ]
        if self.script.form == "script":
            self.write_scratch("script", self._sources[0].text)
        with self._planning:
            # The worker runs the script's opening imports while it is parsed here.
            self.launch([self._python(), str(_START), self._path(), *self.options.arguments])
            self._plans = [self.plan(source) for source in self._sources]

    @property
    def settings(self) -> Message:
        return {**super().settings, "form": self.script.form}

    def answer(self, request: Message) -> object:
        with self._planning:
            if "module" not in request:
                return self._plans
            path = request["module"]
            try:
                text = read_script(Path(path)).sources[0].text
                return self.plan(Source(self._shown(path), text, "python"))
            except Refusal as refusal:
                self.notes.append(f"The steps in {self._shown(path)} are not shown. {refusal}")
                return None

    def plan(self, source: Source) -> Message:
        from unwrangle.tracer.instrument import instrument

        self.programs += parse([source])
        text, magics = as_python(source)
        return {
            "program": len(self.programs) - 1,
            "text": text,
            "written": source.text if magics else None,
            "first_line": source.first_line,
            "cell": source.cell,
            "may_fail": source.may_fail,
            "magics": [
                [source.line_at(magic.start) - source.first_line + 1, magic.command, magic.target]
                for magic in magics.values()
            ],
            **instrument(self.programs[-1], self.sites, self.functions),
        }

    def _python(self) -> str:
        python = self.options.python or sys.executable
        return os.path.abspath(python) if os.sep in python else python

    def _path(self) -> str:
        """The script as the user would name it from the folder in which it runs."""
        path = self.script.path
        return str(path if self.folder == Path.cwd() else path.absolute())

    def _shown(self, module: str) -> str:
        """A module's path, in the way in which the script's own was given."""
        script = self.script.path
        beside = os.path.relpath(os.path.realpath(module), script.resolve().parent)
        return os.path.normpath(script.parent / beside)
