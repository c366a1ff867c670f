"""A run of a script in a worker, as a stream of events. Each language's tracer extends this.

Nothing here imports pandas or Arrow, so that the script is already running while they load.
"""

from __future__ import annotations

import itertools
import json
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from queue import Queue
from typing import TYPE_CHECKING, Any, Self

from unwrangle.core.errors import Refusal
from unwrangle.core.event import (
    Event,
    Failure,
    Finished,
    RunOptions,
    Site,
    StepMissed,
    StepRan,
    StepRepeated,
    Unexamined,
)
from unwrangle.core.source import Place, Script
from unwrangle.core.syntax import Function, Node, Program
from unwrangle.tracer.process import Worker
from unwrangle.tracer.versions import Versions

if TYPE_CHECKING:
    from unwrangle.core.table import Column
    from unwrangle.tracer.decoding import Decoder

Message = dict[str, Any]


class Trace:
    """A context manager that starts the script. Iterating gives its events, `Finished` last."""

    def __init__(self, script: Script, options: RunOptions) -> None:
        self.script = script
        self.options = options
        own_folder = Path() if script.form == "script" else script.path.parent
        self.folder = (options.cwd or own_folder).absolute()
        self.programs: list[Program] = []
        # The worker names each of these by its position.
        self.sites: list[Site] = []
        self.functions: list[Function] = []
        self.nodes: list[Node] = []
        self.table_numbers: Iterator[int] = itertools.count(1)
        self.versions = Versions(self.folder, options.sandbox)
        self.notes: list[str] = []
        self.unexamined: list[Unexamined] = []
        self.takes_turns = False
        """Whether another language's worker runs some of the document's chunks."""
        self.messages: Queue[Message | BaseException | None] = Queue()
        self._worker: Worker | None = None
        self._failure: Failure | None = None
        self._tallies: dict[tuple[int, ...], Message] = {}
        self._variables: dict[str, str] = {}

    def start(self) -> None:
        """Parse and instrument the script, and `launch` its worker."""
        raise NotImplementedError

    def answer(self, request: Message) -> object:
        """Reply to the worker's question. It waits, and this runs beside the events' reader."""
        raise NotImplementedError

    def column(self, message: Message) -> Column:
        return self.decoder.column(message)

    def place(self, message: Message) -> Place | None:
        """Where the script failed."""
        if message.get("site") is not None:
            return self.sites[message["site"]].span.place
        if message.get("program") is None:
            return None
        source = self.programs[message["program"]].source
        line = source.first_line + message["line"] - 1
        return Place(source.path, line, line, source.cell)

    def exit_status(self) -> int:
        return self._worker.status if self._worker else int(self._failure is not None)

    @cached_property
    def decoder(self) -> Decoder:
        from unwrangle.tracer.decoding import Decoder

        return Decoder(self.functions, self.nodes, self.table_numbers)

    @property
    def settings(self) -> Message:
        """What the worker's end of the channel needs to know."""
        sandbox = self.options.sandbox
        return {
            "scratch": str(self.scratch),
            "kept": str(self.versions.kept),
            "takes_turns": self.takes_turns,
            "sandbox": sandbox and str(sandbox.resolve()),
        }

    def launch(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        self._worker = Worker(
            command,
            folder=self.folder,
            environment=os.environ if env is None else env,
            options=self.options,
            settings=self.settings,
            hear=self.hear,
        )

    def write_scratch(self, name: str, text: str) -> Path:
        try:
            (self.scratch / name).write_bytes(text.encode())
        except OSError as error:
            raise _no_scratch(error) from None
        return self.scratch / name

    def send(self, message: object) -> None:
        if self._worker:
            self._worker.send(message)

    def hear(self, line: bytes | None) -> None:
        """Take a line from the worker, or None at its end."""
        try:
            message = None if line is None else json.loads(line)
            if message and message["kind"] == "ask":
                self.send(self.answer(message["request"]))
            elif message and message["kind"] == "file":  # needed even if nobody reads the events
                self.versions.note(message)
            else:
                self.messages.put(message)
        except Exception as error:
            self.messages.put(error)

    def __enter__(self) -> Self:
        try:
            self.scratch = Path(tempfile.mkdtemp(prefix="unwrangle-")).resolve()
        except OSError as error:
            raise _no_scratch(error) from None
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._worker:
                self._worker.close()
                self._worker = None
            if not self.takes_turns:
                self.versions.settle()
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)

    def __iter__(self) -> Iterator[Event]:
        yield from self.until_turn()

    def until_turn(self) -> Iterator[Event]:
        """The events up to the end, or until the worker waits for its turn at a chunk."""
        while (message := self.messages.get()) is not None:
            if isinstance(message, BaseException):
                raise message
            if message["kind"] == "turn":
                return
            if message["kind"] in ("step", "missed"):
                yield self._event(message)
            else:
                self._take(message)
        yield from map(self._event, self._tallies.values())
        yield self._finished()

    def _take(self, message: Message) -> None:
        match message["kind"]:
            case "column":
                self.decoder.hold(self.decoder.columns, message, self.column)
            case "table":
                self.decoder.hold(self.decoder.tables, message, self.decoder.table)
            case "release":
                self.decoder.release(message)
            case "tally":  # a running count of passes, sent early in case the worker dies
                key = message["site"], *message["callers"]
                self._tallies[key] = {**message, "kind": "repeated"}
            case "pause":
                self.send(True)
            case "note":
                self.notes.append(message["text"])
            case "unexamined":
                self.unexamined.append(Unexamined(message["text"], self.place(message)))
            case "failure":
                self._failure = Failure(message["message"], self.place(message))
            case "variables" if message["tables"]:
                ids, named = self.decoder.table_ids, message["tables"].items()
                self._variables = {name: ids[table] for name, table in named if table in ids}
            case "refusal":
                raise Refusal(message["message"])

    def _event(self, message: Message) -> Event:
        site = self.sites[message["site"]]
        callers = tuple(self.sites[caller] for caller in message.get("callers", ()))
        if message["kind"] == "missed":
            return StepMissed(site, callers, message["fault"])
        if message["kind"] == "repeated":
            rows = message.get("fewest_rows"), message.get("most_rows")
            return StepRepeated(site, callers, message["passes"], *rows)
        decoder = self.decoder
        files = [(self.versions.shown(path), use) for path, use in message.get("files", ())]
        try:
            return StepRan(
                site,
                decoder.values(message.get("values")),
                tuple(decoder.tables[table] for table in message["inputs"]),
                tuple(decoder.tables[table] for table in message["outputs"]),
                callers,
                tuple(dict.fromkeys(files)),
                message.get("random", "no"),
                message.get("clock", False),
            )
        except Exception as error:
            return StepMissed(site, callers, f"{type(error).__name__}: {error}")
        finally:
            decoder.drop_files()

    def _finished(self) -> Finished:
        status, failure = self.exit_status(), self._failure
        if self._worker and self._worker.timed_out:
            limit = f"{self.options.time_limit:g} s"
            failure = Failure(f"The script was stopped at its time limit of {limit}.")
        elif status < 0 and not failure:
            failure = Failure(_death(-status))
        elif status and not failure:
            failure = Failure(f"The script ended with exit status {status}.")
        notes = tuple(dict.fromkeys(self.notes))
        files = () if self.takes_turns else self.versions.settle()
        unexamined = tuple(dict.fromkeys(self.unexamined))
        return Finished(status, failure, files, self._variables, notes, unexamined)


def _no_scratch(error: OSError) -> Refusal:
    return Refusal(
        f"Cannot write scratch files: {error.strerror}. Set TMPDIR to a folder with room."
    )


def _death(number: int) -> str:
    if number == signal.SIGKILL:
        return "The script's process was killed (SIGKILL), perhaps for lack of memory."
    return f"The script's process was ended by signal {number} ({signal.strsignal(number)})."
