"""An explanation as Markdown, for a review or a wiki."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from unwrangle.core.explanation import Explanation, Finding, Step
from unwrangle.report import wording
from unwrangle.report.blocks import IdleSteps, ShownStatement, blocks
from unwrangle.wording.escaping import markdown, markdown_block


def to_markdown(explanation: Explanation, *, fold: bool = True) -> str:
    opening = [f"- {v} {markdown(rest)}" for v, rest in wording.file_lines(explanation.files)]
    if len(explanation.outline) > 1:
        opening.append(f"- Outline: {markdown(wording.outline_line(explanation.outline))}")
    parts = [f"# {markdown(explanation.script)}", "\n".join(opening)]
    for block in blocks(explanation, fold=fold):
        parts += [f"*{block}*"] if isinstance(block, IdleSteps) else _block(block, explanation)
    for finding in explanation.findings:
        title = markdown(f"Not examined: {finding.place or explanation.script}")
        parts += [f"### {title}", f"- {_finding(finding)}"]
    if not explanation.steps:
        parts.append(wording.no_steps(explanation))
    if error := explanation.error:
        parts += [f"**{markdown(wording.failed(error))}:**", markdown_block(error.message)]
    legend = [f"{wording.MARKS[e]} {words}" for e, words in wording.evidence_tally(explanation)]
    parts += ["---", *map(markdown, (*legend, *explanation.notes))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: ShownStatement, explanation: Explanation) -> list[str]:
    callers = block.steps[0].called_from
    title = f"{block.statement.place}" + (f", called from {callers[-1]}" if callers else "")
    language = explanation.language if explanation.language in ("r", "python") else ""
    parts = [
        f"### {markdown(title)}",
        markdown_block(block.statement.code, language),
        "\n".join(line for step in block.steps for line in _step(step, explanation)),
    ]
    if block.result and block.result.values:
        names = [column.name for column in block.result.columns]
        parts.append("\n".join(table_lines(names, block.result.values)))
    return parts


def _step(step: Step, explanation: Explanation) -> list[str]:
    shape = wording.shape_change(step, explanation)
    mark = markdown(wording.MARKS[step.evidence])
    lines = [f"- {mark} Line {step.place.line}: {markdown(step.sentence)}"]
    lines[0] += f" ({shape})" if shape else ""
    if step.pandas:
        lines += [f"  {line}" for line in markdown_block(step.pandas, "python").splitlines()]
    lines += [f"  - {markdown(remark)}" for remark in wording.remarks(step)]
    for finding in step.findings:
        lines.append(f"  - {_finding(finding)}")
        if finding.examples:
            table = table_lines(list(finding.examples[0]), wording.example_rows(finding))
            lines += ["", *(f"    {line}" for line in table), ""]
    return lines


def _finding(finding: Finding) -> str:
    remedy = markdown(f"{finding.remedy} {wording.finding_label(finding)}")
    return f"**{markdown(wording.finding_message(finding))}.** {remedy}"


def table_lines(names: Sequence[str], rows: Iterable[Iterable[str | None]]) -> list[str]:
    def line(cells: Iterable[str | None]) -> str:
        return f"| {' | '.join('*NA*' if cell is None else markdown(cell) for cell in cells)} |"

    return [line(names), "|" + "---|" * len(names), *map(line, rows)]
