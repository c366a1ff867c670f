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
from unwrangle.porting.translate.fragment import Fragment
from unwrangle.porting.translate.marks import PROBE_FILE, STEP, put_in, unmarked
from unwrangle.porting.translate.quoting import quoted_name
from unwrangle.porting.translate.row_names import check_saved_numbers, keeps_numbers, with_numbers
from unwrangle.porting.translate.stubs import stub_step
from unwrangle.porting.translate.translation import TranslatedStep, Translation, contained
from unwrangle.porting.translate.variables import Translated, Variables, empty_table, table_value
from unwrangle.r_support.nodes import callee, passed
from unwrangle.r_support.read.input_table import grouping_after, grouping_of
from unwrangle.r_support.read.reader import read_plan
from unwrangle.r_support.sites import is_by_reference


def traced_step(translation: Translation, site: Site, variables: Variables) -> Translated:
    """A step that ran. One that cannot be ported becomes a call to a function that raises."""
    ran = translation.recording.typical_pass(site, translation.callers)
    assert ran
    try:
        if reason := translation.hints.rejected.get(site.span):
            raise Unreadable(reason)
        with contained():
            return _translated(translation, site.node, variables, ran)
    except Unreadable as reason:
        return stub_step(translation, ran, variables, str(reason))


def untraced_step(translation: Translation, node: Node, variables: Variables) -> Translated:
    """A call on tables that is no step of the run. If it is in code that never ran, R tries it."""
    recording = translation.recording
    site = recording.site_at(node)
    if site and (fault := recording.missed.get(site)):
        raise Unreadable(f"the step could not be recorded ({fault})")
    if site and (reason := translation.hints.rejected.get(site.span)):
        raise Unreadable(reason)
    fragment = Fragment(translation, node, variables)
    if site:
        fragment.lift(lambda part: _nested_site(translation, part, variables))
    plan, frame, scope = _written(fragment)
    if not (site and translation.unreached):
        return _finished(fragment, plan, frame, None)
    values = {}
    for name, (_, value) in fragment.tables.items():
        lifted = [p for p in walk(fragment.node) if isinstance(p, Name) and p.id == name]
        values[lifted[0].span.text if name.startswith("..given") else name] = value.example()
    for name, _ in fragment.plain_variables.values():
        if variables.home_of(name) is not translation.top:
            values[name] = scope.values[name]
    if isinstance(ran := recording.rehearse(site, values), str):
        raise Unreadable(f"the run did not reach this step, and R could not run it alone: {ran}")
    return _translated(translation, node, variables, ran)


def _label(part: Node, variables: Variables) -> Translated | None:
    """The name that an argument holds, as in `as_label(enquo(x))`."""
    value = quoted_name(part, variables) if isinstance(part, Call) else None
    return value if value and not value.quotation else None


def _nested_site(translation: Translation, part: Node, variables: Variables) -> Translated | None:
    if isinstance(part, Pipe) or translation.recording.site_at(part):
        try:
            value = translation.value(part, variables)
        except Unreadable:
            return None
        return value if value.is_table or value.holds_tables else None
    return None


def _translated(
    translation: Translation, node: Node, variables: Variables, ran: StepRan
) -> Translated:
    def untraced(fragment: Fragment) -> None:
        columns = ran.inputs[0].names if ran.inputs else ()

        def find(part: Node) -> Translated | Node | None:
            if reference(part) in ran.values or not (isinstance(part, Pipe) or callee(part)):
                return part if reference(part) in ran.values else None
            head = bare(part.head) if isinstance(part, Pipe) else next(iter(passed(part)), None)
            value = isinstance(head, Name) and head.id not in columns and variables.find(head.id)
            if value and (value.is_table or value.holds_tables):
                try:
                    return translation.value(part, fragment.with_piped_table())
                except Unreadable:
                    return None
            return None

        fragment.lift(find)

    def single(fragment: Fragment) -> None:
        fragment.as_scalar = True

    attempts: list[Callable[[Fragment], None]] = [
        lambda _: None,
        Fragment.fold_constants,
        untraced,
        single,
    ]
    reasons = []
    for prepare in attempts:
        fragment = Fragment(translation, node, variables, ran.values)
        try:
            fragment.lift(lambda part: _label(part, variables))
            fragment.as_scalar = node.span in translation.hints.as_scalar
            prepare(fragment)
            return _finished(fragment, *_written(fragment)[:2], ran)
        except Unreadable as reason:
            reasons.append(reason)
    raise reasons[0]


def _written(fragment: Fragment) -> tuple[Plan, Frame, Scope]:
    plan = read_plan(fragment.node, scope := fragment.scope())
    if isinstance(plan.table, Variable):
        main = fragment.translated(plan.table.name, plan.table.node)
        if not (main.is_table or main.is_list or main.is_empty or fragment.traced):
            raise Unreadable(f"{plan.table.name} is not a table")
        if fragment.node.span in fragment.translation.hints.row_numbered and keeps_numbers(
            fragment.node, plan, main
        ):
            fragment.numbered = None if main.has_row_names else plan.table.name
            plan = read_plan(fragment.node, scope := fragment.scope())
    try:
        return plan, emit_plan(_with_exports(fragment, plan), fragment.context()), scope
    except NeedsEachGroup:
        raise Unreadable("a part of it cannot be computed group by group") from None


def _with_exports(fragment: Fragment, plan: Plan) -> Plan:
    """An RDS file that the script did not write is read from a Parquet copy beside the port."""
    translation = fragment.translation
    match plan.operations:
        case (op.Save("rds", path), *_):
            named = path.value if isinstance(path, Fixed) else "an RDS file"
            translation.notes.append(f"The port saves Parquet in place of {named}.")
        case (op.Load("rds", path, options), *rest) if path:
            site = translation.recording.site_at(fragment.node)
            passes = translation.recording.passes.get(site, []) if site else []
            written = {
                file.path for file in translation.recording.finished.files if file.use != "read"
            }
            read = [(p, ran.outputs[0]) for ran in passes for p, _ in ran.files if ran.outputs]
            if any(file not in written or _was_there(translation, file) for file, _ in read):
                for file, table in read:
                    translation.exports[Path(file).stem] = table
                name = parquet_for(fragment.expression(path).code)
                name = (
                    repr(f"{Path(read[0][0]).stem}.parquet")
                    if isinstance(path, Fixed)
                    else f"Path({name}).name"
                )
                fragment.variables.defined["..export"] = Translated(
                    Code(f"EXPORTED / {name}", "text")
                )
                return replace(
                    plan, operations=(op.Load("parquet", Variable("..export"), options), *rest)
                )
    return plan


def _was_there(translation: Translation, path: str) -> bool:
    return any(
        (file.path, file.use) == (path, "read") for file in translation.recording.finished.files
    )


def _grouping(plan: Plan, main: Translated | None, output: Table) -> Grouping | None:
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


def _untraced_output(plan: Plan, frame: Frame, main: Translated | None) -> Table:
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
    return empty_table(
        frame.schema.columns, form=form, groups=groups, index=len(frame.schema.index)
    )


def _result(
    fragment: Fragment, plan: Plan, frame: Frame, main: Translated | None, ran: StepRan | None
) -> Translated:
    """The step's code alone, and what it gives."""
    code, node = frame.code, fragment.node
    if main and any(isinstance(operation, op.Save) for operation in plan.operations):
        check_saved_numbers(code, main, fragment.translation.hints)
        return main.with_code(code)
    output = ran.outputs[0] if ran and ran.outputs else _untraced_output(plan, frame, main)
    inputs = [value for _, value in fragment.tables.values()]
    result = with_numbers(
        table_value("", output, grouping=_grouping(plan, main, output)), node, plan, main, inputs
    )
    is_saved_whole = any(getattr(each, "format", "") == "rds" for each in plan.operations)
    has_row_names = ROW_NAMES in frame.schema.index or (is_saved_whole and output.index > 0)
    if (
        has_row_names
        and result.row_numbers != "kept"
        and (not output.index or result.row_numbers == "mixed")
    ):
        code, has_row_names = f"{code}.drop(columns={ROW_NAMES!r}, errors='ignore')", False
    result = replace(result, has_row_names=has_row_names)
    if frame.schema.parts is None:
        return result.with_code(code)
    if callee(node) == "group_split":
        return Translated(Code(f"list({code}.values())", "other", "list"), item=result)
    return Translated(Code(code, "other", "dict"), item=result)


def _saving_to_scratch(fragment: Fragment, plan: Plan) -> str | None:
    """The code of a save, with a path that the check chooses."""
    if not any(isinstance(each, op.Save) for each in plan.operations):
        return None
    fragment.variables.defined["..probe"] = Translated(Code(PROBE_FILE, "text"))
    operations = tuple(
        replace(each, path=Variable("..probe"), format=each.format.replace("rds", "parquet"))
        if isinstance(each, op.Save)
        else each
        for each in plan.operations
    )
    return tidy(emit_plan(replace(plan, operations=operations), fragment.context()).code)


def _record(fragment: Fragment, plan: Plan, result: Translated, ran: StepRan) -> TranslatedStep:
    shown, alone = (
        unmarked(result.text),
        unmarked(_saving_to_scratch(fragment, plan) or result.text),
    )
    for name, (token, value) in fragment.tables.items():
        if name not in (".", "_") and value.text.isidentifier():
            shown = put_in(shown, token, value.text)
        if name not in ran.values:
            alone = put_in(alone, token, unmarked(value.text))
    passes = fragment.translation.recording.passes.get(ran.site)
    variables = (
        (name, fragment.variables.find(name)) for name in ran.values if name not in (".", "_")
    )
    return TranslatedStep(
        ran.site,
        tuple(each for each in passes or [ran] if each.callers == ran.callers),
        alone,
        shown,
        {
            # Code inside the step that was no step of the run names its tables as the script does.
            **{
                value.text: name
                for name, value in variables
                if value and value.is_table and not value.has_row_names and value.text in alone
            },
            **{token: name for name, (token, _) in fragment.tables.items() if name in ran.values},
        },
        fragment.plain_variables,
        tuple(fragment.unreproducible),
        tuple(token for token, value in fragment.tables.values() if value.element.has_row_names),
        result,
        rehearsed=not passes,
        has_length_one=fragment.has_length_one and not fragment.as_scalar,
    )


def _finished(fragment: Fragment, plan: Plan, frame: Frame, ran: StepRan | None) -> Translated:
    translation, name = fragment.translation, getattr(plan.table, "name", "")
    main = fragment.tables[name][1] if name in fragment.tables else None
    result = _result(fragment, plan, frame, main, ran)
    code, in_place = tidy(result.text), is_by_reference(fragment.node)
    is_data_table = any(
        value and value.table and value.table.form == "data.table" for value in (main, result)
    )
    is_alias = (
        is_data_table
        and not in_place
        and all(getattr(o, "kind", "") == "alias" for o in plan.operations)
    )
    if code.isidentifier() and is_data_table and not in_place and not is_alias:
        code += ".copy()"
    text = fragment.with_tables(code)
    if ran:
        number = translation.number(_record(fragment, plan, result.with_code(code), ran))
        text = f"({text}).{STEP}({number})"
    edited = main.stored_in if main and (in_place or is_alias) else ""
    if edited and not translation.edits_alone:
        translation.hints.aliased |= {name, translation.target}
        text = f"update_in_place({edited}, {text})" if in_place else text
    return replace(
        result.with_code(tidy(text)),
        stored_in=edited,
        unreproducible=fragment.is_unreproducible and not ran,
    )
