"""Code and tables that come from elsewhere: `source`, `load` and `data`."""

from __future__ import annotations

import keyword
import sys
from pathlib import Path

from unwrangle.core.syntax import Call, Constant, Function, Program, walk
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate.marks import plain_name
from unwrangle.porting.translate.nodes import assigned_in, matched, names_in
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.values import exported
from unwrangle.porting.translate.variables import Variables
from unwrangle.r_support.nodes import callee


def load(translation: Translation, node: Call, variables: Variables) -> list[str]:
    recording = translation.recording
    site = recording.site_at(node)
    if (
        not site
        or site not in recording.passes
        or variables is not translation.top
        or len(recording.passes[site]) > 1
    ):
        raise Unreadable(f"{callee(node)}() is supported once, at the top level, for tables")
    ran = recording.passes[site][0]
    translation.covered.append(node.span)
    names = {value.id: name for name, value in ran.values.items() if value in ran.outputs}  # type: ignore[union-attr]
    if len(names) < len(ran.outputs):
        raise Unreadable(f"the names of the tables that {callee(node)}() gives are not known")
    return [exported(translation, names[table.id], table) for table in ran.outputs]


def _sourced(translation: Translation, node: Call, variables: Variables) -> Program:
    own = translation.recording.trace.script.sources
    programs = [program for source, program in translation.programs.items() if source not in own]
    texts = [str(part.value) for part in walk(node) if isinstance(part, Constant)]
    for program in programs:
        if any(Path(text).name == Path(program.source.path).name for text in texts):
            return program
    raise Unreadable("source() is supported for a file whose name is written out, and that ran")


def source(translation: Translation, node: Call, variables: Variables) -> list[str]:
    """A module, if the file stands on its own. Otherwise its code stands in place of the call."""
    matched(node, "file, local, echo, encoding, verbose")
    program = _sourced(translation, node, variables)
    body, top = program.body, translation.top
    own = list(dict.fromkeys(assigned_in(body)))
    local = {
        name
        for part in walk(body)
        if isinstance(part, Function)
        for name in (*assigned_in(part.body), *(p.name for p in part.parameters))
    }
    elsewhere = [
        name
        for name in translation.assigned
        if translation.assigned.count(name) > assigned_in(body).count(name)
    ]
    shares = (
        any(name in elsewhere for name in names_in(body) if name not in local or name in own)
        or "<<-" in body.span.text
    )
    name = plain_name(Path(program.source.path).stem)
    while (
        name in sys.stdlib_module_names
        or keyword.iskeyword(name)
        or name in ("pandas", "numpy", translation.options.stem)
    ):
        name += "_"
    is_alone = variables is top and any(
        node.span == s.span for p in translation.programs.values() for s in p.body.statements
    )
    if (
        shares
        or not is_alone
        or name in (*translation.modules, *translation.hints.inlined_files)
        or not translation.options.has_folder
    ):
        return [
            f"# {Path(program.source.path).name!r}, which shares its variables with this file:",
            *translation.block(body, variables, "drop"),
        ]
    before = set(top.defined)
    translation.modules[name] = translation.block(body, top, "drop")
    translation.imports[name] = {
        each: value for each, value in top.defined.items() if each not in before
    }
    return [f"@import {name}"]
