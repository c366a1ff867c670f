"""A step as the next link of a method chain."""

from __future__ import annotations

import ast
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from unwrangle.core.event import Site, StepRan, reference
from unwrangle.core.syntax import Call, Name, Node, Pipe, bare, walk
from unwrangle.core.table import Table
from unwrangle.emit.context import Code, NeedsEachGroup
from unwrangle.emit.frame import Frame
from unwrangle.emit.verbs import emit_plan
from unwrangle.emit.verbs.files import parquet_for
from unwrangle.plan import operation as op
from unwrangle.plan.expression import Fixed, Named, Variable, terms
from unwrangle.plan.operation import ROW_NAMES, Grouping, Plan
from unwrangle.plan.scope import Scope, Unreadable
from unwrangle.porting.translate.fragment import Fragment
from unwrangle.porting.translate.marks import PROBE_FILE, plain_python
from unwrangle.porting.translate.quoting import quoted_name
from unwrangle.porting.translate.row_names import check_saved_numbers, keeps_numbers, with_numbers
from unwrangle.porting.translate.stubs import stub_step
from unwrangle.porting.translate.translation import (
    EXPORTED,
    TranslatedStep,
    Translation,
    bugs_as_unreadable,
)
from unwrangle.porting.translate.tree import expression, identifiers, substitute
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
        if reason := translation.hints.rejected_steps.get(site.span):
            raise Unreadable(reason)
        with bugs_as_unreadable():
            return _translated(translation, site.node, variables, ran)
    except Unreadable as reason:
        return stub_step(translation, ran, variables, str(reason))


def untraced_step(translation: Translation, node: Node, variables: Variables) -> Translated:
    """A call on tables that is no step of the run. If it is in code that never ran, R tries it."""
    recording = translation.recording
    site = recording.site_at(node)
    if site and (fault := recording.missed.get(site)):
        raise Unreadable(f"the step could not be recorded ({fault})")
    if site and (reason := translation.hints.rejected_steps.get(site.span)):
        raise Unreadable(reason)
    fragment = Fragment(translation, node, variables)
    if site:
        fragment.replace_parts(lambda part: _nested_site(translation, part, variables))
    plan, frame, scope = _emitted(fragment)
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


def _quoted_label(part: Node, variables: Variables) -> Translated | None:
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
    """Tries the code as it is written, then rewritten in each way that may make it readable."""
    reasons = []
    for rewrite in (None, Fragment.fold_constants, partial(_with_inner_tables, ran), _with_scalars):
        fragment = Fragment(translation, node, variables, ran.values)
        try:
            fragment.replace_parts(lambda part: _quoted_label(part, variables))
            fragment.as_scalar = node.span in translation.hints.as_scalar
            if rewrite:
                rewrite(fragment)
            plan, frame, _ = _emitted(fragment)
            return _finished(fragment, plan, frame, ran)
        except Unreadable as reason:
            reasons.append(reason)
    raise reasons[0]


def _with_inner_tables(ran: StepRan, fragment: Fragment) -> None:
    """Translates apart the calls on other tables that stand in the step, and were not traced."""
    columns = ran.inputs[0].names if ran.inputs else ()

    def find(part: Node) -> Translated | Node | None:
        if reference(part) in ran.values:
            return part
        if not (isinstance(part, Pipe) or callee(part)):
            return None
        head = bare(part.head) if isinstance(part, Pipe) else next(iter(passed(part)), None)
        value = (
            isinstance(head, Name) and head.id not in columns and fragment.variables.find(head.id)
        )
        if value and (value.is_table or value.holds_tables):
            with suppress(Unreadable):
                return fragment.translation.value(part, fragment.with_piped_table())
        return None

    fragment.replace_parts(find)


def _with_scalars(fragment: Fragment) -> None:
    fragment.as_scalar = True


def _emitted(fragment: Fragment) -> tuple[Plan, Frame, Scope]:
    plan = read_plan(fragment.node, scope := fragment.scope())
    if isinstance(plan.table, Variable):
        main = fragment.translated(plan.table.name, plan.table.node)
        if not (main.is_table or main.is_list or main.is_empty or fragment.traced):
            raise Unreadable(f"{plan.table.name} is not a table")
        if fragment.node.span in fragment.translation.hints.row_numbered and keeps_numbers(
            fragment.node, plan, main
        ):
            fragment.row_numbered = None if main.has_row_names else plan.table.name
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
            if any(file not in written or _existed_before(translation, file) for file, _ in read):
                for file, table in read:
                    translation.exports[Path(file).stem] = table
                name = parquet_for(fragment.as_value(path).code)
                name = (
                    repr(f"{Path(read[0][0]).stem}.parquet")
                    if isinstance(path, Fixed)
                    else f"Path({name}).name"
                )
                fragment.variables.defined["..export"] = Translated(
                    Code(f"{EXPORTED} / {name}", "text")
                )
                return replace(
                    plan, operations=(op.Load("parquet", Variable("..export"), options), *rest)
                )
    return plan


def _existed_before(translation: Translation, path: str) -> bool:
    return any(
        (file.path, file.use) == (path, "read") for file in translation.recording.finished.files
    )


def _computed_grouping(plan: Plan, main: Translated | None, output: Table) -> Grouping | None:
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
    if main and (save := _save_in(plan)):
        check_saved_numbers(save, main, fragment.translation.hints)
        return main.with_code(code)
    output = ran.outputs[0] if ran and ran.outputs else _untraced_output(plan, frame, main)
    inputs = [value for _, value in fragment.tables.values()]
    result = replace(table_value("", output), grouping=_computed_grouping(plan, main, output))
    result = with_numbers(result, node, plan, main, inputs)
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


def _save_in(plan: Plan) -> op.Save | None:
    return next((each for each in plan.operations if isinstance(each, op.Save)), None)


def _saving_to_scratch(fragment: Fragment, plan: Plan) -> ast.expr | None:
    """The code of a save, with a path that the check chooses."""
    if not _save_in(plan):
        return None
    fragment.variables.defined["..probe"] = Translated(Code(PROBE_FILE, "text"))
    operations = tuple(
        replace(each, path=Variable("..probe"), format=each.format.replace("rds", "parquet"))
        if isinstance(each, op.Save)
        else each
        for each in plan.operations
    )
    return expression(emit_plan(replace(plan, operations=operations), fragment.context()).code)


def _for_the_check(
    fragment: Fragment, plan: Plan, result: Translated, ran: StepRan
) -> TranslatedStep:
    shown, alone = result.tree, _saving_to_scratch(fragment, plan) or result.tree
    tables = {}
    for name, (token, table) in fragment.tables.items():
        if name not in (".", "_") and table.variable:
            shown = substitute(shown, token, table.tree)
        if name in ran.values:
            tables[token] = name
        else:
            alone = substitute(alone, token, table.tree)
    # Code inside the step that was no step of the run names its tables as the script does.
    mentioned, inner_tables = set(identifiers(alone)), {}
    for name in ran.values:
        value = None if name in (".", "_") else fragment.variables.find(name)
        if value and value.is_table and not value.has_row_names and value.variable in mentioned:
            inner_tables[value.text] = name
    passes = fragment.translation.recording.passes.get(ran.site)
    return TranslatedStep(
        ran.site,
        tuple(each for each in passes or [ran] if each.callers == ran.callers),
        result=result,
        code=plain_python(alone),
        shown=shown,
        tables=inner_tables | tables,
        variables=fragment.plain_variables,
        unreproducible=tuple(fragment.unreproducible),
        with_row_names=tuple(
            token for token, table in fragment.tables.values() if table.element.has_row_names
        ),
        is_rehearsed=not passes,
        has_length_one=fragment.has_length_one and not fragment.as_scalar,
    )


def _finished(fragment: Fragment, plan: Plan, frame: Frame, ran: StepRan | None) -> Translated:
    """The step with the code of its tables, its mark, and what data.table's references need."""
    translation, name = fragment.translation, getattr(plan.table, "name", "")
    main = fragment.tables[name][1] if name in fragment.tables else None
    result, in_place = _result(fragment, plan, frame, main, ran), is_by_reference(fragment.node)
    is_alias = False
    if not in_place and (result.is_data_table or (main and main.is_data_table)):
        is_alias = all(isinstance(each, op.Alias) for each in plan.operations)
        if result.variable and not is_alias:
            result = result.with_code(f"{result.variable}.copy()")
    code = fragment.with_tables(result.tree)
    if ran:
        code = translation.marked(code, _for_the_check(fragment, plan, result, ran))
    stored_in = main.stored_in if main and (in_place or is_alias) else ""
    if stored_in and not translation.edits_alone:
        translation.hints.aliased |= {name, translation.target}
        if in_place:
            code = expression(f"update_in_place({stored_in}, {ast.unparse(code)})")
    unreproducible = fragment.is_unreproducible and not ran
    return replace(result.with_code(code), stored_in=stored_in, unreproducible=unreproducible)
