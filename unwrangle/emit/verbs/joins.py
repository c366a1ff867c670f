"""Operations that match rows with another table's."""

from __future__ import annotations

from dataclasses import replace

from unwrangle.core.table import ColumnType
from unwrangle.emit.context import Code, literal
from unwrangle.emit.expressions import emit_column
from unwrangle.emit.frame import Frame
from unwrangle.emit.selections import emit_names
from unwrangle.emit.verbs.columns import drop_index
from unwrangle.emit.verbs.groups import by_locale, sort_values
from unwrangle.emit.verbs.outputs import write_output
from unwrangle.emit.verbs.writer import Writer, dictionary, one_or_list, options
from unwrangle.plan.expression import Expression, Field, Named, Term, rewrite
from unwrangle.plan.operation import Across, Join, JoinKey, Output, UpdateJoin
from unwrangle.plan.scope import Unreadable

_PARTNER = "i."
"""What `update_from` puts before the names of the other table's columns."""


class _Keys:
    """The keys of both sides: their code, and the names that they had in the run."""

    def __init__(self, keys: tuple[JoinKey, ...] | None, other: Frame, writer: Writer) -> None:
        self.written = keys
        self.left: Code | None = None
        self.right: Code | None = None
        if keys is None:
            self.left_names = [name for name in writer.frame.visible if name in other.visible]
            self.right_names = self.left_names
            return
        self.left, self.left_names = self._side([key.left for key in keys], writer)
        self.right, self.right_names = self._side([key.right for key in keys], writer)

    def _side(self, names: list[str | Expression], writer: Writer) -> tuple[Code, list[str]]:
        # A name may stand twice, as in `x >= low, x <= high`, so this is no selection.
        lists = [emit_names(name, writer.context) for name in names]
        seen = [n for name in names for n in writer.picked(Named((name,))) or ()]
        if all(part.is_fixed for part in lists):
            return literal([name for part in lists for name in part.value]), seen
        return Code(" + ".join(part.text for part in lists), "text", "list"), seen

    @property
    def are_equalities(self) -> bool:
        return all(key.test == "==" for key in self.written or ())

    def arguments(self) -> list[str]:
        if self.left is None or self.right is None:
            return []
        left, right = one_or_list(self.left).text, one_or_list(self.right).text
        named = [f"on={left}"] if left == right else [f"on={left}", f"right_on={right}"]
        if self.are_equalities:
            return named
        keys = self.written or ()
        if sum(key.test != "==" for key in keys) > 1 and any(key.closest for key in keys):
            raise Unreadable("a closest match beside another inequality is not supported")
        match = "match_closest" if any(key.closest for key in keys) else "match_by_size"
        match = "match_rolling" if any(key.rolls for key in keys) else match
        return [*named, f"tests={[key.test for key in keys]}", f"match={match}"]


def _along_list(operation: Join, writer: Writer) -> Frame:
    tables = writer.frame
    parts = [part._replace(code="other") for part in tables.parts or ()]
    if not parts:
        raise Unreadable("the tables in this list are not known")
    frame = parts[0]._replace(code="joined")
    for part in parts[1:] or parts:
        frame = join(
            replace(operation, along_list=False),
            writer.on(frame._replace(code="joined")),
            part._replace(known=False),
        )
    return frame._replace(code=f"join_all({tables.code}, lambda joined, other: {frame.code})")


def join(operation: Join, writer: Writer, other: Frame | None = None) -> Frame:
    if operation.along_list:
        return _along_list(operation, writer)
    frame, other = writer.frame, other or writer.table(operation.other)
    keys = _Keys(() if operation.how == "cross" else operation.keys, other, writer)
    if operation.keys is None and (frame.hidden or other.hidden):
        keys = _Keys(tuple(JoinKey(name, name) for name in keys.left_names), other, writer)
    missing = options(missing_match=(operation.missing_keys_match, True))
    if operation.how in ("semi", "anti"):
        drop = options(drop=(operation.how == "anti", False))
        return frame.then(
            writer.helper("rows_matching", other.code, *keys.arguments(), *drop, *missing)
        )
    if operation.other_index == "dropped":
        other = drop_index(other, [name for name in other.index if name not in keys.right_names])
    call = _merge(operation, keys, other, writer) or writer.helper(
        "base_merge" if operation.as_base_r else "join",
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
            sort=(not operation.as_base_r or operation.order == "keys", True),
        ),
    )
    after = frame.then(call, _joined_columns(operation, keys, frame, other), known=other.known)
    return _arranged(operation, keys, writer.on(after._replace(index=frame.index)), frame)


def _arranged(operation: Join, keys: _Keys, writer: Writer, before: Frame) -> Frame:
    frame = writer.frame
    frame = frame._replace(index=tuple(name for name in frame.index if name in frame.columns))
    names = keys.left or literal(keys.left_names)
    if not keys.left_names and names.is_fixed:
        return frame
    order = frame.types(dict.fromkeys([*keys.left_names, *frame.columns]))
    if operation.as_base_r:
        return frame.then("", order)
    if operation.order == "keys":
        locale = by_locale(operation.collation, keys.left_names, writer)
        frame = frame.then(sort_values(names, writer, missing=operation.missing, locale=locale))
    if operation.keys_first and list(before.columns)[: len(keys.left_names)] != keys.left_names:
        frame = frame.then(writer.helper("relocate", names), order)
    return frame


def _merge(operation: Join, keys: _Keys, other: Frame, writer: Writer) -> str | None:
    """pandas' own `merge`, where it does just what is asked."""
    plain = replace(
        operation, missing_keys_match=True, multiple="all", prefixes=("", ""), indicator=None
    )
    if (
        plain != operation
        or operation.as_base_r
        or not keys.are_equalities
        or operation.order == "right"
    ):
        return None
    # pandas' inner join loses the left table's order when it gives just as many rows as that has.
    if operation.how in ("inner", "right", "full") and operation.order != "open":
        return None
    for left, right in zip(keys.left_names, keys.right_names, strict=False):
        types = {writer.frame.columns.get(left), other.columns.get(right)}
        if "category" in types or (len(types) > 1 and types != {"integer", "number"}):
            return None
    table, on = other.code, []
    if keys.left is not None and keys.right is not None and operation.how != "cross":
        left, right = one_or_list(keys.left).text, one_or_list(keys.right).text
        if operation.right_keys == "kept" or len(set(keys.left_names)) < len(keys.left_names):
            return None
        if left != right and operation.right_keys == "kept_if_renamed":
            on = [f"left_on={left}", f"right_on={right}"]
        else:
            on = [f"on={left}"]
            changes = {
                r: n for n, r in zip(keys.left_names, keys.right_names, strict=False) if n != r
            }
            if left != right:
                if not keys.right.is_fixed or any(
                    name in other.columns for name in changes.values()
                ):
                    return None
                table += f".rename(columns={changes})"
    on_both = set(keys.left_names) & set(keys.right_names)
    shared = [
        name for name in writer.frame.columns if name in other.columns and name not in on_both
    ]
    taken = {*writer.frame.columns, *other.columns}
    if any(suffix and name + suffix in taken for name in shared for suffix in operation.suffixes):
        return None
    how = options(how=("outer" if operation.how == "full" else operation.how, "inner"))
    needed = bool(shared) or not (writer.frame.known and other.known)
    suffixes = options(suffixes=(operation.suffixes, ("_x", "_y"))) if needed else []
    return writer.method(f".merge({', '.join([table, *on, *how, *suffixes])})")


def _joined_columns(
    operation: Join, keys: _Keys, left: Frame, right: Frame
) -> dict[str, ColumnType]:
    from unwrangle.emit.runtime.joining import joined_names, merged_keys

    tests = [key.test for key in keys.written or ()]
    tests = tests if len(tests) == len(keys.left_names) else ["=="] * len(keys.left_names)
    pairs = list(zip(keys.left_names, keys.right_names, tests, strict=False))
    merged = merged_keys(pairs, operation.right_keys, operation.order == "right")
    names = joined_names(
        list(left.columns), list(right.columns), merged, operation.suffixes, operation.prefixes
    )
    columns = {new: left.columns[old] for old, new in names[0].items()}
    columns |= {new: right.columns[old] for old, new in names[1].items()}
    return columns | ({operation.indicator: "category"} if operation.indicator else {})


def _is_other(table: Expression, operation: UpdateJoin) -> bool:
    # Binding works a nested table out anew wherever it stands.
    return table == operation.other or getattr(table, "name", 0) == getattr(
        operation.other, "name", 1
    )


def update_join(operation: UpdateJoin, writer: Writer) -> Frame:
    frame, other = writer.frame, writer.table(operation.other)
    keys = _Keys(operation.keys, other, writer)
    chosen = options(
        only_missing=(operation.only_missing, False),
        insert=(operation.insert, False),
        clears=(operation.clears, False),
    )
    if not operation.outputs:
        return frame.then(writer.helper("update_from", other.code, *keys.arguments(), *chosen))

    def in_pairs(term: Term) -> Term | None:
        if isinstance(term, Field) and term.of is not None and _is_other(term.of, operation):
            if not isinstance(term.name, str):
                raise Unreadable("a computed name in an update join is not supported")
            return Field(_PARTNER + term.name)
        return None

    pairs = {**frame.columns, **{_PARTNER + name: type for name, type in other.columns.items()}}
    outputs: tuple[Output | Across, ...] = rewrite(operation.outputs, in_pairs)
    written = [write_output(o, writer, writer.inside(None, pairs), emit_column) for o in outputs]
    values = (
        f"values={writer.function(dictionary((part.name, part.value.text) for part in written))}"
    )
    made = {name: type for part in written for name, type in (part.types or {}).items()}
    call = writer.helper("update_from", other.code, *keys.arguments(), values, *chosen)
    return frame.then(
        call, {**frame.columns, **made}, known=all(p.types is not None for p in written)
    )


EMITTERS = {Join: join, UpdateJoin: update_join}
