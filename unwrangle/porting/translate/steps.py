"""A step as the next link of a method chain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from unwrangle.core.event import Site, StepRan, reference
from unwrangle.core.syntax import Call, Name, Node, Pipe, bare, walk
from unwrangle.core.table import Table
from unwrangle.emit.context import Code, NeedsEachGroup, tidy
from unwrangle.emit.frame import Frame
from unwrangle.emit.verbs import emit_plan
from unwrangle.emit.verbs.files import parquet_for
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Fixed, Named, Variable, terms
from unwrangle.plan.operation import ROW_NAMES, Grouping, Plan
from unwrangle.plan.scope import Scope, Unreadable
from unwrangle.porting.translate.marks import PROBE_FILE, STEP, put_in, unmarked
from unwrangle.porting.translate.nodes import callee, passed
from unwrangle.porting.translate.quoting import quoted_name
from unwrangle.porting.translate.reading import Reading
from unwrangle.porting.translate.row_names import check_saved_numbers, keeps_numbers, with_numbers
from unwrangle.porting.translate.stubs import stub_step
from unwrangle.porting.translate.translation import Step, Translation, contained
from unwrangle.porting.translate.variables import Held, Variables, empty_table, held_table
from unwrangle.r_support.read.source import grouping_after, grouping_of
from unwrangle.r_support.read.verbs import read_plan
from unwrangle.r_support.sites import is_by_reference


def traced_step(translation: Translation, site: Site, variables: Variables) -> Held:
    """A step that ran. One that cannot be ported becomes a call to a function that raises."""
    ran = translation.run.typical_pass(site, translation.callers)
    assert ran
    try:
        if reason := translation.lessons.refused.get(site.span):
            raise Unreadable(reason)
        with contained():
            return _translated(translation, site.node, variables, ran)
    except Unreadable as reason:
        return stub_step(translation, ran, variables, str(reason))


def untraced_step(translation: Translation, node: Node, variables: Variables) -> Held:
    """A call on tables that is no step of the run. If it is in code that never ran, R tries it."""
    run = translation.run
    site = run.site_at(node)
    if site and (fault := run.missed.get(site)):
        raise Unreadable(f"the step could not be recorded ({fault})")
    if site and (reason := translation.lessons.refused.get(site.span)):
        raise Unreadable(reason)
    reading = Reading(translation, node, variables)
    if site:
        reading.lift(lambda part: _nested_site(translation, part, variables))
    plan, frame, scope = _written(reading)
    if not (site and translation.unreached):
        return _finished(reading, plan, frame, None)
    values = {}
    for name, (_, held) in reading.tables.items():
        lifted = [p for p in walk(reading.node) if isinstance(p, Name) and p.id == name]
        values[lifted[0].span.text if name.startswith("..given") else name] = held.example()
    for name, _ in reading.named.values():
        if variables.home_of(name) is not translation.top:
            values[name] = scope.values[name]
    if isinstance(ran := run.rehearse(site, values), str):
        raise Unreadable(f"the run did not reach this step, and R could not run it alone: {ran}")
    return _translated(translation, node, variables, ran)


def _label(part: Node, variables: Variables) -> Held | None:
    """The name that an argument holds, as in `as_label(enquo(x))`."""
    held = quoted_name(part, variables) if isinstance(part, Call) else None
    return held if held and not held.quotation else None


def _nested_site(translation: Translation, part: Node, variables: Variables) -> Held | None:
    if isinstance(part, Pipe) or translation.run.site_at(part):
        try:
            held = translation.value(part, variables)
        except Unreadable:
            return None
        return held if held.is_table or held.holds_tables else None
    return None


def _translated(translation: Translation, node: Node, variables: Variables, ran: StepRan) -> Held:
    def untraced(reading: Reading) -> None:
        columns = ran.inputs[0].names if ran.inputs else ()

        def find(part: Node) -> Held | Node | None:
            if reference(part) in ran.values or not (isinstance(part, Pipe) or callee(part)):
                return part if reference(part) in ran.values else None
            head = bare(part.head) if isinstance(part, Pipe) else next(iter(passed(part)), None)
            held = isinstance(head, Name) and head.id not in columns and variables.find(head.id)
            if held and (held.is_table or held.holds_tables):
                try:
                    return translation.value(part, reading.with_piped_table())
                except Unreadable:
                    return None
            return None

        reading.lift(find)

    def single(reading: Reading) -> None:
        reading.takes_single = True

    attempts: list[Callable[[Reading], None]] = [
        lambda _: None,
        Reading.fold_constants,
        untraced,
        single,
    ]
    reasons = []
    for prepare in attempts:
        reading = Reading(translation, node, variables, ran.values)
        try:
            reading.lift(lambda part: _label(part, variables))
            reading.takes_single = node.span in translation.lessons.single
            prepare(reading)
            return _finished(reading, *_written(reading)[:2], ran)
        except Unreadable as reason:
            reasons.append(reason)
    raise reasons[0]


def _written(reading: Reading) -> tuple[Plan, Frame, Scope]:
    plan = read_plan(reading.node, scope := reading.scope())
    if isinstance(plan.table, Variable):
        main = reading.held(plan.table.name, plan.table.node)
        if not (main.is_table or main.is_list or main.is_empty or reading.traced):
            raise Unreadable(f"{plan.table.name} is not a table")
        if reading.node.span in reading.translation.lessons.numbered and keeps_numbers(
            reading.node, plan, main
        ):
            reading.numbered = None if main.indexed else plan.table.name
            plan = read_plan(reading.node, scope := reading.scope())
    try:
        return plan, emit_plan(_with_exports(reading, plan), reading.context()), scope
    except NeedsEachGroup:
        raise Unreadable("a part of it cannot be computed group by group") from None


def _with_exports(reading: Reading, plan: Plan) -> Plan:
    """An RDS file that the script did not write is read from a Parquet copy beside the port."""
    translation = reading.translation
    match plan.operations:
        case (op.Save("rds", path), *_):
            named = path.value if isinstance(path, Fixed) else "an RDS file"
            translation.notes.append(f"The port saves Parquet in place of {named}.")
        case (op.Load("rds", path, options), *rest) if path:
            site = translation.run.site_at(reading.node)
            passes = translation.run.passes.get(site, []) if site else []
            written = {file.path for file in translation.run.finished.files if file.use != "read"}
            read = [(p, ran.outputs[0]) for ran in passes for p, _ in ran.files if ran.outputs]
            if any(file not in written or _was_there(translation, file) for file, _ in read):
                for file, table in read:
                    translation.exports[Path(file).stem] = table
                name = parquet_for(reading.expression(path).code)
                name = (
                    repr(f"{Path(read[0][0]).stem}.parquet")
                    if isinstance(path, Fixed)
                    else f"Path({name}).name"
                )
                reading.variables.held["..export"] = Held(Code(f"EXPORTED / {name}", "text"))
                return replace(
                    plan, operations=(op.Load("parquet", Variable("..export"), options), *rest)
                )
    return plan


def _was_there(translation: Translation, path: str) -> bool:
    return any((file.path, file.use) == (path, "read") for file in translation.run.finished.files)


def _grouping(plan: Plan, main: Held | None, output: Table) -> Grouping | None:
    grouping = (main.grouping or grouping_of(main.table)) if main else None
    for operation in plan.operations:
        if isinstance(operation, op.Summarise) and output.groups != getattr(
            main and main.table, "groups", ()
        ):
            keys = grouping and grouping.keys
            if not (isinstance(keys, Named) and len(keys.names) == len(output.groups) + 1):
                return None
        grouping = grouping_after(operation, grouping)
    if not (grouping and output.groups and any(isinstance(t, Variable) for t in terms(grouping))):
        return None
    return replace(grouping_of(output) or grouping, keys=grouping.keys)


def _untraced_output(plan: Plan, frame: Frame, main: Held | None) -> Table:
    source = main.table if main else None
    grouping = grouping_of(source)
    for operation in plan.operations:
        grouping = grouping_after(operation, grouping)
    if grouping and not (
        isinstance(grouping.keys, Named) and all(isinstance(n, str) for n in grouping.keys.names)
    ):
        raise Unreadable("its groups are not known, since it is no step of the run")
    groups = getattr(grouping and grouping.keys, "names", ())
    form = source.form if source else "tibble"
    return empty_table(frame.columns, form=form, groups=groups, index=len(frame.index))


def _result(
    reading: Reading, plan: Plan, frame: Frame, main: Held | None, ran: StepRan | None
) -> Held:
    """The step's code alone, and what it gives."""
    code, node = frame.code, reading.node
    if main and any(isinstance(operation, op.Save) for operation in plan.operations):
        check_saved_numbers(code, main, reading.translation.lessons)
        return main.named(code)
    output = ran.outputs[0] if ran and ran.outputs else _untraced_output(plan, frame, main)
    inputs = [held for _, held in reading.tables.values()]
    result = with_numbers(
        held_table("", output, grouping=_grouping(plan, main, output)), node, plan, main, inputs
    )
    is_saved_whole = any(getattr(each, "format", "") == "rds" for each in plan.operations)
    indexed = ROW_NAMES in frame.index or (is_saved_whole and output.index > 0)
    if indexed and result.numbers != "kept" and (not output.index or result.numbers == "mixed"):
        code, indexed = f"{code}.drop(columns={ROW_NAMES!r}, errors='ignore')", False
    result = replace(result, indexed=indexed)
    if frame.parts is None:
        return result.named(code)
    if callee(node) == "group_split":
        return Held(Code(f"list({code}.values())", "other", "list"), item=result)
    return Held(Code(code, "other", "dict"), item=result)


def _saving_to_scratch(reading: Reading, plan: Plan) -> str | None:
    """The code of a save, with a path that the check chooses."""
    if not any(isinstance(each, op.Save) for each in plan.operations):
        return None
    reading.variables.held["..probe"] = Held(Code(PROBE_FILE, "text"))
    operations = tuple(
        replace(each, path=Variable("..probe"), format=each.format.replace("rds", "parquet"))
        if isinstance(each, op.Save)
        else each
        for each in plan.operations
    )
    return tidy(emit_plan(replace(plan, operations=operations), reading.context()).code)


def _record(reading: Reading, plan: Plan, result: Held, ran: StepRan) -> Step:
    shown, alone = unmarked(result.text), unmarked(_saving_to_scratch(reading, plan) or result.text)
    for name, (token, held) in reading.tables.items():
        if name not in (".", "_") and held.text.isidentifier():
            shown = put_in(shown, token, held.text)
        if name not in ran.values:
            alone = put_in(alone, token, unmarked(held.text))
    passes = reading.translation.run.passes.get(ran.site)
    variables = (
        (name, reading.variables.find(name)) for name in ran.values if name not in (".", "_")
    )
    return Step(
        ran.site,
        tuple(each for each in passes or [ran] if each.callers == ran.callers),
        alone,
        shown,
        {
            # Code inside the step that was no step of the run names its tables as the script does.
            **{
                held.text: name
                for name, held in variables
                if held and held.is_table and not held.indexed and held.text in alone
            },
            **{token: name for name, (token, _) in reading.tables.items() if name in ran.values},
        },
        reading.named,
        tuple(reading.borrowed),
        tuple(token for token, held in reading.tables.values() if held.one.indexed),
        result,
        rehearsed=not passes,
        has_single=reading.has_single and not reading.takes_single,
    )


def _finished(reading: Reading, plan: Plan, frame: Frame, ran: StepRan | None) -> Held:
    translation, name = reading.translation, getattr(plan.table, "name", "")
    main = reading.tables[name][1] if name in reading.tables else None
    result = _result(reading, plan, frame, main, ran)
    code, in_place = tidy(result.text), is_by_reference(reading.node)
    is_data_table = any(
        held and held.table and held.table.form == "data.table" for held in (main, result)
    )
    is_alias = (
        is_data_table
        and not in_place
        and all(getattr(o, "kind", "") == "alias" for o in plan.operations)
    )
    if code.isidentifier() and is_data_table and not in_place and not is_alias:
        code += ".copy()"
    text = reading.with_tables(code)
    if ran:
        number = translation.number(_record(reading, plan, result.named(code), ran))
        text = f"({text}).{STEP}({number})"
    edited = main.edited if main and (in_place or is_alias) else ""
    if edited and not translation.edits_alone:
        translation.lessons.shared |= {name, translation.target}
        text = f"update_in_place({edited}, {text})" if in_place else text
    return replace(
        result.named(tidy(text)), edited=edited, borrowed=reading.is_borrowed and not ran
    )
