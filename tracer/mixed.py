"""A document with chunks in both languages: a worker for each, taking turns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from unwrangle.core.errors import Refusal
from unwrangle.core.event import Event, Finished, RunOptions
from unwrangle.core.source import Language, Script
from unwrangle.core.syntax import Argument, Attribute, Index, Name, Program, assigned_names, walk
from unwrangle.tracer.channel import Trace

Tracer = Callable[[Script, RunOptions], Trace]
_BRIDGES = {"r": "py", "python": "r"}
"""The name under which reticulate shows each language the other's variables."""


class MixedTrace(Trace):
    """R's worker knits the document, and waits while Python's runs a chunk."""

    def __init__(
        self, script: Script, options: RunOptions, tracers: Mapping[Language, Tracer]
    ) -> None:
        super().__init__(script, options)
        self._running = ExitStack()
        self._traces: dict[Language, Trace] = {}
        for language in script.languages:
            trace = self._traces[language] = tracers[language](script, options)
            trace.whole, trace.texts = self, self.texts
            trace.versions, trace.table_numbers = self.versions, self.table_numbers

    def start(self) -> None:
        for trace in self._traces.values():
            self._running.enter_context(trace)
            _refuse_shared_variables(trace.programs)
        self._gather_programs()

    def __exit__(self, *_: object) -> None:
        try:
            self._running.close()
        finally:
            super().__exit__()

    def __iter__(self) -> Iterator[Event]:
        ends: dict[Language, Finished] = {}
        r: Any = self._traces["r"]
        python: Any = self._traces["python"]
        yield from self._turn("python", ends)
        yield from self._turn("r", ends)
        while "r" not in ends:
            if "python" not in ends:
                python.run_chunk(r.chunks.python_turn)
                yield from self._turn("python", ends)
            r.send("python" not in ends)
            yield from self._turn("r", ends)
        if "python" not in ends:
            python.send(None)
            yield from self._turn("python", ends)
        self._gather_programs()
        worst = next((end for end in ends.values() if end.failure), Finished(0))
        whole = replace(
            worst,
            variables={name: id for end in ends.values() for name, id in end.variables.items()},
            unexamined=tuple(dict.fromkeys(gap for end in ends.values() for gap in end.unexamined)),
        )
        yield self.with_files(whole)

    def _turn(self, language: Language, ends: dict[Language, Finished]) -> Iterator[Event]:
        for event in self._traces[language].until_turn():
            if isinstance(event, Finished):
                ends[language] = event
            else:
                yield event

    def _gather_programs(self) -> None:
        self.programs = [program for trace in self._traces.values() for program in trace.programs]


def _refuse_shared_variables(programs: list[Program]) -> None:
    nodes = [node for program in programs for node in walk(program.body)]
    own = {name for program in programs for name in assigned_names(program.body)}
    own |= {node.name for node in nodes if isinstance(node, Argument) and node.name}
    for node in nodes:
        if isinstance(node, (Attribute, Index)) and isinstance(node.owner, Name):
            bridge = _BRIDGES[node.span.source.language]
            if node.owner.id == bridge and bridge not in own:
                raise Refusal(
                    f"{node.span.place}: `{node.span.text}` shares a variable between R and "
                    "Python, which are traced in separate processes. Hand the table over in a "
                    "file: write it in one chunk and read it in the next."
                )
