"""The statements behind something printed or a file, found by the words that they spell out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from unwrangle.comparing.run import Run
from unwrangle.core.syntax import (
    Assignment,
    Block,
    Branch,
    Function,
    Loop,
    Name,
    Node,
    called_name,
    walk,
)

_TEXT = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[-+ #\d.]*[a-z]|\\[nt]|\[['\"][^\]]*\]")
_LABEL = re.compile(rf"(?s)\b(?:print|cat|sprintf|paste0?|write\w*)\(\s*f?({_TEXT.pattern})")
_PRINTS = re.compile(r"\b(?:p?print|cat|writeLines|display|stdout\.write)\(")
_SILENT = re.compile(
    r"library|require|suppress|options|set\.seed|source|setwd|write|save|invisible|message|"
    r"warning|stop|rm$|close|return|dir\.create|plot|png|pdf|dev\.off"
)
_WRITES = re.compile(r"(?i)write|save|dump|\bto_|sink|\bcat\b|print|export|execute|copy")


class Origin(NamedTuple):
    code: list[Node]
    """The statement, then those that set the plain variables that went into it."""
    tables: list[str]
    """Those from which it was worked out."""

    @property
    def words(self) -> set[str]:
        return {word for part in self.code for word in re.findall(r"\w+", part.span.text)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.lower()))


def _spelt_out(node: Node) -> set[str]:
    texts = _TEXT.findall(re.sub(r"""\[+(["'])[^"'\]]*\1\]+""", "", node.span.text))
    return _words(_PLACEHOLDER.sub(" ", " ".join(texts)))


def _names(nodes: Iterable[Node]) -> list[str]:
    names = (each.id for node in nodes for each in walk(node) if isinstance(each, Name))
    return list(dict.fromkeys(names))


def _statements(node: Node) -> Iterator[Node]:
    """A `with` statement counts as one, since its first line names the file."""
    if isinstance(node, Assignment) and isinstance(node.value, Function):
        node = node.value
    if isinstance(node, Block):
        parts: Iterable[Node | None] = node.statements
    elif isinstance(node, Loop | Function):
        parts = [node.body]
    elif isinstance(node, Branch):
        parts = [node.then, node.otherwise]
    else:
        yield node
        return
    for part in filter(None, parts):
        yield from _statements(part)


class Origins:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.statements = [each for program in run.programs for each in _statements(program.body)]
        self._words = {each: _spelt_out(each) for each in self.statements}
        self._known: dict[Node, Origin] = {}

    @cached_property
    def printers(self) -> list[Node]:
        """The statements that may print. At its top level, R prints any value."""
        shown = {
            each
            for program in self.run.programs
            for each in program.body.statements
            if program.source.language == "r" or program.source.cell is not None
            if not isinstance(each, Assignment) and not _SILENT.match(called_name(each) or "")
        }
        saves = {made.statement for made in self.run.passes if made.saves}
        return [
            each
            for each in self.statements
            if _PRINTS.search(each.span.text) or (each in shown and each.span not in saves)
            if not re.search(r"\b(?:file|con) ?=", each.span.text)
        ]

    def printing(self, words: Iterable[str]) -> list[Node]:
        """The statements that spell out most of the words of a line."""
        wanted = set(words)
        shares = {
            each: len(self._words[each] & wanted) - len(self._words[each] - wanted) / 2
            for each in self.printers
        }
        best = max(shares.values(), default=0)
        return [each for each, share in shares.items() if share == best > 0]

    @cached_property
    def unlabelled(self) -> list[Node]:
        """The statements that print, and do not begin with words of their own."""
        labels = ((each, _LABEL.search(each.span.text)) for each in self.printers)
        return [
            each for each, label in labels if not (label and _words(_PLACEHOLDER.sub("", label[1])))
        ]

    def writing(self, path: str) -> list[Node]:
        """The statements that name a file or use a variable that does, and write."""
        wanted = _words(path.rpartition("/")[2])
        best = max((len(words & wanted) for words in self._words.values()), default=0)
        naming = [
            each for each, words in self._words.items() if best and len(words & wanted) == best
        ]
        held: set[str] = set()
        for each in self.statements:
            if isinstance(each, Assignment) and (each in naming or held & {*_names([each.value])}):
                is_table = any(made.statement == each.span for made in self.run.passes)
                held |= set() if is_table else set(_names(each.targets))
        using = [each for each in self.statements if each in naming or held & set(_names([each]))]
        return [each for each in using if _WRITES.search(each.span.text)] or naming

    def of(self, statement: Node) -> Origin:
        if statement not in self._known:
            code, tables = [statement], self.run.end.variables.keys()
            for each in reversed(self.statements[: self.statements.index(statement)]):
                # `results["n"] = …` and `lines.append(…)` set a variable too.
                is_edit = called_name(each) in ("append", "extend", "update", "add")
                targets = each.targets if isinstance(each, Assignment) else [each] * is_edit
                if set(_names(targets)[:1]) & set(_names(code)) - tables:
                    code.append(each)
            found = (self._table(name, statement) for name in _names(code))
            self._known[statement] = Origin(code, list(filter(None, found)))
        return self._known[statement]

    def _table(self, name: str, statement: Node) -> str | None:
        """The table that a variable held when a statement ran."""
        span, run = statement.span, self.run
        made = [each for each in run.passes if each.target == name and len(each.outputs) == 1]
        before = [
            each
            for each in made
            if each.statement.source is not span.source or each.statement.end <= span.start
        ]
        table = (
            before[-1].outputs[0] if 0 < len(before) < len(made) else run.end.variables.get(name)
        )
        return table if table in run.headers else None
