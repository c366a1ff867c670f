"""A translated script as files: imports, helpers, the author's names, prose and formatting."""

from __future__ import annotations

import ast
import io
import re
import subprocess
from importlib import import_module
from typing import Any, NamedTuple

from unwrangle.emit.frames import to_frame
from unwrangle.emit.runtime import helper_modules
from unwrangle.porting.helper_source import global_names, helpers_for, import_lines, import_of
from unwrangle.porting.translate.document import Excerpt, Inline, Layout, Piece
from unwrangle.porting.translate.functions import with_definitions
from unwrangle.porting.translate.marks import (
    NOTE_MARK,
    TOKEN,
    comment,
    plain_name,
    unmarked,
    with_names,
)
from unwrangle.porting.translate.nodes import assigned_in, calls_in
from unwrangle.porting.translate.omissions import has_effects
from unwrangle.porting.translate.statements import author_comment
from unwrangle.porting.translate.translation import Translation
from unwrangle.wording.escaping import one_line

SIGNATURE = "ported from R by unwrangle"
_MOST_LINES = 80
"""Of helpers above a script. More would bury it, so they become a module beside it."""
_CELL = "# unwrangle: next cell"


class Section(NamedTuple):
    """A stretch of the document."""

    text: str
    is_code: bool


class Assembled(NamedTuple):
    code: str
    """The port as it is delivered: a script, or a notebook's JSON."""
    script: str
    """The same as one Python script."""
    modules: dict[str, str]
    marked: dict[str, str]
    """The script (under "") and each module, with marks for the check."""
    names: dict[str, str]


def formatted(source: str) -> str:
    from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

    command = [find_ruff_bin(), "format", "--isolated", "--no-cache", "--line-length", "100", "-"]
    return subprocess.run(
        command, input=source, capture_output=True, encoding="utf-8", check=True
    ).stdout


def translate(translation: Translation, layout: Layout) -> list[Section]:
    translation.faults += layout.faults
    translation.covered += layout.left_out
    written = [
        part.strip("\n")
        if isinstance(part, str)
        else [line for piece in part for line in _piece(translation, piece)]
        for part in layout.parts
    ]
    parts = (
        Section(each, False) if isinstance(each, str) else Section(_text(translation, each), True)
        for each in written
    )
    return [part for part in parts if part.text.strip()]


def _piece(translation: Translation, piece: Piece) -> list[str]:
    top = translation.top
    if not isinstance(piece, Inline):
        return piece if isinstance(piece, list) else translation.block(piece, top, "show")
    node = piece.node
    own = [
        value.closure.node for name in calls_in(node) if (value := top.find(name)) and value.closure
    ]
    if assigned_in(node) or any(has_effects(translation, code) for code in (node, *own)):
        return translation.block(Excerpt(node.span, (node,)), top, "drop")
    translation.covered.append(node.span)
    return []


def _text(translation: Translation, lines: list[str]) -> str:
    def imported(found: re.Match[str]) -> str:
        value = (translation.imports[found[1]]).values()
        names = [
            n
            for h in value
            if not h.omitted
            for n in (h.closure.versions.values() if h.closure else [h.text])
        ]
        return f"from {found[1]} import {', '.join(names)}" if names else f"import {found[1]}"

    text = "\n".join(with_definitions(translation, lines)) + "\n"
    return re.sub(r"^@import (\w+)", imported, text, flags=re.MULTILINE)


def module_texts(translation: Translation) -> dict[str, str]:
    return {name: _text(translation, lines) for name, lines in translation.modules.items()}


def leans_on_outside(module: str) -> bool:
    """Whether a module uses one of the script's variables that it does not define."""
    tree = ast.parse(module)
    defined = {
        n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }
    defined |= {n.name for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.alias)}
    return any(TOKEN.fullmatch(name) for name in global_names(module) - defined)


def assemble(translation: Translation, parts: list[Section]) -> Assembled:
    options, script = translation.options, translation.recording.trace.script
    pieces = [
        part.text
        if part.is_code
        else ""
        if options.is_notebook
        else "\n".join(comment(part.text)) + "\n"
        for part in parts
    ]
    texts = {
        "": (f"\n{_CELL}\n" if options.is_notebook else "\n").join(pieces),
        **module_texts(translation),
    }
    wanted = {
        name: {n for n in global_names(unmarked(text)) if not TOKEN.fullmatch(n)}
        for name, text in texts.items()
    }
    helpers = helpers_for(set().union(*wanted.values()))
    names = translation.names.settle(
        "\n".join(texts.values()), {*helpers.names, *translation.modules, "Path"}
    )
    is_long = (
        options.has_folder and not options.is_notebook and helpers.source.count("\n") > _MOST_LINES
    )
    shared = plain_name(f"{options.stem}_helpers") if translation.modules or is_long else None
    files = {}
    for name, text in texts.items():
        title = f"{name}, which the script sources" if name else script.path.name
        imports = [line for each in wanted[name] if (line := import_of(each))]
        own, setting = helpers_for(wanted[name]), []
        if "EXPORTED" in wanted[name]:
            folder = "Path()" if options.is_notebook and not name else "Path(__file__).parent"
            setting = ["", f"EXPORTED = {folder}.resolve() / {f'{options.stem}_data'!r}"]
            imports.append("from pathlib import Path")
        if not shared:
            opening = [
                *import_lines([*imports, *own.imports]),
                *setting,
                *_helpers_section(own.source, options.is_notebook),
            ]
        else:
            taken = sorted(each for each in wanted[name] if each in helper_modules())
            opening = [
                *import_lines(imports),
                "",
                *[f"from {shared} import {', '.join(taken)}"] * bool(taken),
                *setting,
            ]
        head = "\n".join(
            [
                _docstring(f"{title}, {SIGNATURE}."),
                *opening,
                "",
                *[_CELL] * (options.is_notebook and not name),
                "",
            ]
        )
        files[name] = re.sub(r"\n{3,}(?=from |import )", "\n\n", head) + with_names(text, names)
    if shared:
        about = _docstring(f"What R does and pandas does not, for {script.path.name}, {SIGNATURE}.")
        files[shared] = "\n".join([about, *import_lines(helpers.imports), "", helpers.source, ""])
    clean = {
        name: formatted(unmarked(_with_comments(translation, text))) for name, text in files.items()
    }
    main = clean.pop("")
    code = _notebook(main, parts) if options.is_notebook else main
    return Assembled(
        code, main, clean, {name: NOTE_MARK.sub("", text) for name, text in files.items()}, names
    )


def _docstring(text: str) -> str:
    escaped = one_line(text).replace("\\", "\\\\").replace('"', "'")
    return f'"""{escaped}"""'


def _helpers_section(source: str, is_notebook: bool) -> list[str]:
    if not source:
        return []
    start = (
        "# ---- Helpers, where R's behaviour needs more than pandas gives. The script follows. ----"
    )
    return [
        "",
        "",
        start,
        "",
        "",
        source,
        "",
        "",
        *["# ---- The script ----", ""] * (not is_notebook),
    ]


def _with_comments(translation: Translation, text: str) -> str:
    return NOTE_MARK.sub(
        lambda found: f"\n{author_comment(translation.comments[int(found[1])])}\n", text
    )


def _notebook(script: str, parts: list[Section]) -> str:
    nbformat: Any = import_module("nbformat")
    v4 = nbformat.v4
    opening, *codes = (cell.strip("\n") for cell in re.split(rf"(?m)^\s*{_CELL}$", script))
    cells = [v4.new_code_cell(opening)]
    for part, code in zip(parts, codes, strict=False):
        cells.append(v4.new_code_cell(code) if part.is_code else v4.new_markdown_cell(part.text))
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return f"{nbformat.writes(v4.new_notebook(cells=cells, metadata={'kernelspec': kernel}))}\n"


def exported_files(translation: Translation) -> dict[str, bytes]:
    files = {}
    for name, table in translation.exports.items():
        to_frame(table).to_parquet(content := io.BytesIO(), index=False)
        files[f"{translation.options.stem}_data/{name.replace('/', '_')}.parquet"] = (
            content.getvalue()
        )
    return files
