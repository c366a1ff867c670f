"""A comparison of two scripts as text and as JSON."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.comparing.result import ComparedScript, Comparison, Excerpt, Parting
from unwrangle.inference.findings.unexamined import located
from unwrangle.report.json import SCHEMA, dump, plain_data
from unwrangle.report.terminal import Page, Style
from unwrangle.report.wording import opening_line
from unwrangle.wording.counts import count

MARKS = {
    "agree": "✓",
    "differ": "✗",
    "not_comparable": "~",
    "not_compared": "?",
    "unpaired": "?",
    "failed": "✗",
}
_STYLES: dict[str, Style] = {"agree": "green", "differ": "red", "failed": "red"}
_ROWS = 5


def headline(comparison: Comparison) -> str:
    first, second = (script.path for script in comparison.scripts)
    verdicts = [result.verdict for result in comparison.results if result.verdict != "unpaired"]
    results = count(len(verdicts), "result")
    if comparison.verdict == "failed":
        failed = " and ".join(script.path for script in comparison.scripts if script.error)
        return f"{failed} failed, so nothing was compared"
    if comparison.verdict == "agree":
        rest = ", and some code was not examined" * bool(comparison.unexamined)
        return f"{first} and {second} agree in {results}{rest}"
    if verdicts == ["differ"]:
        return f"{first} and {second} differ"
    if comparison.verdict == "differ":
        return f"{first} and {second} differ in {verdicts.count('differ'):,} of {results}"
    if not verdicts:
        return f"{first} and {second} cannot be compared: they have no result in common"
    unknown = len(verdicts) - verdicts.count("agree")
    return f"{first} and {second} cannot be compared in {unknown:,} of {results}"


def remarks(comparison: Comparison) -> list[str]:
    unexamined = (f"Not examined: {located(each)}" for each in comparison.unexamined)
    return [*comparison.notes, *dict.fromkeys(unexamined)]


def no_step(parting: Parting) -> str:
    """What to say for a script whose step is not shown."""
    is_of_tables = any(step and step.sentence for step in parting.steps)
    return "has no such step" if is_of_tables else "has no line that is known to do this"


def failure_line(script: ComparedScript) -> str:
    return f"{script.error.place or script.path}: {script.error.message}" if script.error else ""


def parting_title(number: int) -> str:
    return "They also part here" if number else "They first part here"


def sentence(text: str) -> str:
    return text[0].upper() + text[1:] if text.startswith(("only ", "the ")) else text


def comparison_to_json(comparison: Comparison) -> str:
    scripts = tuple(replace(script, sources=()) for script in comparison.scripts)
    data = plain_data({**vars(comparison), "scripts": scripts})
    for script in data["scripts"]:
        del script["sources"], script["files"]
    return dump({"schema": SCHEMA, **data})


def comparison_to_text(comparison: Comparison, width: int = 80, colour: bool = False) -> str:
    page = Page(width, colour)
    page.item([_mark(comparison.verdict)], headline(comparison), "bold")
    for result in comparison.results:
        page.item([("  ", ""), _mark(result.verdict)], f"{result.name}: {result.detail}")
    for script in comparison.scripts:
        if script.error:
            page.item([("  ", "")], failure_line(script))
    for number, parting in enumerate(comparison.partings):
        page.gap()
        page.heading(parting_title(number), f"reaches {', '.join(parting.results)}")
        _parting(page, comparison, parting)
    for note in remarks(comparison):
        page.gap()
        page.item([], note, "dim")
    return str(page)


def _mark(verdict: str) -> tuple[str, Style]:
    return f"{MARKS[verdict]} ", _STYLES.get(verdict, "yellow")


def _parting(page: Page, comparison: Comparison, parting: Parting) -> None:
    sides = list(zip(comparison.scripts, parting.steps, strict=True))
    places = [str(step.place) if step else script.path for script, step in sides]
    room = min(max(map(len, places)), page.width // 3)
    for place, step in zip(places, parting.steps, strict=True):
        if len(place) > room:
            page.item([("  ", "")], place, "cyan")
        lead = f"  {place if len(place) <= room else '':{room}}  "
        page.item(
            [(lead, "cyan")],
            opening_line(step.code) if step else no_step(parting),
            "" if step else "dim",
        )
        if step and step.sentence:
            page.item([(" " * len(lead), "")], step.sentence, "dim")
    page.gap()
    page.item([("  ", ""), ("! ", "red")], sentence(parting.difference))
    for cause in parting.causes:
        page.item([("  ", ""), ("Why: ", "bold")], f"{cause.message} [{cause.kind}]")
        page.item([(" " * 7, "")], cause.remedy, "dim")
    for script, excerpt in zip(comparison.scripts, parting.excerpts, strict=True):
        if excerpt:
            _excerpt(page, script, excerpt, parting)


def _excerpt(page: Page, script: ComparedScript, excerpt: Excerpt, parting: Parting) -> None:
    title = f"{'Only in' if parting.aspect == 'rows' else 'In'} {script.label}"
    numbers, more = excerpt.numbers[:_ROWS], len(excerpt.numbers) > _ROWS
    if not excerpt.rows:
        rows = f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}{', …' * more}"
        page.item([("    ", "")], f"{title}: {rows}")
        return
    page.gap()
    page.item([("  ", "")], title + f" (the first {_ROWS})" * more)
    if excerpt.columns == ("text",):
        for number, (line,) in zip(numbers, excerpt.rows, strict=False):
            page.item([(f"{number:>7}  ", "dim")], line or "")
        return
    cells = [(str(number), *row) for number, row in zip(numbers, excerpt.rows, strict=False)]
    page.table(("row", *excerpt.columns), cells, 4)
