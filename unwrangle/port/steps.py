"""A step as the next link of a method chain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from unwrangle.core import operation as op
from unwrangle.core.event import Site, StepRan, reference
from unwrangle.core.expression import Fixed, Named, Variable, terms
from unwrangle.core.operation import ROW_NAMES, Grouping, Plan
from unwrangle.core.scope import Scope, Unreadable
from unwrangle.core.syntax import Index, Name, Node, Pipe, bare, walk
from unwrangle.core.table import Table
from unwrangle.emit.context import Code, NeedsEachGroup, tidy
from unwrangle.emit.frame import Frame
from unwrangle.emit.verbs import emit_plan
from unwrangle.emit.verbs.files import parquet_for
from unwrangle.port.held import Held, Variables, empty_table, held_table
from unwrangle.port.marks import STEP, put_in, unmarked
from unwrangle.port.nodes import callee, passed
from unwrangle.port.reading import Reading
from unwrangle.port.stubs import stub_step
from unwrangle.port.translation import Step, Translation
from unwrangle.r_support.read.source import grouping_after, grouping_of
from unwrangle.r_support.read.verbs import read_plan
from unwrangle.r_support.sites import is_by_reference

_TAKE_ROWS = (op.Filter, op.Sort, op.TakeRows, op.Distinct, op.DropMissing, op.SplitTable)
_BASE_ROW_VERBS = "subset head tail unique na.omit na.exclude split".split()
_RENUMBER = (*_TAKE_ROWS, op.Join, op.Summarise, op.Fold, op.Unfold, op.ResetIndex, op.SetIndex)


def traced_step(translation: Translation, site: Site, variables: Variables) -> Held:
    """A step that ran. One that cannot be ported becomes a call to a function that raises."""
    ran = translation.run.typical_pass(site, translation.callers)
    assert ran
    try:
        if reason := translation.lessons.refused.get(site.span):
            raise Unreadable(reason)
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
        return _finished(reading, plan, frame, scope, None)
    values = {}
    for name, (_, held) in reading.tables.items():
        lifted = [p for p in walk(reading.node) if isinstance(p, Name) and p.id == name]
        values[lifted[0].span.text if name.startswith("..given") else name] = held.example()
    for name, _ in reading.named.values():
        if variables.home_of(name) is not translation.top:
            values[name] = scope.values[name]
    if any(isinstance(each, op.Load) and "://" in repr(each.path) for each in plan.operations):
        raise Unreadable("the run did not reach this step, and it would read from the network")
    if isinstance(ran := run.rehearse(site, values), str):
        raise Unreadable(f"the run did not reach this step, and R could not run it alone: {ran}")
    return _translated(translation, node, variables, ran)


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
                    return translation.value(part, variables)
                except Unreadable:
                    return None
            return None

        reading.lift(find)

    attempts: list[Callable[[Reading], None]] = [lambda _: None, Reading.fold_constants, untraced]
    reasons = []
    for prepare in attempts:
        reading = Reading(translation, node, variables, ran.values)
        try:
            prepare(reading)
            return _finished(reading, *_written(reading), ran)
        except Unreadable as reason:
            reasons.append(reason)
    raise reasons[0]


def _written(reading: Reading) -> tuple[Plan, Frame, Scope]:
    plan = read_plan(reading.node, scope := reading.scope())
    if isinstance(plan.table, Variable):
        main = reading.held(plan.table.name, plan.table.node)
        if not (main.is_table or main.is_list or main.is_empty or reading.traced):
            raise Unreadable(f"{plan.table.name} is not a table")
        if reading.translation.lessons.numbers_rows and _keeps_numbers(reading.node, plan, main):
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


def _keeps_numbers(node: Node, plan: Plan, main: Held) -> bool:
    """Whether this is one of base R's ways to take rows, which leave each its number."""
    is_base = isinstance(node, Index) or callee(node) in _BASE_ROW_VERBS
    takes = any(isinstance(operation, _TAKE_ROWS) for operation in plan.operations)
    return is_base and takes and bool(main.table and main.table.form == "frame")


def _row_numbers(reading: Reading, plan: Plan, main: Held | None, output: Table) -> Held:
    """Follows base R's row numbers, which matter only if `write.csv` writes them."""
    numbers = main.numbers if main and output.form == "frame" else "plain"
    stacks = any(isinstance(operation, op.Stack) for operation in plan.operations)
    if main and _keeps_numbers(reading.node, plan, main):
        numbers = "kept" if numbers == "plain" else numbers
    elif (
        stacks and callee(reading.node) in ("rbind", "do.call", "Reduce") and output.form == "frame"
    ):
        parts = [held for _, held in reading.tables.values()]
        plain = all((p.item or p).numbers == "plain" and p.code.shape != "dict" for p in parts)
        numbers = "plain" if plain else "mixed"
    elif stacks or any(isinstance(operation, _RENUMBER) for operation in plan.operations):
        numbers = "plain"
    return Held(Code(""), numbers=numbers)


def _check_saved_numbers(reading: Reading, frame: Frame, main: Held) -> None:
    if "write_table" not in frame.code or "row_names=False" in frame.code:
        return
    if main.numbers == "mixed" or (main.table and main.table.index and not main.indexed):
        raise Unreadable(
            "it writes the row names that rbind() makes up; give it row.names = FALSE if they are not wanted"
        )
    reading.translation.lessons.numbers_rows |= main.numbers == "kept"


def _grouping(plan: Plan, main: Held | None, output: Table) -> Grouping | None:
    grouping = main and (main.grouping or grouping_of(main.table))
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
    source = main and main.table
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


def _finished(
    reading: Reading, plan: Plan, frame: Frame, scope: Scope, ran: StepRan | None
) -> Held:
    translation, node = reading.translation, reading.node
    main = (
        reading.tables.get(plan.table.name, ("", None))[1]
        if isinstance(plan.table, Variable)
        else None
    )
    saves = any(isinstance(operation, op.Save) for operation in plan.operations)
    code = frame.code
    if saves and main:
        _check_saved_numbers(reading, frame, main)
        result = main
    else:
        output = ran.outputs[0] if ran and ran.outputs else _untraced_output(plan, frame, main)
        numbers = _row_numbers(reading, plan, main, output).numbers
        is_parquet = any(getattr(each, "format", "") == "rds" for each in plan.operations)
        indexed = ROW_NAMES in frame.index or (is_parquet and output.index > 0)
        if indexed and not output.index and numbers != "kept":
            code, indexed = f"{code}.drop(columns={ROW_NAMES!r}, errors='ignore')", False
        grouping = _grouping(plan, main, output)
        result = held_table("", output, indexed=indexed, numbers=numbers, grouping=grouping)
        if frame.parts is not None:
            result = Held(Code("", "other", "dict"), item=result)
            if callee(node) == "group_split":
                code, result = (
                    f"list({code}.values())",
                    Held(Code("", "other", "list"), item=result.item),
                )
    is_data_table = any(
        held.table and held.table.form == "data.table" for held in (main, result) if held
    )
    if code.isidentifier() and is_data_table and main and not is_by_reference(node):
        if all(getattr(each, "kind", "") == "alias" for each in plan.operations):
            translation.lessons.shared |= {getattr(plan.table, "name", ""), translation.target}
        else:
            code += ".copy()"
    code = text = tidy(code)
    if is_by_reference(node) and main and main.edited and not translation.edits_alone:
        name = reading.tables[getattr(plan.table, "name", "")][0]
        text = f"update_in_place({name}, {code})" if code != name else code
        translation.lessons.shared |= {getattr(plan.table, "name", ""), translation.target}
    text = reading.with_tables(text)
    result = replace(result, edited=bool(main and main.edited and is_by_reference(node)))
    if ran:
        shown = code
        for name, (token, _) in reading.tables.items():
            is_piped = name in (".", "_") or not reading.tables[name][1].text.isidentifier()
            shown = shown if is_piped else put_in(shown, token, reading.tables[name][1].text)
        alone = unmarked(code)
        for name, (token, held) in reading.tables.items():
            alone = alone if name in ran.values else put_in(alone, token, unmarked(held.text))
        passes = translation.run.passes.get(ran.site, [ran])
        step = Step(
            ran.site,
            tuple(each for each in passes if each.callers == ran.callers),
            alone,
            unmarked(shown),
            {token: name for name, (token, _) in reading.tables.items() if name in ran.values},
            reading.named,
            tuple(reading.borrowed),
            tuple(token for token, held in reading.tables.values() if (held.item or held).indexed),
            result,
            rehearsed=ran.site not in translation.run.passes,
        )
        text = f"({text}).{STEP}({translation.number(step)})"
    return replace(result.named(tidy(text)), borrowed=reading.is_borrowed and not ran)
