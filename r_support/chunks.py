"""The parent's side of a running R document: finding the code that knitr is about to run.

knitr hands over bare lines, which it may have put together from several chunks and files. Each
statement is looked up by its text, so that it is traced with its own file and line.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from unwrangle.core.errors import Refusal
from unwrangle.core.event import Unexamined
from unwrangle.core.source import Language, Place, Source
from unwrangle.core.syntax import Node, Program
from unwrangle.r_support.parse import parse_each, tolerated
from unwrangle.tracer.channel import Trace
from unwrangle.tracer.documents import notebook, quarto
from unwrangle.tracer.documents.markdown import (
    DISPLAY_ENGINES,
    REFERENCE,
    Chunk,
    Document,
    PythonTurn,
)
from unwrangle.tracer.documents.options import OPTION_LINE, RCode, is_switched_off, write_yaml
from unwrangle.tracer.worker.link import Message

_SECTION = re.compile(r"^#+\s*(?:@knitr|-{4,})\s*([^,\n]*?)\s*(?:,.*|-*\s*)$", re.MULTILINE)
"""The line above a labelled piece of a file, for `read_chunk()`."""


class KnitStatement(NamedTuple):
    """A top-level statement that ran."""

    node: Node
    folder: str


@dataclass
class KnitBlock:
    """A chunk that was reached, whether or not it ran, or the prose between two chunks."""

    first_line: int
    last_line: int
    is_chunk: bool
    computed: dict[str, str]
    """The R code of those options that decide what runs, and are not constants."""
    ran: list[KnitStatement | Knit] = field(default_factory=list)


@dataclass
class Knit:
    """One pass through a document or a child."""

    document: Document
    blocks: list[KnitBlock] = field(default_factory=list)


class Chunks:
    def __init__(self, trace: Trace, plan: Callable[[Program], Message]) -> None:
        script = self._script = trace.script
        self._r, self._unexamined, self._plan = trace.options.r, trace.unexamined, plan
        self._documents = [Document.of(script)] if script.form == "markdown" else []
        self._children: dict[tuple[str, str], int] = {}
        self._sources: list[Source] = []
        """All the code that a chunk may borrow."""
        self._labels: dict[Source, object] = {}
        self._made: dict[tuple[str, str], Source] = {}
        self._parsed: dict[Source, Program | Refusal] = {}
        self._plans: dict[Source, Message] = {}
        self._unsent: list[Message] = []
        self._nodes: dict[int, Sequence[Node]] = {}
        self._open = [Knit(document) for document in self._documents]
        self.history = self._open[0] if self._open else None
        """What ran, in its order. A notebook has none: its cells run as they stand."""
        self.parameters = ""
        """R code that gives `params` its value."""
        self.python_turn: PythonTurn | None = None
        """The Python chunk whose turn it is."""
        self.tolerant: set[Source] = set()
        """The code that ran under `error=TRUE`."""

    def opening(self, folder: Path) -> Message:
        """What the worker needs to begin: the text for knitr, and a list for want of knitr."""
        if not self._documents:
            self._take_in(self._script.sources)
            self._unexamined += notebook.switched_off(self._script)
            listed = [self._listed(source) for source in self._sources if source.runs]
            return {"listed": listed, "plans": self._new_plans()}
        document = self._documents[0]
        self._take_in_chunks(document)
        listed = list(map(self._listed_chunk, document.chunks))
        message: Message = {"listed": listed, "plans": self._new_plans()}
        if not document.kernel and document.is_enabled:
            path = self._script.path
            message["knit"] = {
                "path": os.path.relpath(path.parent.resolve() / path.name, folder.resolve()),
                "text": document.text,
                "settings": write_yaml(document.settings.knitr),
                "shown_only": " ".join(DISPLAY_ENGINES),
                "has_parameters": bool(document.settings.metadata.get("params")),
            }
        return message

    def answer(self, request: Message) -> Message:
        for path, text in request.get("files", {}).items():
            language: Language = "python" if path.endswith(".py") else "r"
            self._sources.append(Source(self._script.shown(path), text, language, uncertain=True))
        if "child" in request:
            answer: Message = {"document": self._child(request)}
        elif is_switched_off(request.get("code", "")):
            why = (
                "This chunk was not run. It says `eval: false`, but knitr itself reads only `#| `."
            )
            self._unexamined.append(Unexamined(why, self.place(request["at"])))
            answer = {"is_off": True}
        elif request["language"] == "python":
            self.python_turn = PythonTurn(
                self._python(request), request["may_fail"], request["folder"]
            )
            answer = {}
        else:
            answer = self._r_code(request)
        return answer | {"plans": self._new_plans()}

    def record(self, message: Message) -> None:
        """Take in what the worker says of its progress."""
        if not self._open:
            return
        knit = self._open[-1]
        match message["event"]:
            case "parameters":
                self.parameters = message["code"]
            case "block":
                knit.blocks.append(KnitBlock(*message["block"]))
            case "statement":
                node = self._nodes[message["program"]][message["index"]]
                knit.blocks[-1].ran.append(KnitStatement(node, message["folder"]))
                if message["may_fail"]:
                    self.tolerant.add(node.span.source)
            case "child":
                self._open.append(Knit(self._documents[message["document"]]))
                knit.blocks[-1].ran.append(self._open[-1])
            case "end":
                self._open.pop()

    def place(self, at: Sequence[int]) -> Place | None:
        """That of a document's number and a line in it."""
        return self._documents[at[0]].place(at[1]) if self._documents else None

    def _take_in_chunks(self, document: Document) -> None:
        chunks = {chunk.source: chunk for chunk in document.chunks if chunk.source}
        self._labels |= {source: chunk.options.get("label") for source, chunk in chunks.items()}
        self._take_in(list(chunks), may_refuse=document is self._documents[0])

    def _take_in(self, sources: Sequence[Source], may_refuse: bool = True) -> None:
        self._sources += sources
        for source in self._parse(source for source in sources if source.language == "r"):
            if source.runs and isinstance(self._parsed[source], Program):
                self._planned(source)
            elif source.runs and may_refuse:
                tolerated(source, self._parsed[source])

    def _parse(self, sources: Iterable[Source]) -> list[Source]:
        new = [source for source in sources if source not in self._parsed]
        self._parsed |= zip(new, parse_each(new, self._r), strict=True)
        return new

    def _statements(self, source: Source) -> Sequence[Node]:
        program = self._parsed.get(source)
        return program.body.statements if isinstance(program, Program) else ()

    def _planned(self, source: Source) -> int:
        if source not in self._plans:
            plan = self._plans[source] = self._plan(tolerated(source, self._parsed[source]))
            self._nodes[plan["number"]] = self._statements(source)
            self._unsent.append(plan)
        return int(self._plans[source]["number"])

    def _new_plans(self) -> list[Message]:
        plans, self._unsent = self._unsent, []
        return plans

    def _listed(self, source: Source) -> Message:
        number = self._sources.index(source)
        return {"source": number, "language": source.language, "may_fail": source.may_fail}

    def _listed_chunk(self, chunk: Chunk) -> Message:
        """The worker evaluates a condition, and stops at any other obstacle."""
        block: Message = {"block": [chunk.line, chunk.last_line, not chunk.is_inline, {}]}
        document = self._documents[0]
        if chunk.is_off or chunk.engine in DISPLAY_ENGINES:
            return block
        if document.kernel and chunk.is_left_out:
            self._unexamined.append(chunk.left_out())
            return block
        if not chunk.source:
            return block | {"left_out": chunk.left_out().message}
        if isinstance(condition := chunk.options.get("eval"), RCode):
            block["block"][3] = {"eval": condition}
            rest = chunk.options | {"eval": True}
            chunk = replace(chunk, obstacle=document.obstacle(rest, chunk.source.text))
        assert chunk.source
        return block | self._listed(chunk.source) | {"obstacle": chunk.obstacle}

    def _child(self, request: Message) -> int:
        path, text = request["child"], request["text"]
        name = self._script.shown(path) if path else f"<code at {self.place(request['at'])}>"
        if (name, text) not in self._children:
            self._children[name, text] = len(self._documents)
            lines = quarto.numbered(name, text)
            self._documents.append(Document(lines, quarto.Settings(), generated=not path))
            self._take_in_chunks(self._documents[-1])
        return self._children[name, text]

    def _own(self, request: Message) -> Source | None:
        """The code that stands where knitr is, if that is what it is about to run."""
        if "source" in request:
            return self._sources[int(request["source"])]
        number, first, last = request["at"]
        lines = _code_lines(request["code"])
        found = [
            chunk.source
            for chunk in self._documents[number].chunks
            if chunk.source and first <= chunk.line <= last
            if chunk.source.language == request["language"]
            if _code_lines(chunk.source.text) == lines and not REFERENCE.search(chunk.source.text)
        ]
        # Prose may hold the same inline code several times.
        return found[min(request["repeat"], len(found) - 1)] if found else None

    def _generated(self, request: Message) -> Source:
        key = f"<code at {self.place(request['at'])}>", request["code"]
        source = Source(*key, request["language"], uncertain=True, generated=True)
        return self._made.setdefault(key, source)

    def _python(self, request: Message) -> Source:
        if own := self._own(request):
            return own
        lines = _code_lines(request["code"])
        same = [s for s in self._sources if s.language == "python" and _code_lines(s.text) == lines]
        labelled = [source for source in same if self._labels.get(source) in request["labels"]]
        return next(iter(labelled + same), None) or self._generated(request)

    def _r_code(self, request: Message) -> Message:
        source = self._own(request) or self._generated(request)
        if self._made.get((source.path, source.text)) is source:
            self._parse([source, *(each for each in self._sources if each.language == "r")])
            found = list(self._located(source, request))
        else:
            found = [(source, index) for index in range(len(self._statements(source)))]
        if isinstance(fault := self._parsed[source], Refusal):
            return {"error": str(fault)}
        return {"statements": [(self._planned(source), index) for source, index in found]}

    def _located(self, code: Source, request: Message) -> Iterator[tuple[Source, int]]:
        """For each statement of the code, the source that it was taken from and its position."""
        number, first, last = request["at"]
        own = [c.source for c in self._documents[number].chunks if first <= c.line <= last]
        labels = list(request["labels"])
        for source in self._sources:  # a reference may lead to further ones
            if source in own or self._labels.get(source) in labels:
                labels += map(str.strip, REFERENCE.findall(source.text))
        texts = {s: [_key(node) for node in self._statements(s)] for s in (*self._sources, code)}
        wanted, at = texts.pop(code), 0

        taken: set[tuple[Source, int]] = set()

        def run(source: Source, index: int) -> int:
            """How many statements agree from here on, under one label."""
            agreeing = len(os.path.commonprefix([texts[source][index:], wanted[at:]]))
            names = [self._label(source, index + step) for step in range(agreeing)]
            return len(list(takewhile(lambda name: name == names[0], names)))

        def fit(candidate: tuple[Source, int]) -> tuple[int, ...]:
            """Several places may hold the same statement."""
            source, label = candidate[0], self._label(*candidate)
            turn = labels.index(label) if label in labels else len(labels)
            is_named = source in own or label in labels
            return is_named, run(*candidate), candidate not in taken, source in own, -turn

        while at < len(wanted):
            candidates = [
                (source, index)
                for source, keys in texts.items()
                for index, key in enumerate(keys)
                if key == wanted[at]
            ]
            source, first = max(reversed(candidates), key=fit, default=(code, at))
            for index in range(first, first + (run(source, first) if candidates else 1)):
                taken.add((source, index))
                yield source, index
                at += 1

    def _label(self, source: Source, index: int) -> object:
        if source in self._labels:
            return self._labels[source]
        above = _SECTION.findall(source.text, 0, self._statements(source)[index].span.start)
        return above[-1] if above else None


def _key(node: Node) -> tuple[str, ...]:
    """knitr indents the code that it takes from another chunk."""
    return tuple(line.strip() for line in node.span.text.splitlines())


def _code_lines(text: str) -> list[str]:
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not OPTION_LINE.match(line)]
