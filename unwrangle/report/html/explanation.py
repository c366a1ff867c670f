"""An explanation as a page: code, steps, graph and rows, which select each other."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from unwrangle.core.explanation import Explanation, Step
from unwrangle.core.source import Place, Source
from unwrangle.report import wording
from unwrangle.report.blocks import is_idle
from unwrangle.report.html import glyphs
from unwrangle.report.html.graph import is_blocked, lay_out
from unwrangle.report.html.pages import page
from unwrangle.report.html.samples import ROWS, Samples
from unwrangle.wording.counts import shortened


def to_html(explanation: Explanation, samples: Samples | None = None, *, data: bool = True) -> str:
    """`samples` is the watcher that saw the run. Without it the page shows no rows."""
    steps, tables = explanation.steps, explanation.tables
    lines = _Lines(explanation.sources)
    spots = lay_out(steps, tables)
    by_statement = groupby(enumerate(steps), lambda pair: (pair[1].statement, pair[1].called_from))
    shown = {
        "steps": [
            {
                "line": step.place.line,
                "lines": lines.of(step.place),
                "inputs": step.inputs,
                "outputs": step.outputs,
                "samples": samples.by_step.get(number, []) if samples else [],
            }
            for number, step in enumerate(steps)
        ],
        "tables": {
            key: {"name": table.name, "rows": table.rows, "columns": len(table.columns)}
            for key, table in tables.items()
        },
    }
    return page(
        "explanation.html",
        explanation.script,
        script="explanation.js",
        explanation=explanation,
        wording=wording,
        groups=[[*members] for _, members in by_statement],
        idle=[is_idle(step, explanation) for step in steps],
        findings=[(number, f) for number, step in enumerate(steps) for f in step.findings],
        spots=spots,
        is_blocked=is_blocked,
        captions=[_caption(step, explanation) for step in steps],
        glyphs={name: [*glyphs.cells(glyphs.GLYPHS[name])] for name in {s.type for s in steps}},
        lines=lines,
        shown=shown,
        sample_rows=ROWS if data and samples else 0,
    )


def _caption(step: Step, explanation: Explanation) -> tuple[str, str]:
    """What stands below a step in the graph: its table's name, or else its verb, and its size."""
    table = next((explanation.tables[key] for key in (*step.outputs, *step.inputs)), None)
    verb = re.sub(r"^(create|delete|transform|combine)_[a-z]+_|_operation", "", step.type)
    name = table.name if table and step.outputs and table.name else verb.replace("_", " ")
    size = f"{table.rows:,} × {len(table.columns):,}" if table and table.form != "lazy" else ""
    return shortened(name, 14), size


class _Lines:
    """Gives each line of code on the page an id."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._files = {file: n for n, file in enumerate(dict.fromkeys(s.path for s in sources))}

    def id(self, file: str, cell: int | None, line: int) -> str:
        return f"L{self._files.get(file)}-{cell or 0}-{line}"

    def of(self, place: Place) -> list[str]:
        lines = range(place.line, place.end_line + 1)
        return [self.id(place.file, place.cell, line) for line in lines]
