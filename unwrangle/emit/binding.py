"""A symbolic plan, resolved against the values and columns of one run."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypeVar

from unwrangle.core.event import Deferred, Value, Vector
from unwrangle.core.syntax import bare
from unwrangle.core.table import Table
from unwrangle.emit.context import Context
from unwrangle.emit.expressions import emit_expression
from unwrangle.emit.frame import Frame
from unwrangle.emit.givens import Givens
from unwrangle.emit.verbs import emit_operation, emit_plan, writer_for
from unwrangle.emit.verbs.columns import new_names
from unwrangle.emit.verbs.writer import Writer, names_variable
from unwrangle.plan.across import expand, on_column
from unwrangle.plan.expression import (
    Apply,
    Current,
    Expression,
    Field,
    Fixed,
    Given,
    Invoke,
    Items,
    Lambda,
    Named,
    Quoted,
    Selection,
    TableFunction,
    Term,
    Variable,
    rewrite,
    terms,
)
from unwrangle.plan.operation import (
    Across,
    Compute,
    Fold,
    Join,
    JoinKey,
    Load,
    Nested,
    Operation,
    Output,
    Outputs,
    Plan,
    Rename,
    Save,
    SeparateColumn,
    Sort,
    SortKey,
    TakeRows,
    TopRows,
    Unfold,
    UpdateJoin,
)
from unwrangle.plan.picking import Picker
from unwrangle.plan.scope import UNKNOWN, Scope, Unreadable
from unwrangle.plan.types import Schema

T = TypeVar("T")
_FEW_ITEMS = 50
_NAME_FIELDS = ("name", "column", "values_to", "source_column", "names_to")
"""The fields of operations that hold one column's name."""


def bind(plan: Plan, scope: Scope) -> Plan:
    """The plan with values for variables, and plain names for selections and computed names.

    `Quoted` stays as it is, and so does a variable that the run gave no value.
    """
    plan = _joins_written_out(with_values(plan, scope))
    givens = Givens()
    plan = rewrite(
        plan, lambda term: _worked_out(term, scope, givens) if isinstance(term, Nested) else None
    )
    frame = emit_plan(replace(plan, operations=()), givens.context())
    bound: list[Operation] = []
    for operation in plan.operations:
        if bound:
            frame = _after(bound[-1], frame, givens)
        bound.append(_Binder(frame, givens).operation(operation))
    return replace(plan, operations=tuple(bound))


def _joins_written_out(plan: Plan) -> Plan:
    match plan:
        case Plan(Given(name, list() | dict() as held), (Join(along_list=True) as join,)):
            items = held.items() if isinstance(held, dict) else enumerate(held, 1)
            first, *others = (Given(f"{name}[[{key}]]", table) for key, table in items)
            return Plan(first, tuple(replace(join, other=o, along_list=False) for o in others))
    return plan


def _worked_out(nested: Nested, scope: Scope, givens: Givens) -> Given:
    from unwrangle.emit.frames import to_table

    frame = emit_plan(bind(nested.plan, scope), givens.context())
    table = to_table(_Binder(frame, givens).run(frame.code))
    return Given(nested.code, replace(table, index=len(frame.schema.index)))


def with_values(part: T, scope: Scope, local: frozenset[str] = frozenset()) -> T:
    def put(term: Term) -> Term | None:
        if isinstance(term, Invoke):
            return with_values(term.meaning, scope, local)
        if isinstance(term, Lambda | TableFunction):
            return replace(term, body=with_values(term.body, scope, local.union(term.parameters)))
        if isinstance(term, Variable) and term.name not in local:
            value = scope.values.get(term.name, UNKNOWN)
            return term if value is UNKNOWN else _held(term.name, value)
        if isinstance(term, Given):
            return _held(term.name, term.value)
        return None

    return rewrite(part, put)


def _held(name: str, value: Value) -> Expression:
    if isinstance(value, Deferred):
        # Code that was passed in stands for the name of a column.
        codes = (bare(code) for _, code in value.arguments)
        names = [
            getattr(code, "id", None) or getattr(code, "value", code.span.text) for code in codes
        ]
        value = names[0] if len(names) == 1 else names
    plain = _plain(value)
    return replace(plain, variable=name) if isinstance(plain, Fixed | Items) else Given(name, value)


def _is_short(vector: Vector) -> bool:
    # Flags and numbers that were computed row by row stay what they are: values taken as given.
    return (
        vector.column.type == "text"
        and 0 < len(vector.column.values) <= _FEW_ITEMS // 2
        and vector.column.native in ("", "character")
        and not vector.column.values.null_count
    )


def _plain(value: Value) -> Expression | None:
    """A small, plain value as if it were written in the code."""
    if isinstance(value, Vector) and _is_short(value):
        texts = map(Fixed, value.column.values.to_pylist())
        return Items(
            tuple(texts), tuple(Fixed(name) if name else None for name in value.names or ())
        )
    if isinstance(value, list | dict):
        items = list(value.values()) if isinstance(value, dict) else value
        parts = [_plain(item) for item in items] if len(items) <= _FEW_ITEMS else [None]
        keys = tuple(Fixed(key) for key in value) if isinstance(value, dict) else ()
        return None if None in parts else Items(tuple(filter(None, parts)), keys)
    is_scalar = type(value).__module__ in ("builtins", "datetime")
    return Fixed(value) if is_scalar else None  # type: ignore[arg-type]


def _after(operation: Operation, frame: Frame, givens: Givens) -> Frame:
    """The table after a bound operation, as far as it can be known."""
    try:
        return emit_operation(operation, frame, givens.context())
    except Unreadable:
        return Frame("", writer_for(frame, givens.context()).schema_after(operation))


class _Binder:
    def __init__(self, frame: Frame, givens: Givens) -> None:
        self.frame = frame
        self.givens = givens

    def operation(self, operation: Operation) -> Operation:
        if isinstance(operation, Load | Save):
            return operation
        if self.frame.schema.is_open and any(
            self._needs_columns(term) for term in terms(operation)
        ):
            self._learn_columns()
        changes: dict[str, Any] = {}
        for field, part in vars(operation).items():
            if field in _NAME_FIELDS and isinstance(part, Expression):
                changes[field] = self._name(part)
            elif field in ("outputs", "fill", "keys") and _are_outputs(part):
                changes[field] = self._outputs(part, getattr(operation, "in_turn", False))
        operation = self._special(replace(operation, **changes))  # type: ignore[type-var]
        return rewrite(operation, self._term)

    def _needs_columns(self, term: Term) -> bool:
        return isinstance(term, Selection) and (not isinstance(term, Named) or term.optional)

    def _learn_columns(self) -> None:
        """Runs the step so far, for columns whose names come from the data."""
        from unwrangle.emit.frames import to_table

        found = Schema.of(to_table(self.run(self._table()).head(0)))
        self.frame = Frame(self.frame.code, replace(found, index=self.frame.schema.index))

    def _special(self, operation: Operation) -> Operation:
        match operation:
            case Rename(pairs):
                return Rename(tuple(each for pair in pairs for each in self._renamed(*pair)))
            case Join(how=how, keys=None) if how != "cross":
                other = self._writer().table(operation.other)
                shared = (
                    name for name in self.frame.schema.visible if name in other.schema.visible
                )
                return replace(operation, keys=tuple(JoinKey(name, name) for name in shared))
            case Join(keys=tuple(keys)):
                return replace(operation, keys=self._join_keys(keys))
            case UpdateJoin(other, keys, outputs):
                keys = self._join_keys(keys)
                copied = (
                    n
                    for n in self._writer().table(other).schema.visible
                    if all(n != k.right for k in keys)
                )
                outputs = outputs or tuple(Output(name, Field(name, other)) for name in copied)
                return replace(operation, keys=keys, outputs=outputs)
            case Sort() | TopRows():
                return replace(
                    operation, keys=tuple(k for key in operation.keys for k in self._sort_keys(key))
                )
            case TakeRows(from_one=True, rows=rows) if operation.by is None or _is_constant(rows):
                return self._positions(operation)
            case Unfold(names, keys=Selection() as rows, count_repeats=True):
                cells = [*self._picker().pick(rows), *self._picker().pick(names)]
                if self.run(f"{self._table()}.duplicated({cells}).any()"):
                    count, fill = Apply("length", (Current(),)), operation.fill or Fixed(0)
                    operation = replace(operation, aggregate=count, fill=fill)
                return replace(operation, count_repeats=False)
            case Fold():
                sets = tuple((self._name(name), columns) for name, columns in operation.sets)
                return replace(operation, names_to=self._names(operation.names_to), sets=sets)
            case SeparateColumn():
                return replace(operation, into=self._names(operation.into))
        return operation

    def _term(self, term: Term) -> Term | None:
        if isinstance(term, Selection):
            return Named(tuple(self._picker().pick(term)))
        if isinstance(term, Across):
            return term
        if isinstance(term, Field) and not isinstance(term.name, str):
            if any(isinstance(part, Current | Variable) for part in terms(term.name)):
                return None
            return Field(self._name(term.name), term.of)
        if isinstance(term, Output) and not isinstance(term.name, str):
            return Output(self._name(term.name), rewrite(term.value, self._term))
        return None

    def _outputs(self, outputs: Outputs, in_turn: bool) -> Outputs:
        binder = _Binder(self.frame, self.givens)
        bound: list[Output] = []
        for place, output in enumerate(outputs, 1):
            if isinstance(output, Across):
                picker = binder._picker()
                names = picker.names(output.new_names) if output.new_names else None
                made = _independent(expand(output, picker.pick(output.columns), names))
            elif output.name == "":
                made = binder._spliced(output)
            else:
                made = [Output(name, output.value) for name in binder._picker().names(output.name)]
            made = [rewrite(each, binder._term) for each in made]
            bound += made
            if in_turn and any(isinstance(term, Selection) for term in terms(outputs[place:])):
                binder.frame = Frame(
                    self.frame.code, binder._writer().schema_after(Compute(tuple(made)))
                )
        return tuple(bound)

    def _spliced(self, output: Output) -> list[Output]:
        match output.value:
            case Items(items, keys) if keys and all(isinstance(key, Fixed) for key in keys):
                return [
                    Output(self._name(key or ""), item)
                    for key, item in zip(keys, items, strict=True)
                ]
            case Given(_, Table() as table):
                return [
                    Output(name, Field(name, output.value)) for name in table.names[table.index :]
                ]
            case Given(name, dict() as values):
                return [Output(str(key), _plain(v) or Given(name, v)) for key, v in values.items()]
        return [output]

    def _renamed(self, columns: Selection, new: Expression) -> list[tuple[Selection, Expression]]:
        old = self._picker().pick(columns)
        if isinstance(new, Fixed) and len(old) <= 1:
            names = [self._name(new)] * len(old)
        else:
            writer = self._writer()
            code = new_names(writer.names(Named(tuple(old))), new, writer)
            names = [self._name(Fixed(name)) for name in self._evaluated(code.text)]
        if len(names) != len(old):
            raise Unreadable(f"{len(names)} new names are given for {len(old)} columns")
        return [(Named((a,)), Fixed(b)) for a, b in zip(old, names, strict=True)]

    def _join_keys(self, keys: tuple[JoinKey, ...]) -> tuple[JoinKey, ...]:
        names = self._picker().names
        return tuple(
            replace(key, left=left, right=right)
            for key in keys
            for left, right in zip(names(key.left), names(key.right), strict=False)
        )

    def _sort_keys(self, key: SortKey) -> list[SortKey]:
        if not isinstance(key.value, Selection):
            return [key]
        return [replace(key, value=Field(name)) for name in self._picker().pick(key.value)]

    def _positions(self, operation: TakeRows) -> TakeRows:
        from unwrangle.emit.verbs.rows import from_zero

        if not _is_constant(operation.rows):
            return operation
        places = self._values(operation.rows)
        return from_zero(operation, places) if len(places) <= 1000 else operation

    def _names(self, names: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(
            n for name in names for n in ([None] if name is None else self._picker().names(name))
        )

    def _name(self, name: str | Expression) -> str:
        names = self._picker().names(name)
        if len(names) != 1:
            raise Unreadable(f"{len(names)} names are given where one is needed")
        return names[0]

    def _picker(self) -> Picker:
        return Picker(self.frame.schema, self._values, self._passes)

    def _writer(self) -> Writer:
        return writer_for(self.frame, self.givens.context())

    def _values(self, expression: Expression) -> list[Any]:
        if isinstance(expression, Given) and isinstance(expression.value, Vector):
            return list(expression.value.column.values.to_pylist())
        code = self._writer().value(rewrite(expression, self._term))
        if code.is_fixed and code.shape != "dict":
            return list(code.value) if code.shape == "list" else [code.value]
        return self._evaluated(code.text)

    def _passes(self, test: Expression, name: str) -> bool:
        code = emit_expression(on_column(test, name), self._writer().context)
        return self._evaluated(code.text) == [True]

    def _evaluated(self, code: str) -> list[Any]:
        from unwrangle.emit.runtime.selecting import plain_values

        if names_variable(code, "d"):
            code = f"(lambda d: {code})({self._table()})"
        return plain_values(self.run(code))

    def _table(self) -> str:
        if not self.frame.code:
            raise Unreadable("the columns depend on a part of the step that was not understood")
        return self.frame.code

    def run(self, code: str) -> Any:
        try:
            return self.givens.evaluate(code)
        except (KeyError, ValueError, TypeError, IndexError, AttributeError) as error:
            raise Unreadable(f"the names in this step could not be worked out: {error}") from error


def _are_outputs(part: object) -> bool:
    return isinstance(part, tuple) and bool(part) and isinstance(part[0], Output | Across)


def _is_constant(expression: Expression) -> bool:
    """Whether it is the same for every group. Counting rows is not."""
    if any(isinstance(term, Field | Quoted | Variable | Given) for term in terms(expression)):
        return False
    return not names_variable(emit_expression(expression, Context()).text, "d")


def _independent(outputs: list[Output]) -> list[Output]:
    """The outputs of one `Across`, of which none sees another's result.

    An output that overwrites a column which the others read goes last.
    """
    read = {
        t.name for o in outputs for t in terms(o.value) if isinstance(t, Field) and t.name != o.name
    }
    return sorted(outputs, key=lambda output: output.name in read)
