"""Porting one script: run it in R, translate it, check the translation, and say how it went."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from unwrangle.core.source import Span
from unwrangle.porting import assembly
from unwrangle.porting.assembly import Assembled, Section
from unwrangle.porting.result import Omission, Port, PortedStep, Verdict
from unwrangle.porting.translate.document import Layout
from unwrangle.porting.translate.marks import STEP_MARK, with_names
from unwrangle.porting.translate.recording import Recording
from unwrangle.porting.translate.script import ScriptTranslation
from unwrangle.porting.translate.stubs import r_code
from unwrangle.porting.translate.translation import Hints, PortOptions, TranslatedStep, Translation
from unwrangle.porting.verify.verification import Outcome, Verifier
from unwrangle.r_support.rerun import RepeatableTrace

_MOST_TRANSLATIONS = 12
_MOST_CHECKS = 5


def translated(
    recording: Recording, layout: Layout, hints: Hints, options: PortOptions
) -> tuple[Translation, list[Section]]:
    for _ in range(_MOST_TRANSLATIONS):
        known = hints.count
        translation = ScriptTranslation(recording, hints, options)
        parts = assembly.translate(translation, layout)
        modules = assembly.module_texts(translation)
        hints.inlined_files |= {
            name for name, text in modules.items() if assembly.leans_on_outside(text)
        }
        if hints.count == known:
            break
    return translation, parts


def port_traced(trace: RepeatableTrace, options: PortOptions) -> Port:
    recording = Recording(trace)
    name, finished = str(trace.script.path), recording.finished
    if finished.failure:
        return Port(name, "", files=finished.files, error=finished.failure)
    layout = Layout(trace)
    trace.programs += layout.supplied
    hints, verifier = Hints(), Verifier(recording)
    attempts: dict[Span, str] = {}
    for checks in range(_MOST_CHECKS + 1):
        translation, parts = translated(recording, layout, hints, options)
        port = assembly.assemble(translation, parts)
        companions = {
            f"{n}.py": text.encode() for n, text in port.modules.items()
        } | assembly.exported_files(translation)
        outcome = verifier.verify(translation, port, companions)
        wrong = dict(_refusals(translation, outcome))
        for number in outcome.faults:
            step = translation.steps[number]
            attempts[step.site.span] = _shown(translation, step, port)
        if wrong.keys() <= hints.rejected.keys() or checks == _MOST_CHECKS:
            break
        hopeful = {
            step.site.span for step in translation.steps if step.has_length_one
        } - hints.as_scalar
        hints.as_scalar |= hopeful & wrong.keys()
        hints.rejected = {
            span: why for span, why in wrong.items() if span not in hopeful
        } | hints.rejected
    steps = tuple(_verdicts(translation, port, outcome, attempts))
    is_whole = not translation.stubs
    faults = [*translation.faults]
    gaps = finished.unexamined
    faults += [f"The port lacks the code at {g.place}. {g.message}" for g in gaps if g.place]
    if is_whole or options.keep_r:
        faults += [
            f"{why[0].upper()}{why[1:]}."
            for why in (*wrong.values(), *outcome.files.values())
            if why and is_whole
        ]
        faults += outcome.endings if is_whole or not outcome.incomplete else []
    if is_whole:
        faults += _unaccounted(translation, port)
    notes = [*finished.notes, *(gap.message for gap in gaps if not gap.place), *translation.notes]
    if translation.exports:
        listed = ", ".join(translation.exports)
        notes.append(f"Exported once as Parquet, to {options.stem}_data beside the port: {listed}.")
    return Port(
        name,
        port.code,
        steps,
        tuple(Omission(span.place, r_code(span), why) for span, why in _outermost(translation)),
        companions,
        finished.files,
        tuple(path for path, difference in outcome.files.items() if not difference),
        tuple(dict.fromkeys(faults)),
        tuple(dict.fromkeys(notes)),
    )


def _outermost(translation: Translation) -> list[tuple[Span, str]]:
    omissions, order = translation.omissions, list(translation.programs)
    spans = [
        s
        for s in omissions
        if not any(other != s and other.contains(s) for other in (*omissions, *translation.stubs))
    ]
    return [
        (span, omissions[span])
        for span in sorted(spans, key=lambda s: (order.index(s.source), s.start))
    ]


def _refusals(translation: Translation, outcome: Outcome) -> Iterator[tuple[Span, str]]:
    """The steps and statements that the check found wrong."""
    recording, steps = translation.recording, translation.steps
    for number, fault in outcome.faults.items():
        if not steps[number].is_stub:
            yield steps[number].site.span, fault
    for number, fault in outcome.broken.items():
        node, is_unreproducible = translation.statements[number]
        is_excused = is_unreproducible and translation.stubs
        if not is_excused and not any(
            node.span.contains(steps[n].site.span) for n in outcome.faults
        ):
            yield replace(node.span, end=-1), fault
    if outcome.incomplete or translation.stubs or outcome.faults:
        return
    for number in outcome.unreached:
        yield steps[number].site.span, "the port does not pass through this step as R did"
    for path, difference in outcome.files.items():
        for site, passes in recording.passes.items() if difference else ():
            if any((path, "write") in ran.files for ran in passes):
                yield site.span, str(difference)


def _used_steps(translation: Translation, port: Assembled) -> dict[int, TranslatedStep]:
    numbers = (int(number) for text in port.marked.values() for number in STEP_MARK.findall(text))
    return {number: translation.steps[number] for number in numbers}


def _unaccounted(translation: Translation, port: Assembled) -> Iterator[str]:
    """Steps of R's run that are neither in the port nor in code that was set aside."""
    recording, ported = (
        translation.recording,
        [step.site for step in _used_steps(translation, port).values()],
    )
    for site, passes in recording.passes.items():
        places = [site.span, *(caller.span for caller in passes[0].callers)]
        covers = (
            *translation.omissions,
            *(other.statement.span for other in ported),
            *translation.covered,
        )
        if not any(span.contains(place) for span in covers for place in places):
            yield f"The step at {site.span.place} is not in the port."
    for site, fault in recording.missed.items():
        yield f"The step at {site.span.place} could not be recorded, and is not checked ({fault})."


def _shown(translation: Translation, step: TranslatedStep, port: Assembled) -> str:
    """The step's code, without the table that comes down the chain."""
    code = translation.names.uncaptured(step.shown) if step.shown else ""
    piped = [token for token, name in step.tables.items() if code.startswith(token)]
    code = code.removeprefix(piped[0]) if piped else code
    return with_names(code, port.names) or ("" if step.is_stub else "(nothing to do)")


def _verdicts(
    translation: Translation, port: Assembled, outcome: Outcome, attempts: dict[Span, str]
) -> list[PortedStep]:
    found: dict[Span, PortedStep] = {}
    order = list(translation.programs)
    for number, step in _used_steps(translation, port).items():
        span = step.site.span
        is_unlike = number in (*outcome.unlike, *outcome.unreached) or step.rehearsed
        by_chance = any(
            ran.drew_random == "unseeded"
            or ran.read_clock
            or (ran.drew_random == "seeded" and is_unlike)
            for ran in step.passes
        )
        verdict: Verdict = (
            "not_comparable" if by_chance else "rehearsed" if step.rehearsed else "agrees"
        )
        reason = outcome.faults.get(number, "")
        if by_chance:
            reason = reason or (
                "it reads the clock" if step.passes[0].read_clock else "it draws random numbers"
            )
        verdict = "differs" if number in outcome.faults else verdict
        shown = _shown(translation, step, port)
        entry = PortedStep(
            span.place, r_code(span), shown, verdict, reason, outcome.probed.get(number, 0)
        )
        if span not in found or verdict == "differs":
            found[span] = entry
    for span, stub in translation.stubs.items():
        kept = translation.options.keep_r and getattr(found.get(span), "verdict", "") != "differs"
        refused = translation.hints.rejected
        verdict = (
            "kept_in_r"
            if kept
            else "differs"
            if span in refused or replace(span, end=-1) in refused
            else "not_ported"
        )
        reason = stub.reason
        if translation.options.keep_r and not kept:
            reason += f"; through rpy2, {found[span].reason}"
        found[span] = PortedStep(
            span.place, r_code(span), attempts.get(span, ""), verdict, reason, 0, stub.idioms
        )
    return [
        found[span]
        for span in sorted(found, key=lambda s: (order.index(s.source), s.end, -s.start))
    ]
