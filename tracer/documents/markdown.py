"""The chunks of R Markdown and Quarto documents, found as knitr finds them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from unwrangle.core.edit import Edit
from unwrangle.core.source import Language, Script, Source

_LANGUAGES: dict[str, Language] = {"r": "r", "python": "python"}
_OTHER_PROGRAMS = ("bash", "sh", "zsh", "sql", "julia", "stan", "rcpp", "perl", "ruby", "rscript")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_OPENING = re.compile(r"([\t >]*)(```+)\s*\{(\w+)( *[ ,].*)?\}\s*$")
_CLOSING = re.compile(r"[\t >]*(```+)\s*$")
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*|[^"'#,()\[\]{}]+|.""")
REFERENCE = re.compile(r"^[ \t]*<<(.+)>>[ \t]*\r?$", re.MULTILINE)
"""A line that stands for the code of the chunk with that label."""
_TRUTHS = {"TRUE": True, "T": True, "true": True, "yes": True}
_TRUTHS |= {"FALSE": False, "F": False, "false": False, "no": False}


class _Chunk(NamedTuple):
    engine: str
    header: str
    margin: str
    """What stands before each line, in a list or a quotation."""
    first_line: int
    start: int
    end: int


def sources(path: str, text: str) -> tuple[Source, ...]:
    defaults = _document_options(text)
    found = []
    for chunk in _chunks(text):
        code = _code(text, chunk)
        options = defaults | _arguments(chunk.header) | _comment_options(code)
        if chunk.engine not in _LANGUAGES or options.get("engine", "r").strip("'\"").lower() != "r":
            continue
        evaluate = options.get("eval", "TRUE")
        source = Source(
            path,
            code,
            _LANGUAGES[chunk.engine],
            chunk.first_line,
            runs=_TRUTHS.get(evaluate, True),
            may_fail=_TRUTHS.get(options.get("error", ""), False),
            condition=None if evaluate in _TRUTHS else evaluate,
        )
        found.append(source)
        if source.runs:
            for setting in re.finditer(r"^[^#\n]*?opts_chunk\$set\(", code, re.MULTILINE):
                defaults |= _arguments(code[setting.end() :])
    return tuple(found)


def front_matter(text: str) -> str:
    found = re.match(r"\s*---[^\S\n]*\n.*?^(?:---|\.\.\.)[^\S\n]*$", text, re.DOTALL | re.MULTILINE)
    return found[0] if found else ""


def not_run(text: str) -> list[str]:
    """Notes on what knitr would run and we do not."""
    notes = []
    for chunk in _chunks(text):
        options = _arguments(chunk.header) | _comment_options(_code(text, chunk))
        where = f"The chunk on line {chunk.first_line - 1}"
        if not _TRUTHS.get(options.get("eval", ""), True):
            continue
        if chunk.engine in _OTHER_PROGRAMS:
            notes.append(f"{where} is in {chunk.engine}, and was not run.")
        elif {"child", "code"} & options.keys() or ("file" in options and chunk.engine == "python"):
            notes.append(f"{where} takes in another file, which was not run.")
    return notes


def references(text: str) -> dict[int, list[tuple[int, int]]]:
    """By a chunk's first line, each line in it at which another runs, and that one's first line."""
    labelled: dict[str, int] = {}
    wanted = {}
    for chunk in _chunks(text):
        code = _code(text, chunk)
        options = _arguments(chunk.header) | _comment_options(code)
        first = chunk.header.strip(" ,").partition(",")[0]
        label = options.get("label", "" if "=" in first else first).strip("'\" ")
        is_empty = all(line.startswith("#|") for line in code.strip().splitlines())
        if named := options.get("ref.label"):
            wanted[chunk] = [(1, name) for name in re.findall(r"[\w.-]+(?: [\w.-]+)*", named)]
        elif is_empty:
            wanted[chunk] = [(1, label)]
        else:
            labelled.setdefault(label, chunk.first_line)
            lines = enumerate(map(REFERENCE.match, _LINE.findall(code)), 1)
            wanted[chunk] = [(number, found[1].strip()) for number, found in lines if found]
    return {
        chunk.first_line: [(at, labelled[name]) for at, name in names if name and name in labelled]
        for chunk, names in wanted.items()
    }


def included_files(text: str) -> dict[int, str]:
    """By a chunk's first line, R code for the files that its `file` option runs in its place."""
    files = {}
    for chunk in _chunks(text):
        options = _arguments(chunk.header) | _comment_options(_code(text, chunk))
        if file := options.get("file"):
            is_code = "file" in _arguments(chunk.header) or re.search(r"""["'(]""", file)
            files[chunk.first_line] = file if is_code else f'"{file}"'
    return files


def edits(script: Script, texts: Mapping[int, str]) -> list[Edit]:
    chunks = {chunk.first_line: chunk for chunk in _chunks(script.text)}
    made = []
    for number, text in texts.items():
        chunk = chunks[script.sources[number].first_line]
        old = _LINE.findall(script.text, chunk.start, chunk.end)
        as_saved = {_without_margin(line, chunk.margin): line for line in old}
        lines = [as_saved.get(line, chunk.margin + line) for line in _LINE.findall(text)]
        made.append(Edit(chunk.start, chunk.end, "".join(lines)))
    return made


def _chunks(text: str) -> Iterator[_Chunk]:
    chunk, fence = None, ""
    for number, line in enumerate(_LINE.finditer(text), 1):
        opening, closing = _OPENING.match(line[0]), _CLOSING.match(line[0])
        # A chunk that is never closed ends where the next one opens.
        if chunk and ((closing and closing[1] == fence) or (opening and opening[2] == fence)):
            yield chunk._replace(end=line.start())
            chunk = None
        if opening and not chunk:
            margin, fence, engine, header = opening.groups("")
            chunk = _Chunk(engine.lower(), header, margin, number + 1, line.end(), len(text))
    if chunk:
        yield chunk


def _code(text: str, chunk: _Chunk) -> str:
    lines = _LINE.findall(text, chunk.start, chunk.end)
    return "".join(_without_margin(line, chunk.margin) for line in lines)


def _without_margin(line: str, margin: str) -> str:
    return line.removeprefix(margin if line.startswith(margin) else margin.rstrip())


def _arguments(text: str) -> dict[str, str]:
    """The named ones among R arguments, as text, up to a bracket that closes them."""
    arguments, depth = [""], 0
    for token in (match[0] for match in _TOKEN.finditer(text)):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:
            break
        if token == "," and not depth:
            arguments.append("")
        elif not token.startswith("#"):
            arguments[-1] += token
    pairs = (argument.partition("=") for argument in arguments)
    return {name.split()[-1]: value.strip() for name, _, value in pairs if value and name.strip()}


def _comment_options(code: str) -> dict[str, str]:
    """Options in `#|` lines at the top of a chunk, written as YAML or as R arguments."""
    options: dict[str, str] = {}
    for line in code.splitlines():
        if not line.startswith("#|"):
            break
        options |= _yaml_options(line[2:]) or _arguments(line[2:])
    return options


def _document_options(text: str) -> dict[str, str]:
    """Quarto's defaults for all chunks, from the front matter."""
    settings = r"^( *)(?:execute|opts_chunk):.*\n((?:\1 +.*\n)+)"
    blocks = re.finditer(settings, front_matter(text), re.MULTILINE)
    return _yaml_options("".join(block[2] for block in blocks))


def _yaml_options(text: str) -> dict[str, str]:
    pairs = re.findall(r"^\s*([\w.-]+):[ \t]+(?:!expr +)?([^#\r\n]+)", text, re.MULTILINE)
    return {name: re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip()) for name, value in pairs}
