"""`unchain`: rewrite pipes and chains as one operation per statement."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from unwrangle.api.languages import assure_syntax, parse
from unwrangle.api.running import HowToRun, PathLike, run_options
from unwrangle.core.errors import Refusal
from unwrangle.core.source import Language, Script, Source
from unwrangle.core.syntax import Program
from unwrangle.tracer.documents import read_script, rewrite, script_of
from unwrangle.tracer.naming import Names, words_in
from unwrangle.tracer.rewriting import Rewriter, Unsplit

if TYPE_CHECKING:
    from unwrangle.api.rerun import Rerun


@dataclass(frozen=True)
class Unchained:
    content: bytes
    """The whole file, in its own encoding."""
    encoding: str
    split: int
    kept: tuple[Unsplit, ...]
    check: Rerun | None = None

    @property
    def text(self) -> str:
        return self.content.decode(self.encoding)


def unchain(
    path: PathLike | Script,
    *,
    line: int | None = None,
    cell: int | None = None,
    check: bool = False,
    **how: Unpack[HowToRun],
) -> Unchained:
    """Split a file's pipes and chains, or the one at `line` (of `cell`). The file is not changed.

    Nothing is run unless `check` asks to run both versions and compare them.
    """
    script = path if isinstance(path, Script) else read_script(Path(path))
    options = run_options(how)
    programs = parse([source for source in script.sources if source.runs], options.r)
    wanted = _wanted(script, line, cell)
    sourced = _sourced_by(script)
    names = Names(words_in(script.text).union(*(words_in(file.text) for file in sourced)))
    with ExitStack() as stack:
        rewriters = [
            rewriter
            for language in script.languages
            for rewriter in _rewriters(programs, language, sourced, options.r, stack)
        ]
        texts = {r.source: r.rewritten(names, line) for r in rewriters if r.source in wanted}
    texts = {source: text for source, text in texts.items() if text != source.text}
    kept = sorted(
        (k for r in rewriters for k in r.kept), key=lambda k: (k.place.cell, k.place.line)
    )
    split = sum(len(rewriter.were_split) for rewriter in rewriters)
    if line is not None and not (split or kept):
        raise Refusal(
            f"No pipe or chain stands at line {line} of {script.path}. Name one of its lines."
        )
    _assure_parses([replace(source, text=text) for source, text in texts.items()], options.r)
    content, compared = rewrite(script, texts), None
    if check:
        from unwrangle.api.rerun import rerun

        compared = rerun(script, script_of(script.path, content), options)
    return Unchained(content, script.encoding, split, tuple(kept), compared)


def script_from(content: bytes, name: Path | None) -> Script:
    """The script that an editor sends. Without a name it is R if it has a pipe, else Python."""
    piped = re.search(rb"%[<T]?>%|%\$%|\|>|<- ", content)
    return script_of(name or Path("stdin.R" if piped else "stdin.py"), content)


def _wanted(script: Script, line: int | None, cell: int | None) -> set[Source]:
    if cell is not None and script.form != "notebook":
        raise Refusal(f"{script.path} has no cells. Leave out --cell.")
    if script.form == "notebook" and line is not None and cell is None:
        raise Refusal("A notebook's lines count from the top of each cell. Add --cell N.")
    return {source for source in script.sources if cell is None or source.cell == cell}


def _rewriters(
    programs: Sequence[Program],
    language: Language,
    sourced: Sequence[Source],
    r: str | None,
    stack: ExitStack,
) -> Sequence[Rewriter]:
    programs = [program for program in programs if program.source.language == language]
    if language == "r":
        from unwrangle.r_support.parse import parse_each
        from unwrangle.r_support.unchain.functions import installed_functions
        from unwrangle.r_support.unchain.splitter import splitters as for_r

        installed = stack.enter_context(installed_functions(r))
        shared = [program for program in parse_each(sourced, r) if isinstance(program, Program)]
        return for_r(programs, shared, installed)
    from unwrangle.tracer.python.unchain.splitter import splitters as for_python

    return for_python(programs)


def _sourced_by(script: Script) -> list[Source]:
    """The files that a script sources, at any depth. They share its variables and functions.

    So do a document's children, includes and chunk files, which it may name in many ways.
    """
    named = r"""\bsource\(\s*["']([^"'\n]+)["']"""
    if script.form == "markdown":
        named += r"|(?<![\w./-])([\w./-]+\.(?i:r|rmd|qmd|py))\b"
    found: dict[Path, Source] = {}
    waiting = [script.text]
    while waiting:
        for name in [match[1] or match[2] for match in re.finditer(named, waiting.pop())]:
            for file in (Path(name), script.path.parent / name):
                if os.path.isfile(file) and file.resolve() not in found:
                    waiting.append(file.read_text("utf-8-sig", "replace"))
                    found[file.resolve()] = Source(name, waiting[-1], "r")
    return [source for file, source in found.items() if file != script.path.resolve()]


def _assure_parses(sources: Sequence[Source], r: str | None) -> None:
    try:
        assure_syntax(sources, r)
    except Refusal as refusal:
        raise Refusal(
            "Through a fault in unwrangle the unchained code does not parse, so nothing was "
            f"written. Unchain the other pipes with --line.\n{refusal}"
        ) from None
