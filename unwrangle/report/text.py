"""An explanation as terminal text."""

from __future__ import annotations

from unwrangle.core.explanation import Explanation, Finding, Step
from unwrangle.report import wording
from unwrangle.report.blocks import IdleSteps, ShownStatement, blocks, is_idle
from unwrangle.report.terminal import Page, Style
from unwrangle.wording.counts import count

COLOURS: dict[str, Style] = {"verified": "green", "consistent": "yellow", "unknown": "red"}


def to_text(
    explanation: Explanation, *, width: int = 80, colour: bool = False, fold: bool = True
) -> str:
    page = Page(width, colour)
    _opening(page, explanation)
    margin = 2 + max((len(str(step.place.line)) for step in explanation.steps), default=1)
    for block in blocks(explanation, fold=fold):
        page.gap()
        if isinstance(block, IdleSteps):
            page.item([("· ", "dim")], str(block), "dim")
        else:
            _block(page, block, explanation, margin)
    for finding in explanation.findings:
        page.gap()
        page.heading("Not examined", str(finding.place or explanation.script))
        _finding(page, finding, "  ")
    page.gap()
    _closing(page, explanation, fold)
    return str(page)


def change_to_text(explanation: Explanation, *, width: int = 80, colour: bool = False) -> str:
    """What `diff` found: one step, which has no code."""
    page = Page(width, colour)
    page.heading(explanation.script)
    for step in explanation.steps:
        _step(page, step, explanation, "")
    page.gap()
    for evidence in {step.evidence for step in explanation.steps}:
        page.item(
            [(f"{wording.MARKS[evidence]} ", COLOURS[evidence])], wording.LEGEND[evidence], "dim"
        )
    return str(page)


def _opening(page: Page, explanation: Explanation) -> None:
    lines = wording.file_lines(explanation.files)
    if len(explanation.outline) > 1:
        lines.append(("Outline", wording.outline_line(explanation.outline)))
    size = max((len(verb) for verb, _ in lines), default=0)
    for verb, rest in lines:
        page.item([(f"{verb:<{size}}  ", "yellow" if verb == "Overwrote" else "cyan")], rest)


def _block(page: Page, block: ShownStatement, explanation: Explanation, margin: int) -> None:
    page.heading(wording.opening_line(block.statement.code), str(block.statement.place))
    if callers := block.steps[0].called_from:
        page.item([(" " * (margin + 3), "")], f"called from {callers[-1]}", "dim")
    for step in block.steps:
        _step(page, step, explanation, f"{step.place.line:>{margin}}")
    if block.result and block.result.values:
        names = [column.name for column in block.result.columns]
        page.table(names, block.result.values, margin + 3)


def _step(page: Page, step: Step, explanation: Explanation, line: str) -> None:
    lead: list[tuple[str, Style]] = [
        (f"{line} ", "dim"),
        (f"{wording.MARKS[step.evidence]} ", COLOURS[step.evidence]),
    ]
    page.item(lead, step.sentence, right=wording.shape_change(step, explanation))
    indent = " " * (len(line) + 3)
    for code in (step.pandas or "").splitlines():
        page.item([(indent, "")], code, "cyan")
    for remark in wording.remarks(step):
        page.item([(indent, "")], remark, "dim")
    for finding in step.findings:
        _finding(page, finding, indent)


def _finding(page: Page, finding: Finding, indent: str) -> None:
    page.item([(indent, ""), ("! ", "yellow")], wording.finding_message(finding), "yellow")
    page.item([(indent + "  ", "")], f"{finding.remedy} {wording.finding_label(finding)}", "dim")
    if finding.examples:
        page.table(list(finding.examples[0]), wording.example_rows(finding), len(indent) + 2)


def _closing(page: Page, explanation: Explanation, fold: bool) -> None:
    if not explanation.steps:
        page.item([], wording.no_steps(explanation))
    for evidence, words in wording.evidence_tally(explanation):
        page.item([(f"{wording.MARKS[evidence]} ", COLOURS[evidence])], words, "dim")
    if idle := fold and sum(is_idle(step, explanation) for step in explanation.steps):
        page.item(
            [("· ", "dim")], f"{idle:,} of them folded for changing no value (see --all)", "dim"
        )
    if findings := len(explanation.all_findings):
        page.item([("! ", "yellow")], count(findings, "finding"), "dim")
    for note in explanation.notes:
        page.item([("· ", "dim")], note, "dim")
    if error := explanation.error:
        page.gap()
        page.item([("✗ ", "red")], f"{wording.failed(error)}:", "red")
        for line in error.message.strip().splitlines():
            page.item([("  ", "")], line)
