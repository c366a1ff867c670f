"""A document as a port needs it: its prose, and its code in the order in which it really ran."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Assignment, Block, Branch, Call, Node, Program, called_name, walk
from unwrangle.porting.translate.nodes import calls_in, local_names, names_in
from unwrangle.porting.translate.tree import Statements, comment, statement
from unwrangle.r_support import chunks
from unwrangle.r_support.nodes import passed
from unwrangle.r_support.parse import parse_each
from unwrangle.r_support.trace import RTrace
from unwrangle.tracer.documents.markdown import Chunk
from unwrangle.tracer.documents.options import RCode

_DIRECTIVE = re.compile(r"(knitr::)?(knit_exit|knit_child|read_chunk|set_alias|opts_hooks\$set)")
_SETTING = re.compile(r"(knitr::)?opts_(chunk|template)\$(set|restore)")
_DECIDING = frozenset({"eval", "child", "code", "file", "ref.label", "opts.label", "engine"})
# What these give does not depend on the data, though it may on the output format or the machine.
_FIXED = frozenset(
    """T F c list I paste paste0 file.path here readLines read_utf8 read_all all_labels isTRUE
    isFALSE is.null identical return environment is_html_output is_latex_output pandoc_to require
    requireNamespace interactive packageVersion getRversion nzchar system.file""".split()
)


class TopLevelBlock(Block):
    """Some of a source's top-level statements."""


@dataclass(frozen=True)
class Inline:
    """A statement in the prose. It is ported only if it does more than show a value."""

    node: Node


Piece = Block | Inline | Statements
"""R code, or Python that is ready."""


class Layout:
    def __init__(self, trace: RTrace) -> None:
        self.parts: list[str | list[Piece]] = []
        """Prose, and the pieces of each chunk."""
        self.faults: list[str] = []
        self.left_out: list[Span] = []
        """Statements that only tell knitr what to run."""
        self._programs = {program.source: program for program in trace.programs}
        self._start = self._folder = str(trace.folder.resolve())
        self._supplied: dict[str, Program] = {}
        self._moves = False
        script = trace.script
        if trace.chunks and (history := trace.chunks.history):
            self._parse([trace.chunks.parameters, *_computed(history)], trace)
            self._add_knit(history)
            for program in trace.sourced:
                for node in program.body.statements:
                    self._leave_out_if_directive(node)
            opening: list[Piece] = [[statement("DOCUMENT_FOLDER = os.getcwd()")]] * self._moves
            if trace.chunks.parameters:
                opening.append(self._supplied[trace.chunks.parameters].body)
            self.parts.insert(0, opening)
        elif script.form == "notebook":
            by_cell = {source.cell: source for source in script.sources}
            for number, cell in enumerate(json.loads(script.text)["cells"], 1):
                source = by_cell.get(number)
                self.parts.append([self._whole(source)] if source else "".join(cell["source"]))
        else:
            self.parts = [[self._whole(source)] for source in script.sources]

    @property
    def supplied(self) -> list[Program]:
        """The R code that stands in the front matter and in chunk options."""
        return list(self._supplied.values())

    def _parse(self, codes: Sequence[str], trace: RTrace) -> None:
        name = f"<options of {trace.script.path}>"
        sources = [Source(name, code, "r") for code in dict.fromkeys(codes) if code]
        for source, program in zip(sources, parse_each(sources, trace.options.r), strict=True):
            if not isinstance(program, Program):
                raise program
            self._supplied[source.text] = program

    def _whole(self, source: Source) -> Piece:
        return self._programs[source].body if source in self._programs else _not_run(source)

    def _add_knit(self, knit: chunks.Knit) -> None:
        document, done = knit.document, 0
        if isinstance(document.settings.knitr["opts_chunk"].get("eval"), RCode):
            self._report_runtime_choice(f"`eval` in the front matter of {document.place(1).file}")
        by_line = {chunk.line: chunk for chunk in document.chunks if not chunk.is_inline}

        def add_prose(end: int) -> None:
            lines = document.lines[done:end]
            self.parts.append("\n".join(line.text.rstrip("\r\n") for line in lines))

        for block in knit.blocks:
            chunk = by_line.get(block.first_line) if block.is_chunk else None
            if chunk and not chunk.source and not block.ran:
                continue  # it is in another language, and stays in the prose
            add_prose(block.first_line - 1 if block.is_chunk else block.last_line)
            done = block.last_line
            if not (chunk and self._add_conditional(block, chunk)):
                self._add_block(block, chunk)
        add_prose(len(document.lines))

    def _add_conditional(self, block: chunks.KnitBlock, chunk: Chunk) -> bool:
        """Make a chunk whose `eval` depends on the run an `if`. Gives whether it was one."""
        values = {name: self._supplied[code].body for name, code in _options(block).items()}
        varying = [name for name, value in values.items() if not _is_fixed(value)]
        if chunk.is_off or not varying:
            return False
        program = self._programs.get(chunk.source) if chunk.source else None
        ran = tuple(getattr(each, "node", None) for each in block.ran)
        is_own = not chunk.options.keys() & (_DECIDING - {"eval"}) and "<<" not in _text(chunk)
        if not (
            varying == ["eval"] and program and is_own and ran in ((), program.body.statements)
        ):
            self._report_runtime_choice(f"The option `{varying[0]}` at {chunk.place}")
            return False
        body = program.body
        for node in body.statements:
            if any(_knitr_directives(node)):
                self._report_runtime_choice(f"The code at {node.span.place}")
        branch = Branch(
            body.span, values["eval"].statements[0], Block(body.span, body.statements), None
        )
        self.parts.append([*self._moved_to(block), TopLevelBlock(body.span, (branch,))])
        return True

    def _add_block(self, block: chunks.KnitBlock, chunk: Chunk | None) -> None:
        if chunk and chunk.source and not block.ran and chunk.source.text.strip():
            self.parts.append([_not_run(chunk.source)])
        moving = self._moved_to(block)
        for kind, ran in groupby(block.ran, type):
            if kind is chunks.Knit:
                for child in ran:
                    assert isinstance(child, chunks.Knit)
                    self._add_knit(child)
                continue
            statements = [each for each in ran if isinstance(each, chunks.KnitStatement)]
            nodes = [
                each.node for each in statements if not self._leave_out_if_directive(each.node)
            ]
            pieces = self._top_level_blocks(nodes) if block.is_chunk else map(Inline, nodes)
            self.parts.append([*moving, *pieces])
            moving = []

    def _moved_to(self, block: chunks.KnitBlock) -> list[Piece]:
        """knitr begins each chunk in the same folder, wherever the last one went."""
        statements = [each for each in block.ran if isinstance(each, chunks.KnitStatement)]
        if not statements:
            return []
        before, folder = self._folder, statements[0].folder
        has_gone = any("setwd" in calls_in(each.node) for each in statements)
        self._folder = "" if has_gone else statements[-1].folder
        if folder == before:
            return []
        self._moves, way = True, os.path.relpath(folder, self._start)
        path = "DOCUMENT_FOLDER" if way == "." else f"os.path.join(DOCUMENT_FOLDER, {way!r})"
        return [[statement(f"os.chdir({path})")]]

    def _leave_out_if_directive(self, node: Node) -> bool:
        calls = list(_knitr_directives(node))
        inner = node.value if isinstance(node, Assignment) else node
        while called_name(inner) in ("cat", "invisible", "asis_output") and passed(inner):
            inner = passed(inner)[0]
        is_plain = inner in calls
        if calls and not (is_plain and all(map(_is_fixed, _deciding_arguments(inner)))):
            self._report_runtime_choice(f"The code at {node.span.place}")
        if is_plain:
            self.left_out.append(node.span)
        return is_plain

    def _report_runtime_choice(self, what: str) -> None:
        self.faults.append(
            f"{what} decides, as the document runs, which code runs. The port holds what ran this "
            "time. To port the choice too, write it as `eval=` on each chunk, or as `if`."
        )

    def _top_level_blocks(self, nodes: Sequence[Node]) -> Iterator[Block]:
        """The stretches of statements that stand together, each with the comments above it."""
        at = 0
        while at < len(nodes):
            source = nodes[at].span.source
            statements = self._programs[source].body.statements
            first = statements.index(nodes[at])
            last = first + len(
                os.path.commonprefix([[*map(id, statements[first:])], [*map(id, nodes[at:])]])
            )
            start = _line_end(statements[first - 1], statements[first]) if first else 0
            is_last = last == len(statements)
            end = len(source.text) if is_last else _line_end(*statements[last - 1 : last + 1])
            yield TopLevelBlock(Span(source, start, end), statements[first:last])
            at += last - first


def _text(chunk: Chunk) -> str:
    return chunk.source.text.replace("<<-", "") if chunk.source else ""


def _line_end(node: Node, following: Node) -> int:
    text, end = node.span.source.text, node.span.end
    return max(end, text.find("\n", end, following.span.start))


def _not_run(source: Source) -> Statements:
    title = "R code that the document does not run:\n" if source.language == "r" else ""
    return comment(title + source.text)


def _options(block: chunks.KnitBlock) -> dict[str, str]:
    return {name: code for name, code in block.computed.items() if code not in ("T", "F")}


def _computed(knit: chunks.Knit) -> Iterator[str]:
    for block in knit.blocks:
        yield from _options(block).values()
        for child in block.ran:
            if isinstance(child, chunks.Knit):
                yield from _computed(child)


def _knitr_directives(node: Node) -> Iterator[Call]:
    """The calls that can change which code knitr runs."""
    for part in walk(node):
        if isinstance(part, Call):
            name = part.function.span.text
            if _DIRECTIVE.fullmatch(name) or (
                _SETTING.fullmatch(name) and _deciding_arguments(part)
            ):
                yield part


def _deciding_arguments(call: Node) -> list[Node]:
    assert isinstance(call, Call)
    name = call.function.span.text
    if _DIRECTIVE.fullmatch(name):
        return passed(call)
    found: list[Node] = []
    for argument in call.arguments:
        value = argument.value
        if value and called_name(value) == "list" and argument.name not in _DECIDING:
            found += _deciding_arguments(value)
        elif value and (argument.name in _DECIDING or not argument.name or "template" in name):
            found.append(value)
    return found


def _is_fixed(node: Node) -> bool:
    return set(names_in(node)) <= _FIXED | local_names(node)
