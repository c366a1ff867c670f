"""One step or expression: read with the variables in reach, and written with their code."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from unwrangle.core.event import Deferred, Unseen, Value, reference
from unwrangle.core.source import Span
from unwrangle.core.syntax import Argument, Attribute, Call, Constant, Name, Node, Operator, walk
from unwrangle.core.table import Table
from unwrangle.emit.context import Code, Context, NeedsEachGroup, Shape, tidy
from unwrangle.emit.expressions import emit_expression, emit_part, emit_within_group
from unwrangle.emit.frame import column_types
from unwrangle.emit.selections import emit_selection
from unwrangle.plan.expression import Expression, Field, Given, Invoke, Selection, Variable
from unwrangle.plan.operation import ROW_NAMES, Grouping
from unwrangle.plan.scope import Scope, Unreadable
from unwrangle.porting.r_run import tables_in
from unwrangle.porting.translate.marks import put_in
from unwrangle.porting.translate.nodes import callee, made_call, rewritten
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.variables import Held, Variables, empty_table, held_value
from unwrangle.r_support.pipes import is_name
from unwrangle.r_support.read.expressions import read_expression
from unwrangle.r_support.read.mask import Mask
from unwrangle.r_support.read.tidyselect import read_selection

COLUMN_NAMES = "..columns"
"""The variable that holds `...` where that is only names of columns."""
_TAKE_VALUES = ("group_by", "count", "add_count", "arrange", "distinct")


def with_dots(node: Node, variables: Variables) -> Node:
    """The code with the arguments of this call in place of `...`."""
    dots = variables.passed_dots()

    def spread(part: Node) -> Node | None:
        if not (isinstance(part, Call) and any(is_name(a.value, "...") for a in part.arguments)):
            return None
        given = dots or ()
        if variables.find(COLUMN_NAMES):
            names = made_call("all_of", part, Name(part.span, COLUMN_NAMES))
            names = made_call("across", part, names) if callee(part) in _TAKE_VALUES else names
            given = (Argument(names.span, names),)
        parts = (
            given if is_name(a.value, "...") else (rewritten(a, spread),) for a in part.arguments
        )
        return replace(part, arguments=tuple(a for some in parts for a in some))  # type: ignore[misc]

    return node if dots is None else rewritten(node, spread)


def as_ported(table: Table, indexed: bool) -> Table:
    """R's table with a column of row names if, and only if, the port has one."""
    if table.index and not indexed:
        return replace(table, columns=table.columns[table.index :], index=0)
    if indexed and not table.index:
        labels = empty_table({ROW_NAMES: "text"}).columns
        return replace(table, columns=(*labels, *table.columns), index=1)
    return table


class Reading:
    def __init__(
        self,
        translation: Translation,
        node: Node,
        variables: Variables,
        traced: Mapping[str, Value] | None = None,
    ) -> None:
        self.translation, self.variables = translation, variables.inside({})
        self.node = with_dots(node, variables)
        self.traced = traced or {}
        self.definitions: set[Span] = set()
        self.node = rewritten(self.node, self._definition)
        self.tables: dict[str, tuple[str, Held]] = {}
        """By R's reference: the name that a table has in the code, and the table."""
        self.named: dict[str, tuple[str, Shape]] = {}
        self.borrowed: list[str] = []
        self.numbered: str | None = None
        """The table that is given its row numbers first."""
        self.takes_single = False
        """Whether to write a vector that had one value in the run as that value."""
        self.has_single = False
        self._values: dict[str, Value] = {}
        self._held: dict[str, Held] = {}

    def _definition(self, part: Node) -> Node | None:
        """The code that set a lost variable, as `table(a, b)`, if it would give the same now."""
        held = self.variables.find(part.id) if isinstance(part, Name) else None
        if not (held and held.lost and held.made_of is not None):
            return None
        statement = held.lost[0]
        is_column = any(reference(part) in table for table in tables_in(list(self.traced.values())))
        if is_column or any(self.variables.find(n) is not old for n, old in held.made_of.items()):
            return None
        self.definitions.add(statement.span)
        return getattr(statement, "value", None)

    def lift(self, find: Callable[[Node], Held | Node | None]) -> None:
        """Put variables in place of the parts that `find` translates. A node is left as it is."""

        def change(part: Node) -> Node | None:
            if not isinstance(found := None if part is self.node else find(part), Held):
                return found
            self.variables.held[name := f"..given{len(self.variables.held)}"] = found
            return Name(part.span, name)

        self.node = rewritten(self.node, change)

    def with_piped_table(self) -> Variables:
        """The variables, in which the piped table is its name in the step and not its chain."""
        piped = {}
        for name in "._":
            if isinstance(table := self.traced.get(name), Table):
                held = self.held(name, None)
                piped[name] = held.named(self._table(name, held, table).text)
        return self.variables.inside(piped)

    def fold_constants(self) -> None:
        """Write out the variables that are set once, for arguments that must be constants."""
        columns = {name for table in tables_in(list(self.traced.values())) for name in table.names}

        def fold(part: Node) -> Node | None:
            if isinstance(part, Argument) and isinstance(name := part.value, Name):
                held = self.variables.find(name.id)
                if held and held.constant and name.id not in columns:
                    return replace(part, value=held.constant)
            return None

        self.node = rewritten(self.node, fold)

    def scope(self) -> Scope:
        values = dict(self.translation.run.library_functions)
        groupings: dict[str, Grouping | None] = {}
        glued = " ".join(str(part.value) for part in walk(self.node) if isinstance(part, Constant))
        names = {part.id for part in walk(self.node) if isinstance(part, Name)}
        names |= {part.symbol for part in walk(self.node) if isinstance(part, Operator)}
        names |= {part.name for part in walk(self.node) if isinstance(part, Attribute)}
        for name in names | set(
            "".join(c if c.isalnum() or c in "._" else " " for c in glued).split()
        ):
            if held := self.variables.find(name):
                values[name] = held.example()
            elif name not in self.translation.assigned and isinstance(
                seen := self.translation.run.seen.get(name), Table
            ):
                values[name] = seen
        for name, value in self.traced.items():
            values |= dict(value.values) if isinstance(value, Deferred) and name == "..." else {}
            if not (name in values and (value is None or isinstance(value, Unseen))):
                values[name] = value
        nodes = {
            reference(part): part for part in walk(self.node) if not isinstance(part, Argument)
        }
        for name, value in values.items():
            if (
                isinstance(value, Table)
                and name in nodes
                and (name in self.traced or self.variables.find(name))
            ):
                held = self.held(name, nodes[name])
                values[name] = as_ported(value, held.indexed or name == self.numbered)
                groupings |= {name: held.grouping} if held.grouping else {}
        self._values = values
        return Scope(values, groupings)

    def held(self, name: str, node: Node | None) -> Held:
        if name not in self._held:
            node = node or Name(self.node.span, name)
            self._held[name] = self.translation.value(node, self.variables)
        return self._held[name]

    def mask(self) -> Mask:
        return Mask(self.scope(), masked=False, select=read_selection)

    def context(self, frame: str | None = "d") -> Context:
        return Context(
            frame, variable=self._variable, selection=emit_selection, invoke=self._invoke
        )

    def expression(self, expression: Expression | None = None) -> Held:
        code = emit_expression(
            expression or read_expression(self.node, self.mask()), self.context(None)
        )
        text = self.with_tables(code.text)
        if code.shape == "column" and any(
            name in (code.frame or "") for name, _ in self.tables.values()
        ):
            code = replace(code, shape="vector", frame=None)
        table = empty_table(code.columns) if code.shape == "table" else None
        return Held(replace(code, text=text, name=None), table, borrowed=self.is_borrowed)

    @property
    def is_borrowed(self) -> bool:
        return bool(self.borrowed)

    def with_tables(self, text: str) -> str:
        """The finished code, with each table's own code in place of its name."""
        self.translation.lessons.written_out |= self.definitions
        for name, held in self.tables.values():
            text = put_in(text, name, held.text)
        return text

    def _variable(self, term: Variable | Given) -> Code:
        held = self.held(term.name, term.node if isinstance(term, Variable) else None)
        code, seen = held.code, self._values.get(term.name)
        if held.closure:
            raise Unreadable(f"{term.name} is a function, which is not supported here")
        if held.borrowed:
            self.borrowed.append(code.text)
        if held.is_table or held.holds_tables or tables_in(seen):
            return self._table(term.name, held, seen)
        if code.text.isidentifier():
            self.named[code.text] = term.name, code.shape
        if isinstance(traced := self.traced.get(term.name), Deferred) and held.quotation:
            return replace(code, seen=traced.arguments[0][1].span.text.strip("`{} "))
        if traced is not None and not isinstance(traced, Unseen | Deferred):
            like = held_value("", traced).code
            code = replace(code, seen=traced, type=like.type if code.type == "other" else code.type)
            if code.is_series and like.shape == "scalar":
                self.has_single = True
                if self.takes_single:
                    return replace(code, text=f"vector({code}).item()", shape="scalar", frame=None)
            if code.shape == "scalar" and like.shape != "scalar":
                code = replace(code, text=f"vector({code})", shape="vector")
        return replace(code, text=f"vector({code})") if held.loose else code

    def _table(self, name: str, held: Held, seen: Value) -> Code:
        token = self.translation.names.token("table", len(self.tables))
        token = self.tables.setdefault(name, (token, held))[0]
        seen = seen if tables_in(seen) else held.example()
        if isinstance(seen, Table):
            text = f"{token}.pipe(numbered_rows)" if name == self.numbered else token
            return Code(text, "other", "table", columns=column_types(seen), seen=seen)
        if held.is_table:
            return replace(held.code, text=token)
        indexed = held.one.indexed
        if isinstance(seen, list | dict):
            pairs = seen.items() if isinstance(seen, dict) else enumerate(seen)
            items = {k: as_ported(v, indexed) if isinstance(v, Table) else v for k, v in pairs}
            seen = items if held.code.shape == "dict" else list(items.values())
        return Code(token, "other", "dict" if held.code.shape == "dict" else "list", seen=seen)

    def _invoke(self, invoke: Invoke, context: Context) -> Code:
        from unwrangle.porting.translate.functions import call_on_columns

        if invoke.function == "{{":
            return self._embraced(invoke, context)
        held = self.variables.find(invoke.function)
        if not (held and held.closure):
            raise Unreadable(f"the function {invoke.function}() is not known")
        try:
            return call_on_columns(self.translation, held.closure, invoke, context, self.node)
        except Unreadable:
            return emit_part(invoke.meaning, context)

    def _embraced(self, invoke: Invoke, context: Context) -> Code:
        """`{{ x }}` for more than a name: the caller passes a function of the table."""
        ((_, variable),) = invoke.arguments
        assert isinstance(variable, Variable)
        held, meaning = self.held(variable.name, variable.node), invoke.meaning
        if not (quotation := held.quotation):
            raise Unreadable(f"the code in {variable.name} is not known")
        if isinstance(quotation.node, Name) and meaning == Field(quotation.node.id):
            return emit_part(Field(variable), context)
        if (context.keys or context.rowwise) and not isinstance(meaning, Selection):
            raise NeedsEachGroup
        outside = Reading(self.translation, quotation.node, quotation.variables)
        outside.scope()
        inner = replace(context, variable=outside._variable)
        if isinstance(meaning, Selection):
            code = emit_selection(meaning, replace(inner, frame="d"))
        else:
            code = emit_within_group(meaning, inner)
        quotation.function = outside.with_tables(tidy(f"lambda d: {code}"))
        frame = context.frame if code.shape == "column" else None
        text = f"{held.text}({context.frame})"
        return Code(
            text, code.type, code.shape, frame=frame, seen=code.value if code.is_fixed else None
        )
