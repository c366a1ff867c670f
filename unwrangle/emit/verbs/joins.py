"""Operations that match rows with another table's."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.emit.context import Code, TableCode, literal
from unwrangle.emit.expressions import emit_column
from unwrangle.emit.selections import emit_names
from unwrangle.emit.templates import commas
from unwrangle.emit.verbs.columns import dropped
from unwrangle.emit.verbs.groups import by_locale, sort_values
from unwrangle.emit.verbs.outputs import write_output
from unwrangle.emit.verbs.writer import Writer, dictionary, one_or_list, options
from unwrangle.plan.expression import Expression
from unwrangle.plan.operation import Join, JoinAll, JoinKey, UpdateJoin
from unwrangle.plan.schemas.joins import key_names, on_pairs
from unwrangle.plan.scope import Unreadable


class _Keys:
    """The keys of both sides: their code, and the names that they had in the run."""

    def __init__(self, keys: tuple[JoinKey, ...] | None, other: TableCode, writer: Writer) -> None:
        self.written = keys
        self.left: Code | None = None
        self.right: Code | None = None
        self.left_names, self.right_names = key_names(keys, writer.input, other.schema)
        if keys is not None:
            self.left = self._side([key.left for key in keys], writer)
            self.right = self._side([key.right for key in keys], writer)

    def _side(self, names: list[str | Expression], writer: Writer) -> Code:
        # A name may stand twice, as in `x >= low, x <= high`, so this is no selection.
        lists = [emit_names(name, writer.context) for name in names]
        if all(part.is_fixed for part in lists):
            return literal([name for part in lists for name in part.value])
        return Code(" + ".join(map(str, lists)), "text", "list")

    @property
    def are_equalities(self) -> bool:
        return all(key.test == "==" for key in self.written or ())

    def arguments(self) -> list[str]:
        if self.left is None or self.right is None:
            return []
        left, right = one_or_list(self.left), one_or_list(self.right)
        named = [f"on={left}"] if left.is_written_as(right) else [f"on={left}", f"right_on={right}"]
        if self.are_equalities:
            return named
        keys = self.written or ()
        kinds = {key.match for key in keys}
        if sum(key.test != "==" for key in keys) > 1 and kinds != {"all"}:
            raise Unreadable("a closest match beside another inequality is not supported")
        match = "match_closest" if "closest" in kinds else "match_by_size"
        match = "match_rolling" if "rolling" in kinds else match
        return [*named, f"tests={[key.test for key in keys]}", f"match={match}"]


def join_all(operation: JoinAll, writer: Writer) -> str:
    if not (parts := writer.schema.parts):
        raise Unreadable("the tables in this list are not known")
    # The code is written for the last join, whose left side has the most columns.
    joined = parts[0]
    if len(parts) > 2:
        joined = writer.seeing(replace(writer.schema, parts=parts[:-1])).schema_after(operation)
    other = TableCode(Code("other"), parts[-1].opened())
    code = join(operation.join, writer.on(TableCode(Code("joined"), joined)), other)
    return f"join_all({writer.frame.code}, lambda joined, other: {code})"


def join(operation: Join, writer: Writer, other: TableCode | None = None) -> str:
    other = other or writer.table(operation.other)
    keys = _Keys(() if operation.how == "cross" else operation.keys, other, writer)
    if operation.keys is None and (writer.schema.hidden or other.schema.hidden):
        keys = _Keys(tuple(JoinKey(name, name) for name in keys.left_names), other, writer)
    missing = options(missing_match=(operation.missing_keys_match, True))
    if operation.how in ("semi", "anti"):
        drop = options(drop=(operation.how == "anti", False))
        return writer.then(
            writer.helper("rows_matching", other.code, *keys.arguments(), *drop, *missing)
        )
    gone = [name for name in other.schema.index if name not in keys.right_names]
    other = TableCode(Code(f"{other.code}{dropped(gone)}"), other.schema.without(gone))
    sort_merge = operation.method == "sort_merge"
    call = _merge(operation, keys, other, writer) or writer.helper(
        "sort_merge" if sort_merge else "join",
        other.code,
        *([] if operation.how == "cross" else keys.arguments()),
        f"how={operation.how!r}",
        *missing,
        *options(
            right_leads=(operation.order == "right", False),
            multiple=(operation.multiple, "all"),
            right_keys=(operation.right_keys, "merged"),
            suffixes=(operation.suffixes, (".x", ".y")),
            prefixes=(operation.prefixes, ("", "")),
            indicator=(operation.indicator, None),
            sort=(not sort_merge or operation.order == "keys", True),
        ),
    )
    names, sorting = keys.left or literal(keys.left_names), operation.sorting
    if operation.order == "keys" and not sort_merge and (keys.left_names or not names.is_fixed):
        locale = by_locale(sorting.collation, keys.left_names, writer)
        call += sort_values(names, writer, missing=sorting.missing, locale=locale)
    return writer.then(call)


def _merge(operation: Join, keys: _Keys, other: TableCode, writer: Writer) -> str | None:
    """pandas' own `merge`, where it does just what is asked."""
    plain = replace(
        operation,
        missing_keys_match=True,
        multiple="all",
        prefixes=("", ""),
        indicator=None,
        method="hash",
    )
    if plain != operation or not keys.are_equalities or operation.order == "right":
        return None
    # pandas' inner join loses the left table's order when it gives just as many rows as that has.
    if operation.how in ("inner", "right", "full") and operation.order != "open":
        return None
    for left, right in zip(keys.left_names, keys.right_names, strict=False):
        types = {writer.schema.columns.get(left), other.schema.columns.get(right)}
        if "category" in types or (len(types) > 1 and types != {"integer", "number"}):
            return None
    table, on = str(other.code), []
    if keys.left is not None and keys.right is not None and operation.how != "cross":
        own, theirs = one_or_list(keys.left), one_or_list(keys.right)
        if operation.right_keys == "kept" or len(set(keys.left_names)) < len(keys.left_names):
            return None
        if not own.is_written_as(theirs) and operation.right_keys == "kept_if_renamed":
            on = [f"left_on={own}", f"right_on={theirs}"]
        else:
            on = [f"on={own}"]
            changes = {
                r: n for n, r in zip(keys.left_names, keys.right_names, strict=False) if n != r
            }
            if not own.is_written_as(theirs):
                if not keys.right.is_fixed or any(
                    name in other.schema.columns for name in changes.values()
                ):
                    return None
                table += f".rename(columns={changes})"
    on_both = set(keys.left_names) & set(keys.right_names)
    shared = [
        name
        for name in writer.schema.columns
        if name in other.schema.columns and name not in on_both
    ]
    taken = {*writer.schema.columns, *other.schema.columns}
    if any(suffix and name + suffix in taken for name in shared for suffix in operation.suffixes):
        return None
    how = options(how=("outer" if operation.how == "full" else operation.how, "inner"))
    needed = bool(shared) or writer.schema.is_open or other.schema.is_open
    suffixes = options(suffixes=(operation.suffixes, ("_x", "_y"))) if needed else []
    return writer.method(f".merge({commas([table, *on, *how, *suffixes])})")


def update_join(operation: UpdateJoin, writer: Writer) -> str:
    other = writer.table(operation.other)
    keys = _Keys(operation.keys, other, writer)
    chosen = options(mode=(operation.mode, "update"))
    if not operation.outputs:
        return writer.then(writer.helper("update_from", other.code, *keys.arguments(), *chosen))
    outputs, pairs = on_pairs(operation, writer.schema, other.schema)
    paired = writer.seeing(pairs)
    written = [write_output(output, paired, paired.context, emit_column) for output in outputs]
    values = f"values={writer.function(dictionary((part.name, part.value) for part in written))}"
    call = writer.helper("update_from", other.code, *keys.arguments(), values, *chosen)
    return writer.then(call)
