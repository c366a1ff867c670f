"""The one filter that every result passes before it is shown.

It always replaces secrets by their names. Without data it also lets through only what the
`AllowList` knows. It walks any dataclass, so a new field or message is covered as it stands.
"""

from __future__ import annotations

import datetime
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import is_dataclass, replace
from operator import is_
from pathlib import Path
from typing import Any, Protocol, TypeVar

from unwrangle.core.errors import Refusal
from unwrangle.core.event import Failure, FileUse, StepRan
from unwrangle.core.source import Script, Source
from unwrangle.core.syntax import Program
from unwrangle.privacy.allow_list import AllowList
from unwrangle.privacy.secrets import Secrets

T = TypeVar("T")
_ERROR_CLASS = re.compile(r"[\w.]+(Error|Exception)(?=:|$)")


class Traced(Protocol):
    """What a trace has met so far."""

    script: Script
    programs: list[Program]
    texts: list[tuple[str, str]]
    files_read: list[str]


class Redacted(str):
    """Text that the filter changed. The original is not printed, copied or pickled with it."""

    original: str

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def unredacted(text: T) -> T | str:
    """For a file's name in a result, where the file itself is needed."""
    return text.original if isinstance(text, Redacted) else text


class Privacy:
    """What one command may show of the runs that are attached to it."""

    def __init__(self, data: bool = True) -> None:
        self.data = data
        self.secrets, self.allowed = Secrets(), AllowList()
        self._traces: list[Traced] = []
        self._sources: set[Source] = set()
        self._programs: set[Program] = set()

    def attach(self, trace: Traced) -> None:
        self._traces.append(trace)
        self.read(trace.script.sources)
        self._catch_up()
        self._note_environment()

    def read(self, sources: Sequence[Source]) -> None:
        for source in () if self.data else sources:
            if source not in self._sources:
                self._sources.add(source)
                self.allowed.read(source)

    def learn(self, ran: StepRan) -> None:
        """Call this before the step is put into words."""
        self._catch_up()
        self.read([ran.site.span.source])
        for name, value in ran.values.items():
            self.secrets.note(name, value)
        for table in ran.outputs:
            self.secrets.note_table(table)
        if not self.data:
            self.allowed.learn(ran)

    def _catch_up(self) -> None:
        for program in (program for trace in self._traces for program in trace.programs):
            if program not in self._programs:
                self._programs.add(program)
                self.secrets.read(program)
                self.read([program.source])

    def _note_environment(self) -> None:
        for name, value in os.environ.items():
            self.secrets.note(f"${name}", value)

    def _settle(self) -> None:
        self._catch_up()
        self._note_environment()
        for name, value in (text for trace in self._traces for text in trace.texts):
            self.secrets.note(name, value)
        for path in {path for trace in self._traces for path in trace.files_read}:
            self.secrets.note_file(Path(path))

    def redact(self, result: T) -> T:
        """The result, as it may be shown."""
        self._settle()
        redacted: T = _Redaction(self).of(result)
        return redacted

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Redact the message of a refusal that is raised once the script has run."""
        try:
            yield
        except Refusal as refusal:
            raise type(refusal)(self.redact(str(refusal))) from None


class _Redaction:
    """One walk through a result. The parts in which nothing changes are shared, not copied."""

    def __init__(self, privacy: Privacy) -> None:
        self._data, self._secrets, self._allowed = privacy.data, privacy.secrets, privacy.allowed
        self._texts: dict[str, str] = {}
        self._records: dict[int, tuple[object, object]] = {}
        """By its id, each record that was met (which keeps that id taken), and what it became."""

    def of(self, part: Any, *, is_declared: bool = True) -> Any:
        """`is_declared`: it has a typed field, where a whole number is a count or a position."""
        match part:
            case str():
                if part not in self._texts:
                    shown = self._secrets.hide(part)
                    self._texts[part] = _marked(
                        part, shown if self._data else self._allowed.message(shown)
                    )
                return part if self._texts[part] == part else self._texts[part]
            case _ if id(part) in self._records:
                return self._records[id(part)][1]
            case None | bool():
                return part
            case int() if is_declared:
                return part
            case int() | float() | datetime.date() | datetime.timedelta():
                return part if self._shows(part) else "<value>"
            case tuple() | list():
                items = [self.of(item, is_declared=is_declared) for item in part]
                if all(map(is_, items, part)):
                    return part
                return part._make(items) if hasattr(part, "_make") else type(part)(items)
            case Mapping():
                return {
                    self.of(key): self.of(item, is_declared=False) for key, item in part.items()
                }
            case Source():
                text = self._secrets.hide(part.text)
                text = self._allowed.code(text) if part.path in self._allowed.generated else text
                return part if text == part.text else replace(part, text=text)
            case Failure() if not self._data:
                return self._fields(replace(part, message=self._without_message(part)))
            case FileUse() if not self._data:
                return self._file(part)
            case _ if self._quotes_generated_code(part):
                code = self._allowed.code(self._secrets.hide(part.code))
                return self._fields(replace(part, code=code))
            case _ if is_dataclass(part):
                return self._fields(part)
        return part if self.of(str(part)) == str(part) else self.of(str(part))

    def _quotes_generated_code(self, part: Any) -> bool:
        place = getattr(part, "place", None)
        return place is not None and place.file in self._allowed.generated and hasattr(part, "code")

    def _fields(self, part: Any) -> Any:
        changed = {
            name: new for name, old in vars(part).items() if (new := self.of(old)) is not old
        }
        shown = part
        if changed:
            vars(shown := copy(part)).update(changed)
        self._records[id(part)] = part, shown
        return shown

    def _shows(self, value: object) -> bool:
        is_count = isinstance(value, int) and self._allowed.is_count(value)
        return self._data or is_count or self._allowed.is_written(value)

    def _without_message(self, failure: Failure) -> str:
        """Any word of a script's own error may be a value, even one that our messages have too."""
        message = failure.message
        is_ours = failure.place is None and message.startswith("The script")
        kind = _ERROR_CLASS.match(message)
        if is_ours or self._allowed.is_written(
            message[kind.end() if kind else 0 :].removeprefix("Error")
        ):
            return message
        return (
            f"{kind[0] if kind else 'An error'}, whose message may quote the data and is left out"
        )

    def _file(self, file: FileUse) -> FileUse:
        path = self._allowed.path(self._secrets.hide(file.path))
        kept = file.old_version
        if kept and path != file.path:
            # The folder is ours, and is needed to get the old version back.
            kept = self._kept(kept, file.path, path)
        return replace(
            file, path=_marked(file.path, path), difference=self.of(file.difference),
            old_version=kept and self._secrets.hide(kept),
        )  # fmt: skip

    def _kept(self, kept: str, path: str, shown: str) -> str:
        stand_ins = dict(zip(path.split("/"), shown.split("/"), strict=False))
        return "/".join(stand_ins.get(part, part) for part in kept.split("/"))


def _marked(original: str, shown: str) -> str:
    if shown == original:
        return original
    redacted = Redacted(shown)
    redacted.original = unredacted(original)
    return redacted
