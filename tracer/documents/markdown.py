"""The chunks and inline code of R Markdown and Quarto documents, as far as the text tells.

Where knitr runs a document, it decides what runs (r_support/worker/knit.R). What is read here gives
that code its file and line, and serves the commands that run nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from unwrangle.core.edit import Edit
from unwrangle.core.errors import Refusal
from unwrangle.core.event import Unexamined
from unwrangle.core.source import Language, Place, Script, Source
from unwrangle.tracer.documents import quarto
from unwrangle.tracer.documents.options import Options, option_lines, read_options
from unwrangle.tracer.documents.quarto import LINE, Line, Settings

REFERENCE = re.compile(r"^[ \t]*<<(.+)>>[ \t]*\r?$", re.MULTILINE)
"""A line that stands for the code of the chunk with that label."""
DISPLAY_ENGINES = """asis asy block block2 bslib comment css d3 ditaa dot embed highlight html js
    latex markdown md mermaid ojs sass scss text tikz verbatim yaml theorem lemma corollary
    proposition conjecture definition example exercise hypothesis proof remark solution""".split()
"""Their chunks only put something on the page."""

_LANGUAGES: dict[str, Language] = {"r": "r", "python": "python"}
_OPENING = re.compile(r"([\t >]*)(```+)\s*\{(\w+)( *[ ,].*)?\}\s*$")
_CLOSING = re.compile(r"([\t >]*)(```+)\s*$")
_KNITR_INLINE = re.compile(r"(?<!^``)`(r)[ #]([^`]+)`", re.MULTILINE)
_QUARTO_INLINE = re.compile(r"(?<!`)`\{(r|python)\}[ \t]([^`]+)`")
_POSITIONS = re.compile(r"[-c(\[ ]*\d[-\d:,()\]cL ]*")
"""An `eval` that picks statements by number. Comments count, so such a chunk is never rewritten."""
_BORROWING = frozenset({"child", "code", "file", "ref.label", "opts.label"})
_STEERING = re.compile(r"\b(eval|error)\b|opts_hooks|set_alias|knit_(exit|child)|source\(")
"""Code after which the options of a chunk may not be what its text says."""


class _Fenced(NamedTuple):
    engine: str
    header: str
    margin: str
    """What stands before each line, in a list or a quotation."""
    start: int
    end: int
    """Its code is the lines `start:end`, counted from 0."""


@dataclass(frozen=True)
class Chunk:
    """A chunk, or a piece of inline code."""

    engine: str
    line: int
    """That of its header, in the document with its includes."""
    last_line: int
    place: Place
    options: Options
    """With the document's defaults."""
    source: Source | None
    """None in a language that is not traced."""
    obstacle: str | None = None
    """Why it cannot be run without knitr."""
    is_inline: bool = False

    @property
    def is_off(self) -> bool:
        return self.options.get("eval") is False

    @property
    def is_left_out(self) -> bool:
        """Whether it may be meant to run, and does not if knitr is not there to run it."""
        runs = self.source and self.source.runs
        return not (runs or self.is_off or self.engine in DISPLAY_ENGINES)

    def left_out(self) -> Unexamined:
        why = self.obstacle or f"it is in {self.engine}"
        return Unexamined(f"This chunk was not run, since {why}.", self.place)


class PythonTurn(NamedTuple):
    """A Python chunk that knitr wants run."""

    source: Source
    may_fail: bool
    folder: str


class Document:
    def __init__(self, lines: Sequence[Line], settings: Settings, generated: bool = False) -> None:
        self.lines, self.settings, self._generated = lines, settings, generated
        fenced = list(_fenced([line.text for line in lines]))
        self.kernel = _kernel(settings, [chunk.engine for chunk in fenced])
        """The one language that Jupyter runs, or None if knitr runs the document."""
        self._defaults = settings.execute if self.kernel else settings.knitr["opts_chunk"]
        self._is_steered = generated
        self.chunks: list[Chunk] = []
        done = 0
        for chunk in fenced:
            self.chunks += [*self._inline(done, chunk.start - 1), self._chunk(chunk)]
            done = chunk.end
        self.chunks += self._inline(done, len(lines))

    @classmethod
    def of(cls, script: Script) -> Document:
        """Its chunks hold the script's very sources."""
        document = _document(script.path, script.text)
        own = {(source.path, source.first_line): source for source in script.sources}
        for number, chunk in enumerate(document.chunks):
            if chunk.source and not chunk.is_inline:
                source = own.get((chunk.source.path, chunk.source.first_line), chunk.source)
                document.chunks[number] = replace(chunk, source=source)
        return document

    @property
    def text(self) -> str:
        """As knitr is to read it."""
        text = "".join(line.text.rstrip("\r\n") + "\n" for line in self.lines)
        if self.settings.is_quarto:
            return _QUARTO_INLINE.sub(lambda m: f"`r {m[2]}`" if m[1] == "r" else m[0], text)
        return text

    @property
    def is_enabled(self) -> bool:
        return self.settings.execute.get("enabled") is not False and self.kernel != "markdown"

    @property
    def languages(self) -> tuple[Language, ...]:
        """Those whose workers it needs."""
        found: list[Language] = []
        for chunk in self.chunks if self.is_enabled else ():
            if chunk.source and chunk.source.runs:
                found.append(chunk.source.language)
            if not self.kernel and not chunk.is_off and chunk.obstacle:
                found.append("r")
        # A child may hold Python, and an option hook may switch a Python chunk on.
        has_children = any(
            re.search(r"\bchild\s*[=:]|knit_child", line.text) for line in self.lines
        )
        has_python = any(chunk.engine == "python" for chunk in self.chunks)
        if "r" in found and not self.kernel and (has_children or has_python):
            found.append("python")
        return tuple(dict.fromkeys(found))

    def place(self, line: int) -> Place:
        at = self.lines[max(0, min(line, len(self.lines)) - 1)]
        return Place(at.path, at.number, at.number)

    def _chunk(self, fenced: _Fenced) -> Chunk:
        lines, place = self.lines[fenced.start : fenced.end], self.place(fenced.start)
        code = "".join(_without_margin(line.text, fenced.margin) for line in lines)
        try:
            options = self._defaults | read_options(fenced.header, code)
            obstacle = self.obstacle(options, code)
        except ValueError as error:
            options, obstacle = {}, f"its options cannot be read ({error})"
        engine = fenced.engine if self.kernel else str(options.get("engine", fenced.engine)).lower()
        tags = options.get("tags") if self.kernel else None
        tags = tags if isinstance(tags, list) else [tags]
        if (
            "skip-execution" in tags
            or not self.is_enabled
            or (self.kernel and ">" in fenced.margin)
        ):
            options["eval"] = False
        source = None
        if language := _LANGUAGES.get(engine):
            chosen = options.get("eval")
            runs_whole = chosen is not False and not _POSITIONS.fullmatch(str(chosen))
            is_understood = engine == self.kernel and not obstacle
            source = Source(
                place.file,
                code,
                language,
                place.line + 1,
                runs=runs_whole and (not self.kernel or is_understood),
                may_fail=options.get("error") is True or "raises-exception" in tags,
                uncertain=not self.kernel and (self._is_steered or bool(obstacle)),
                generated=self._generated,
            )
            files = {line.path for line in lines}
            if len(files) == 1 and place.file not in files:  # it is an include and nothing else
                source = replace(source, path=lines[0].path, first_line=1)
            elif len(files) > 1:
                source = replace(source, path=f"<code at {place}>", first_line=1)
        elif engine not in DISPLAY_ENGINES:
            obstacle = f"it is in {engine}"
        steers = _STEERING.search(code, sum(map(len, option_lines(code))))
        self._is_steered |= bool(steers or _BORROWING & options.keys())
        return Chunk(engine, fenced.start, fenced.end + 1, place, options, source, obstacle)

    def obstacle(self, options: Options, code: str) -> str | None:
        for name in ("eval", "error"):
            if not isinstance(options.get(name, True), bool):
                return f"its option `{name}` is neither true nor false"
        if self.kernel:
            return None
        if borrowing := sorted(_BORROWING & options.keys()):
            return f"it has the option `{borrowing[0]}`"
        is_empty = all(line.startswith("#|") for line in code.strip().splitlines())
        if REFERENCE.search(code) or (is_empty and "label" in options):
            return "it takes its code from another chunk"
        return None

    def _inline(self, start: int, end: int) -> Iterator[Chunk]:
        text = "".join(line.text for line in self.lines[start:end])
        found = [*_KNITR_INLINE.finditer(text)] if not self.kernel else []
        found += _QUARTO_INLINE.finditer(text) if self.settings.is_quarto else ()
        line, counted = start + 1, 0
        for match in sorted(found, key=re.Match.start):
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            if match[1] == (self.kernel or "r") and self.is_enabled:
                place, language = self.place(line), _LANGUAGES[match[1]]
                source = Source(
                    place.file,
                    match[2].strip(),
                    language,
                    place.line,
                    uncertain=True,
                    generated=self._generated,
                )
                self._is_steered |= bool(_STEERING.search(source.text))
                yield Chunk(language, line, line, place, {}, source, is_inline=True)


def script(path: Path, text: str, encoding: str) -> Script:
    try:
        document = _document(path, text)
    except Refusal:  # A run is refused. The document's own chunks can still be read and rewritten.
        document = Document(quarto.numbered(str(path), text), Settings())
    found = (chunk.source for chunk in document.chunks if not chunk.is_inline)
    sources = tuple(source for source in found if source and source.path == str(path))
    folder = document.settings.working_folder
    return Script(path, "markdown", text, encoding, sources, document.languages, folder)


def edits(script: Script, texts: Mapping[int, str]) -> list[Edit]:
    lines = LINE.findall(script.text)
    starts = [*(line.start() for line in LINE.finditer(script.text)), len(script.text)]
    chunks = {chunk.start + 1: chunk for chunk in _fenced(lines)}
    made = []
    for number, text in texts.items():
        chunk = chunks[script.sources[number].first_line]
        as_saved = {
            _without_margin(line, chunk.margin): line for line in lines[chunk.start : chunk.end]
        }
        new = [as_saved.get(line, chunk.margin + line) for line in LINE.findall(text)]
        made.append(Edit(starts[chunk.start], starts[chunk.end], "".join(new)))
    return made


def _document(path: Path, text: str) -> Document:
    settings = quarto.read_settings(path, text)
    if settings.is_quarto:
        return Document(quarto.with_includes(path, text, settings.root), settings)
    return Document(quarto.numbered(str(path), text), settings)


def _kernel(settings: Settings, engines: Sequence[str]) -> str | None:
    metadata = settings.metadata
    engine = metadata.get("engine") or settings.execute.get("engine")
    if not settings.is_quarto or engine == "knitr":
        return None
    if engine == "markdown":
        return "markdown"
    if not (engine or metadata.get("jupyter")) and ("r" in engines or metadata.get("knitr")):
        return None
    if re.search(r"\b(ir|R)\b", str(metadata.get("jupyter"))):
        return "r"
    return "r" if "r" in engines and "python" not in engines and engine else "python"


def _fenced(lines: Sequence[str]) -> Iterator[_Fenced]:
    chunk, fence = None, ""
    for number, line in enumerate(lines):
        opening, closing = _OPENING.match(line), _CLOSING.match(line)
        # A fence with another margin is part of the code, as in a string that holds Markdown.
        # A chunk that is never closed ends where the next one opens.
        ending = closing or opening
        if chunk and ending and (ending[1], ending[2]) == (chunk.margin, fence):
            yield chunk._replace(end=number)
            chunk = None
        if opening and not chunk:
            margin, fence, engine, header = opening.groups("")
            chunk = _Fenced(engine.lower(), header, margin, number + 1, len(lines))
    if chunk:
        yield chunk


def _without_margin(line: str, margin: str) -> str:
    return line.removeprefix(margin if line.startswith(margin) else margin.rstrip())
