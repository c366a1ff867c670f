"""R source to the neutral tree, by R's own parser. Nothing is run."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from unwrangle.core.errors import Refusal
from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Block, Program
from unwrangle.r_support.installation import find_rscript
from unwrangle.r_support.tree import build_program
from unwrangle.tracer.documents.markdown import REFERENCE

_NOT_PLAIN = re.compile(r"\r\n|[^\n -~]")
_COMPLAINT = re.compile(r"code:(\d+):(\d+): (.*)")
_LEXER_COMPLAINT = re.compile(r"(.*?)\s*(?:\(\S+:(\d+):(\d+)\)|\(?(?:at )?line (\d+)\)?)")


def parse(sources: Sequence[Source], r: str | None = None) -> list[Program]:
    """The programs, in the order of the sources. A syntax error is a `Refusal`."""
    return list(map(tolerated, sources, parse_each(sources, r)))


def tolerated(source: Source, parsed: Program | Refusal) -> Program:
    """Documents show broken code on purpose, in chunks that may fail or may not run."""
    if not isinstance(parsed, Refusal):
        return parsed
    if not (source.may_fail or source.uncertain):
        raise parsed
    return Program(source, Block(Span(source, 0, 0), ()), ())


def parse_each(sources: Sequence[Source], r: str | None = None) -> list[Program | Refusal]:
    """For each source its program or its syntax error, from one run of R."""
    with _parsed(sources, r, "--tables") as paths:
        return [
            _syntax_error(source, path) or _program(source, path)
            for source, path in zip(sources, paths, strict=True)
        ]


def assure_syntax(sources: Sequence[Source], r: str | None = None) -> None:
    """Refuse what `parse` would, without the cost of building trees."""
    with _parsed(sources, r) as paths:
        for source, path in zip(sources, paths, strict=True):
            if error := _syntax_error(source, path):
                raise error


@contextmanager
def _parsed(sources: Sequence[Source], r: str | None, *flags: str) -> Iterator[list[Path]]:
    """A file for each source, with what parse.R has left beside it."""
    if not sources:
        yield []
        return
    rscript = find_rscript(r)
    with tempfile.TemporaryDirectory(prefix="unwrangle-") as folder:
        paths = [Path(folder, f"{number}.R") for number in range(len(sources))]
        for source, path in zip(sources, paths, strict=True):
            path.write_bytes(_NOT_PLAIN.sub(_stand_in, _as_r(source)).encode("ascii") + b"\n")
        program = Path(__file__).with_suffix(".R")
        run = subprocess.run(
            [rscript, "--vanilla", "--default-packages=NULL", program, folder, *flags],
            env={**os.environ, "LC_ALL": "C", "LANGUAGE": "en", "R_ENABLE_JIT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if run.returncode:
            said = run.stderr.decode(errors="replace").strip() or f"exit status {run.returncode}"
            raise Refusal(f"{rscript} does not work: {said}\nName a working R with --r.")
        yield paths


def _as_r(source: Source) -> str:
    """In a document, a reference to another chunk is parsed as a comment."""
    if source.first_line == 1:
        return source.text
    return REFERENCE.sub(lambda line: line[0].replace("<", "#", 1), source.text)


def _stand_in(match: re.Match[str]) -> str:
    """ASCII that parses alike, so that R's columns count characters whatever the locale."""
    character = match[0]
    if character == "\r\n":
        return " \n"
    if character == "\r":
        return "\n"
    category = unicodedata.category(character)
    if character in "\t\f" or (category == "Zs" and character not in "\xa0\u2007\u202f"):
        return " "
    return "Z" if category[0] in "LM" or category in ("Nd", "Nl") else "\x01"


def _program(source: Source, path: Path) -> Program | Refusal:
    table = array("i", path.with_suffix(".R.table").read_bytes())
    tokens = path.with_suffix(".R.tokens").read_text("ascii").splitlines()
    try:
        return build_program(source, table, tokens)
    except Refusal as refusal:
        return refusal


def _syntax_error(source: Source, path: Path) -> Refusal | None:
    if not (written := path.with_suffix(".R.error")).exists():
        return None
    complaint = written.read_text("ascii", "replace")
    message = complaint.partition("\n")[0]
    if found := _COMPLAINT.match(message):
        message, line, column = found[3], int(found[1]), int(found[2])
    elif found := _LEXER_COMPLAINT.match(message):
        message, line, column = found[1], int(found[2] or found[4]), int(found[3] or 1)
    else:  # before R 4.3, a fault inside a token comes with no position
        return Refusal(f"{source.path}: syntax error: {message}")
    if "INCOMPLETE_STRING" in message:
        message = "a quotation mark is never closed"
    starts = source.line_starts
    end = len(source.text.rstrip()) - 1
    at = max(0, min(end, starts[line - 1] + max(column, 1) - 1 if 0 < line <= len(starts) else end))
    index = source.line_at(at) - source.first_line
    column = at - starts[index]
    text = source.text[starts[index] :].splitlines()[0].replace("\t", " ")
    shown = max(0, column - 60)
    return Refusal(
        f"{Span(source, at, at).place}:{column + 1}: syntax error: {message}\n"
        f"  {text[shown : shown + 76]}\n  {' ' * (column - shown)}^"
    )
