"""`lapply`, purrr's maps and `Reduce` over tables, as comprehensions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from unwrangle.core.syntax import Argument, Call, Constant, Function, Index, Name, Node, bare, walk
from unwrangle.core.table import Table
from unwrangle.emit.context import Code
from unwrangle.plan.operation import ROW_NAMES
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import common_type
from unwrangle.porting.translate import functions
from unwrangle.porting.translate.lists import each_item, item_of
from unwrangle.porting.translate.nodes import is_false, matched, names_in
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.tree import chain_start, variable_name
from unwrangle.porting.translate.variables import Translated, Variables, table_value
from unwrangle.r_support.nodes import callee, formula_body, made_call, passed

_PURRR = re.compile(r"(i?map|map2|pmap|i?walk|walk2|pwalk)(_(dfr?|dfc|dbl|int|chr|lgl|vec))?")
_ENDINGS = ("", "_df", "_dfr", "_dfc", "_dbl", "_int", "_chr", "_lgl", "_vec")
_SIGNATURES = {
    "lapply": "X, FUN, ...",
    "sapply": "X, FUN, ..., simplify, USE.NAMES",
    "vapply": "X, FUN, FUN.VALUE, ..., USE.NAMES",
    "Map": "FUN, ...",
    "mapply": "FUN, ..., SIMPLIFY, USE.NAMES, !MoreArgs",
    "by": "data, INDICES, FUN, ...",
    "group_map": ".data, .f, ..., .keep",
    "group_modify": ".data, .f, ..., .keep",
    "Filter": "FUN, X",
    "keep": ".x, .p, ...",
    "discard": ".x, .p, ...",
    "Reduce": "FUN, X, init, !right, !accumulate",
    "reduce": ".x, .f, ..., .init, !.dir",
}
MAPPERS = frozenset(
    {*_SIGNATURES, "walk", "iwalk", "walk2", "pwalk"}
    | {stem + ending for stem in ("map", "imap", "map2", "pmap") for ending in _ENDINGS}
)


class Iteration(NamedTuple):
    header: str
    """`for ... in ...`, for a comprehension or a loop."""
    key: str | None
    """The code of each result's name, if results have names."""
    items: list[Translated]
    parameters: Sequence[str | None]
    """The parameters that the items go to, where the call names them."""


class MapCall:
    """A call that applies a function to each item of one or more lists."""

    def __init__(self, translation: Translation, node: Call, variables: Variables) -> None:
        self.translation, self.node, self.variables = translation, node, variables
        self.name = name = callee(node)
        purrr = _PURRR.fullmatch(name)
        self.stem, self.ending = (purrr[1], purrr[3] or "") if purrr else (name, "")
        lists = ".x, .y" if self.stem.endswith("2") else ".l" if self.stem[0] == "p" else ".x"
        signature = f"{lists}, .f, ..., .id, .progress" if purrr else _SIGNATURES[name]
        self.given, self.extra, _ = matched(node, signature)
        function = next((self.given[n] for n in ("FUN", ".f", ".p") if n in self.given), None)
        self.over = [
            self.given[n] for n in ("X", "data", ".data", ".x", ".y", ".l") if n in self.given
        ]
        self.names: list[str | None] = []
        """The parameters that the lists' items go to, where the call names them."""
        if name in ("Map", "mapply"):
            self.names = [part.name for part in self.extra if part.value]
            self.over, self.extra = [part.value for part in self.extra if part.value], ()
        elif ".l" in self.given and callee(self.over[0]) == "list":
            self.names = [part.name for part in getattr(self.over[0], "arguments", ())]
            self.over = passed(self.over[0])
        elif name == "by" and "INDICES" in self.given:
            self.over = [made_call("split", node, *self.over, self.given["INDICES"])]
        if function is None or not self.over:
            raise Unreadable(f"{name}() needs a list and a function")
        self.function = bare(function)

    def has_steps(self) -> bool:
        recording = self.translation.recording
        closure = functions.closure_for(self.translation, self.function, self.variables)
        bodies = [self.function, *([closure.node] if closure else [])]
        bodies += self.variables.functions_among(n for body in bodies for n in names_in(body))
        return bool(recording.step_at(self.node)) or any(map(recording.steps_in, bodies))

    def is_false(self, *names: str) -> bool:
        return any(is_false(self.given[name]) for name in names if name in self.given)

    def item_names(self, count: int, defaults: Sequence[str]) -> list[str]:
        """Names for the items: the function's own, where it is written out."""
        parameters = self.function.parameters if isinstance(self.function, Function) else ()
        own = [part.name for part in parameters if part.name and part.name != "..."]
        token = self.translation.names.token
        if len(own) >= count:
            return [token(name) for name in own[:count]]
        names = [*defaults, *(f"item{number}" for number in range(count))]
        return [token(name, "item") for name in names[:count]]

    def inline_body(self, items: Sequence[Translated]) -> tuple[Node | None, dict[str, Translated]]:
        """The body of a function that stands in the call, and its names for these items."""
        function = self.function
        if (body := formula_body(function)) is not None:
            bound = {f"..{place}": item for place, item in enumerate(items, 1)}
            return body, bound | dict(zip((".x", ".y"), items, strict=False)) | {".": items[0]}
        if (
            isinstance(function, Function)
            and len(function.parameters) == len(items)
            and not self.extra
        ):
            names = (part.name or "" for part in function.parameters)
            return function.body, dict(zip(names, items, strict=True))
        return None, {}

    def applied(self, items: Sequence[Translated], names: Sequence[str | None] = ()) -> Translated:
        """The function's value for these items."""
        function, translation = self.function, self.translation
        body, bound = self.inline_body(items)
        is_plain = not isinstance(function, Function) or (
            functions.is_one_expression(function) and not any(names)
        )
        if body and is_plain:
            with translation.within(callers=(*translation.callers, self.node.span)):
                return translation.value(body, self.variables.inside(bound))
        span = replace(function.span, end=function.span.start)
        bound = {f"..item{place}": item for place, item in enumerate(items)}
        keys = [*names, *[None] * len(items)]
        arguments = [
            Argument(span, Name(span, name), key) for name, key in zip(bound, keys, strict=False)
        ]
        if isinstance(function, Constant) and _PURRR.fullmatch(self.name):
            picked = Index(span, Name(span, "..item0"), (Argument(span, function),), double=True)
            return translation.value(picked, self.variables.inside(bound))
        if isinstance(function, Constant):
            function = Name(span, str(function.value))
        call: Node = made_call(function, self.node, *arguments, *self.extra)
        if getattr(function, "id", "") in ("[", "[["):
            call = Index(
                span, Name(span, "..item0"), self.extra, double=function.span.text.count("[") == 2
            )
        with translation.within(callers=(*translation.callers, self.node.span)):
            return translation.value(call, self.variables.inside(bound))

    def iteration(self, lists: list[Translated]) -> Iteration:
        first, token = lists[0], self.translation.names.token
        if self.stem[0] == "p" and first.table and len(lists) == 1:
            row, columns = token("row", "item"), first.code.columns
            cells = [Translated(Code(f"{row}[{name!r}]", type)) for name, type in columns.items()]
            header = f"for _, {row} in {first.code}.astype(object).iterrows()"
            return Iteration(header, key=None, items=cells, parameters=list(columns))
        is_dict, with_key = first.code.shape == "dict", self.stem in ("imap", "iwalk")
        targets = self.item_names(len(lists) + with_key, ("item", "name" if with_key else "other"))
        items = [item_of(each).with_code(name) for each, name in zip(lists, targets, strict=False)]
        key = targets[-1] if with_key else token("name", "key")
        if with_key:
            items.append(Translated(Code(key, "text" if is_dict else "integer", nullable=False)))
        if len(lists) > 1:
            sources = dict(zip(targets, map(each_item, lists), strict=True))
            sources = {key: first.text, **sources} if is_dict else sources
            header = f"for {', '.join(sources)} in zip({', '.join(sources.values())}, strict=True)"
        elif is_dict:
            header = f"for {key}, {targets[0]} in {first.code}.items()"
        elif with_key:
            header = f"for {key}, {targets[0]} in enumerate({each_item(first)}, 1)"
        else:
            header = f"for {targets[0]} in {each_item(first)}"
        uses_names = self.name in ("sapply", "vapply", "Map", "mapply") and not self.is_false(
            "USE.NAMES"
        )
        name = key if is_dict else targets[0] if uses_names and first.code.type == "text" else None
        return Iteration(header, key=name, items=items, parameters=self.names)

    def lists(self) -> list[Translated]:
        """A vector that has just been given names, as by `set_names`, is a dict."""
        found = []
        for node in self.over:
            value = self.translation.value(node, self.variables)
            if value.code.is_series and variable_name(chain_start(value.tree)) == "with_names":
                value = replace(
                    value, code=Code(f"{value.code}.to_dict()", value.code.type, "dict")
                )
            found.append(value)
        return found


def mapped(
    translation: Translation, node: Node, variables: Variables, last_resort: bool = False
) -> Translated | None:
    """None where the readers of expressions and verbs should try first."""
    if callee(node) not in MAPPERS or not isinstance(node, Call):
        return None
    mapping = MapCall(translation, node, variables)
    if any(isinstance(part, Name) and part.id == ".SD" for part in walk(node)):
        return None
    lists = mapping.lists()
    if mapping.name.startswith("group_"):
        return _for_each_group(mapping, lists[0])
    if lists[0].is_table and mapping.stem[0] != "p":
        if not (last_resort or translation.recording.steps_in(mapping.function)):
            return None
        lists[0] = _columns_of(lists[0])
    if not (
        last_resort
        or mapping.has_steps()
        or any(value.item or value.holds_tables for value in lists)
    ):
        return None
    if mapping.name.lower() == "reduce":
        return _reduced(mapping, lists[0])
    return _comprehension(mapping, lists)


def _comprehension(mapping: MapCall, lists: list[Translated]) -> Translated:
    header, key, items, parameters = mapping.iteration(lists)
    result = mapping.applied(items, parameters)
    if mapping.name in ("Filter", "keep", "discard"):
        header += f" if {'not ' * (mapping.name == 'discard')}{result.code}"
        result = items[0]
    binds = mapping.ending.startswith("df")
    is_apply = mapping.name in ("sapply", "vapply", "mapply")
    gives_vector = not binds and (
        mapping.ending or (is_apply and not mapping.is_false("simplify", "SIMPLIFY"))
    )
    item = str(result.code)
    if gives_vector and result.code.shape != "scalar":
        if result.is_table or result.is_list:
            raise Unreadable(f"{mapping.name}() that gives a matrix is not supported")
        item += ".item()"
    is_dict = key and (not binds or ".id" in mapping.given)
    code = f"{{{key}: {item} {header}}}" if is_dict else f"[{item} {header}]"
    if binds:
        return _bound_together(mapping, code, result)
    unreproducible = any(value.unreproducible for value in (result, *lists))
    if gives_vector:
        vector = Code(f"vector({code})", result.code.type, "vector")
        return Translated(vector, unreproducible=unreproducible)
    type = result.code.type if result.code.shape == "scalar" else "other"
    collected = Code(code, type, "dict" if is_dict else "list")
    return Translated(collected, item=result, unreproducible=unreproducible)


def _columns_of(table: Translated) -> Translated:
    """A table as the list of its columns."""
    types = {type.replace("integer", "number") for type in table.code.columns.values()}
    alike = [Code("", type) for type in table.code.columns.values()] if len(types) == 1 else []
    item = Translated(Code("", common_type(*alike) if alike else "other", "vector"))
    columns = (
        f"{table.code}.drop(columns={ROW_NAMES!r})" if table.has_row_names else str(table.code)
    )
    return Translated(Code(f"dict({columns}.items())", "other", "dict"), item=item)


def _for_each_group(mapping: MapCall, grouped: Translated) -> Translated:
    table = grouped.table
    if not (table and table.groups) or grouped.grouping or table.keeps_empty_groups:
        raise Unreadable(f"{mapping.name}() is supported on groups whose keys are written out")
    keeps = ".keep" in mapping.given and not mapping.is_false(".keep")
    names = mapping.item_names(2, ("rows", "key"))
    own = [column for column in table.columns if keeps or column.name not in table.groups]
    parts = (own, [table[name] for name in table.groups])
    items = [
        table_value(name, Table(tuple(part), table.rows, form="tibble"))
        for name, part in zip(names, parts, strict=True)
    ]
    result = mapping.applied(items)
    groups = f"keyed_groups({grouped.text}, {list(table.groups)}{', keep=True' * keeps})"
    head = f"for {', '.join(names)} in {groups}"
    if mapping.name == "group_map":
        return Translated(Code(f"[{result.code} {head}]", "other", "list"), item=result)
    return Translated(
        Code(f"bind_rows([bind_columns({names[1]}, {result.code}) {head}])", shape="table")
    )


def _bound_together(mapping: MapCall, tables: str, like: Translated) -> Translated:
    """The tables of `map_dfr` as one."""
    if like.code.shape == "dict":
        tables = f"[new_table(row) for row in {tables}]"
    source = mapping.given.get(".id")
    named = (
        f", source={mapping.translation.value(source, mapping.variables).text}" if source else ""
    )
    text = (
        f"bind_columns({tables}, repeated='by_position')"
        if mapping.ending == "dfc"
        else f"bind_rows({tables}{named})"
    )
    return (
        table_value(text, like.table, has_row_names=like.has_row_names)
        if like.table
        else Translated(Code(text, shape="table"))
    )


def _reduced(mapping: MapCall, items: Translated) -> Translated | None:
    translation = mapping.translation
    passes = translation.recording.passes_at(mapping.node)
    start = mapping.given.get("init") or mapping.given.get(".init")
    first = translation.value(start, mapping.variables) if start else item_of(items)
    if not start and items.items:
        first = next(iter(items.items.values()))
    so_far = (
        table_value("", passes[0].outputs[0], has_row_names=first.has_row_names)
        if passes and passes[0].outputs
        else first
    )
    names = mapping.item_names(2, ("so_far", "item"))
    result = mapping.applied([so_far.with_code(names[0]), item_of(items).with_code(names[1])])
    arguments = [
        f"lambda {', '.join(names)}: {result.code}",
        each_item(items),
        *[first.text] * bool(start),
    ]
    return result.with_code(f"functools.reduce({', '.join(arguments)})")
