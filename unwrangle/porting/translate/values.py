"""Any R expression as Python: which of the translator's ways serves it."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.event import Site
from unwrangle.core.syntax import (
    Argument,
    Attribute,
    Block,
    Branch,
    Call,
    Constant,
    Function,
    Index,
    Name,
    Node,
    Operator,
    Pipe,
    Stage,
    bare,
)
from unwrangle.core.table import Table
from unwrangle.emit.context import Code, NeedsEachGroup, literal
from unwrangle.plan.operation import ROW_NAMES
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate import functions, lists, mapping
from unwrangle.porting.translate.marks import NOTE, STEP
from unwrangle.porting.translate.nodes import callee, formula_body, passed, rewritten
from unwrangle.porting.translate.omissions import draws_or_reads_clock, verb_names, why_set_aside
from unwrangle.porting.translate.quoting import quoted_name
from unwrangle.porting.translate.reading import Reading, with_dots
from unwrangle.porting.translate.steps import traced_step, untraced_step
from unwrangle.porting.translate.stubs import stub_step
from unwrangle.porting.translate.translation import Step, Translation
from unwrangle.porting.translate.variables import (
    NOTHING,
    Held,
    Lost,
    Variables,
    either,
    held_table,
    held_value,
)
from unwrangle.r_support import callees
from unwrangle.r_support.pipes import as_calls, placeholder, stage_call
from unwrangle.r_support.read.expressions import embraced_name
from unwrangle.r_support.read.functions.constants import CONSTANTS
from unwrangle.r_support.sites import is_wrapper

PASSING_ON = frozenset(
    """suppressWarnings suppressMessages suppressPackageStartupMessages invisible identity
    force""".split()
)


def value_of(translation: Translation, node: Node, variables: Variables) -> Held:
    node = bare(node)
    if not isinstance(node, Pipe) and (
        part := translation.pipes.get((node.span.source, node.span.start, node.span.end))
    ):
        pipe, count = part  # a reader has turned the first stages of a pipe into calls
        if isinstance(node, Call | Index) and not translation.run.site_at(node):
            node = Pipe(node.span, pipe.head, pipe.stages[:count])
    return (
        _pipe(translation, node, variables)
        if isinstance(node, Pipe)
        else _single(translation, node, variables)
    )


def _single(translation: Translation, node: Node, variables: Variables) -> Held:
    site = translation.run.site_at(node)
    if site and site in translation.run.passes and site is not translation.site:
        with translation.where(site=site):
            return _step(translation, site, variables)
    held = _own_way(translation, node, variables)
    return held or _by_readers(translation, node, variables)


def _step(translation: Translation, site: Site, variables: Variables) -> Held:
    """Calls of the script's functions and maps over tables are steps that no verb reads."""
    node, passes = site.node, translation.run.passes[site]
    try:
        if reason := translation.lessons.refused.get(site.span):
            raise Unreadable(reason)
        held = None if isinstance(node, Name) else _own_way(translation, node, variables)
    except Unreadable as reason:
        return stub_step(translation, passes[0], variables, str(reason))
    if held is None:
        return traced_step(translation, site, variables)
    if outputs := passes[0].outputs:
        one = held.one
        like = held_table(
            "", outputs[0], indexed=one.indexed, numbers=one.numbers, numbered_at=one.numbered_at
        )
        held = replace(held, item=like) if held.is_list else like.named(held.text)
    number = translation.number(Step(site, tuple(passes), shown=held.text, result=held))
    return held.named(f"({held.text}).{STEP}({number})")


def _own_way(translation: Translation, node: Node, variables: Variables) -> Held | None:
    """The value, if it is no matter for the readers of verbs and expressions."""
    match node:
        case Name():
            return look_up(translation, node, variables)
        case Constant(_, None):
            return NOTHING
        case Block(_, (only,)):
            return translation.value(embraced_name(node) or only, variables)
        case Block() if translation.run.steps_in(node):
            return functions.call_block(translation, node, variables)
        case Branch() if translation.run.steps_in(node) or node.otherwise is None:
            return _choice(translation, node, variables)
        case Index(_, owner, (Argument(_, None),)):
            return translation.value(owner, variables)
        case Attribute() | Index():
            return lists.member(translation, node, variables)
        case Call():
            return _call(translation, node, variables)
    return None


def _call(translation: Translation, node: Call, variables: Variables) -> Held | None:
    spread = with_dots(node, variables)
    assert isinstance(spread, Call)
    if closure := functions.closure_for(translation, node.function, variables):
        return functions.call(translation, closure, spread, variables)
    name = callee(node)
    if name == "interactive":
        return Held(literal(False))
    if name == "get" and len(node.arguments) == 1 and not variables.owner:
        key = translation.value(passed(node)[0], variables).code
        like = translation.assigned_by_name or Held(Code(""))
        return like.named(f"globals()[{key}.replace('.', '_')]")
    if name in PASSING_ON:
        return translation.value(passed(node)[0], variables) if passed(node) else NOTHING
    if is_wrapper(node) and translation.run.site_at(node) not in translation.run.passes:
        (inner, *_) = passed(node)
        if translation.run.steps_in(inner):
            return translation.value(inner, variables)
    return (
        quoted_name(spread, variables)
        or lists.list_call(translation, spread, variables)
        or mapping.mapped(translation, spread, variables)
    )


def look_up(translation: Translation, node: Name, variables: Variables) -> Held | None:
    home = None if node.package else variables.home_of(node.id)
    if home is None:
        return _from_package(translation, node)
    held = home.held[node.id]
    if held.lost:
        raise Lost(f"{node.id} is {held.lost[1]}, which is not ported")
    if node.id in ("_", ".") or node.id.startswith(".."):
        return held
    held = replace(held, edited=held.text if held.is_table else "")
    return (
        held.named(f"{held.text}.reset_index()")
        if held.indexed and home is translation.top
        else held
    )


def _from_package(translation: Translation, node: Name) -> Held | None:
    """A package's table is exported once. Its other data is written out."""
    run, name = translation.run, node.id
    value = run.seen.get(name)
    if name in CONSTANTS:
        return None
    token = translation.names.token(name)
    if translation.assigned_by_name and (value is None or getattr(value, "id", "") in run.made):
        like = translation.assigned_by_name
        return held_table(token, value) if isinstance(value, Table) else like.named(token)
    if isinstance(value, Table) and value.id not in run.made:
        line = exported(translation, name, value)
        translation.opening += [line] * (line not in translation.opening)
    elif isinstance(value, str | int | float | list | dict) and name not in (
        *translation.assigned,
        *translation.local,
    ):
        held = held_value(token, value)
        if held.holds_tables:
            raise Unreadable(f"{name} is a list of tables from a package, which is not supported")
        translation.opening.append(f"{token} = {literal(value).text}")
        translation.top.held[name] = held
    else:
        raise Unreadable(f"the variable {name} is not known")
    return look_up(translation, Name(node.span, name), translation.top)


def exported(translation: Translation, name: str, table: Table) -> str:
    """The statement that sets a top-level variable from a Parquet file beside the port."""
    token, file = translation.names.token(name), name
    while translation.exports.setdefault(file, table).id != table.id:
        file += "_"
    translation.top.held[name] = held_table(token, table, indexed=table.index > 0)
    index = f".set_index({ROW_NAMES!r})" * (table.index > 0)
    return f"{token} = read_parquet(EXPORTED / {f'{file}.parquet'!r}){index}"


def test_of(translation: Translation, node: Node, variables: Variables) -> Held:
    """The condition of an `if`. A missing value raises, as in R."""
    node = bare(node)
    if isinstance(node, Operator) and node.symbol in ("&&", "||"):
        sides = [test_of(translation, side, variables) for side in node.operands]
        text = f" {'and' if node.symbol == '&&' else 'or'} ".join(str(side.code) for side in sides)
        if not sides[0].code.nullable:
            code = Code(text, "boolean", nullable=sides[1].code.nullable)
            return Held(code, borrowed=any(side.borrowed for side in sides))
    held = translation.value(node, variables)
    if held.code.shape == "scalar":
        return held
    return replace(held, code=Code(f"vector({held.code}).item()", "boolean"))


def _choice(translation: Translation, node: Branch, variables: Variables) -> Held:
    test, sides = test_of(translation, node.test, variables), []
    for side in (node.then, node.otherwise):
        with translation.where(unreached=not (side and translation.run.steps_in(side))):
            sides.append(translation.value(side, variables) if side else NOTHING)
    return either(*sides).named(f"{sides[0].code} if {test.code} else {sides[1].code}")


def _may_be_table(node: Node) -> bool:
    return (isinstance(node, Index) and not node.double) or callee(node) in verb_names()


def _by_readers(translation: Translation, node: Node, variables: Variables) -> Held:
    may_be_table = _may_be_table(node)
    step_reason = None
    if (
        may_be_table
        and not isinstance(node, Index)
        and (translation.unreached or not node.span.text)
    ):
        try:
            return untraced_step(translation, node, variables)
        except Unreadable as reason:
            step_reason = reason
    try:
        held = _expression(translation, node, variables)
        if not (held.is_table and may_be_table):
            return held
    except Lost:
        raise
    except Unreadable as reason:
        if held_back := mapping.mapped(translation, node, variables, last_resort=True):
            return held_back
        if step_reason or not may_be_table:
            raise step_reason or reason from None
        try:
            return untraced_step(translation, node, variables)
        except Unreadable as other:
            raise other if translation.unreached else reason from None
    return untraced_step(translation, node, variables)


def _expression(translation: Translation, node: Node, variables: Variables) -> Held:
    masked = _masked_parts(node, variables)

    def find(part: Node) -> Held | Node | None:
        if part in masked or isinstance(part, Function) or formula_body(part):
            return part
        masked.update(_masked_parts(part, variables))
        if isinstance(part, Argument | Name | Constant):
            return None
        if translation.run.site_at(part) in translation.run.passes:
            return translation.value(part, variables)
        if isinstance(part, Pipe):
            return (
                translation.value(part, variables)
                if _own_stages(translation, part, variables)
                else None
            )
        if held := _own_way(translation, part, variables):
            return held
        if translation.unreached and callee(part) and _may_be_table(part):
            try:
                return untraced_step(translation, part, variables)
            except Unreadable:
                return None
        return None

    reading = Reading(translation, node, variables)
    reading.lift(find)
    try:
        try:
            held = reading.expression()
        except Unreadable:
            reading.fold_constants()
            held = reading.expression()
    except NeedsEachGroup:
        raise Unreadable("a part of it needs a table's groups") from None
    return replace(held, borrowed=held.borrowed or draws_or_reads_clock(node))


def _masked_parts(node: Node, variables: Variables) -> set[Node]:
    """The arguments in which a name may be a column."""
    if isinstance(node, Index) and not node.double:
        owner = variables.find(node.owner.id) if isinstance(node.owner, Name) else None
        is_plain = owner and not (owner.table and owner.table.form == "data.table")
        return set() if is_plain else set(node.arguments)
    if isinstance(node, Stage):
        return (
            set(getattr(node.body, "arguments", ()))
            if callee(node.body) in callees.MASKING
            else set()
        )
    return (
        set(node.arguments[1:])
        if isinstance(node, Call) and callee(node) in callees.MASKING
        else set()
    )


def _own_stages(translation: Translation, pipe: Pipe, variables: Variables) -> int:
    """How many stages are translated one by one. Those after them are one expression."""
    head = variables.find(pipe.head.id) if isinstance(pipe.head, Name) else None
    on_tables = not isinstance(pipe.head, Name) or not head or head.is_table or head.holds_tables

    def is_own(stage: Stage) -> bool:
        call = stage_call(stage)
        name = callee(call)
        held = variables.find(name)
        return bool(
            translation.run.steps_in(stage)
            or stage.operator == "%T>%"
            or (held and held.closure)
            or name in ("print", *PASSING_ON)
            or (
                on_tables
                and (_may_be_table(call) or name in mapping.MAPPERS or name in lists.CALLS)
            )
        )

    return max((count for count, stage in enumerate(pipe.stages, 1) if is_own(stage)), default=0)


def _pipe(translation: Translation, pipe: Pipe, variables: Variables) -> Held:
    if not (count := _own_stages(translation, pipe, variables)):
        return _single(translation, _as_one(pipe), variables)
    held, end = translation.value(pipe.head, variables), pipe.head.span.end
    for stage in pipe.stages[:count]:
        for comment in translation.comments_between(pipe.span.source, end, stage.span.start):
            if held.is_table:
                translation.comments += [comment] * (comment not in translation.comments)
                held = held.named(f"{held.code}.{NOTE}({translation.comments.index(comment)})")
        call, end = stage_call(stage), stage.span.end
        if stage.operator == "%T>%" or callee(call) == "print":
            held = _aside_stage(translation, stage, held, variables)
        else:
            held = _single(translation, bare(call), variables.inside({placeholder(stage): held}))
    if rest := pipe.stages[count:]:
        tail = Pipe(pipe.span, Name(pipe.head.span, "..piped"), rest)
        return _single(translation, _as_one(tail), variables.inside({"..piped": held}))
    return held


def _as_one(pipe: Pipe) -> Node:
    """The pipe as nested calls, at no place where a step or a pipe is."""

    def moved(part: Node) -> Node | None:
        if part.span.start != pipe.span.start or part is pipe.head or isinstance(part, Argument):
            return part if part is pipe.head else None
        inner = rewritten(part, lambda each: None if each is part else moved(each))
        return replace(inner, span=replace(part.span, start=part.span.start + 1))

    return rewritten(as_calls(pipe), moved)


def _aside_stage(translation: Translation, stage: Stage, held: Held, variables: Variables) -> Held:
    """A stage that hands on what it was given."""
    call, name = stage_call(stage), translation.names.token("table", "shown")
    inner = variables.inside({placeholder(stage): held.named(name)})
    if callee(call) == "print":
        effect = f"print({name})"
    elif not translation.run.steps_in(stage) and (
        why := why_set_aside(translation, call, variables)
    ):
        translation.set_aside[stage.span] = why
        return held
    else:
        effect = _single(translation, call, inner).text
    if not (held.is_table or held.code.is_series):
        return held.named(f"(lambda {name}: ({effect}, {name})[1])({held.code})")
    return held.named(f"{held.code}.pipe(lambda {name}: ({effect}, {name})[1])")
