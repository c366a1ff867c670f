"""dplyr's superseded verbs that end in _all, _at and _if."""

from __future__ import annotations

from collections.abc import Callable

from unwrangle.core.syntax import (
    Argument,
    Call,
    Operator,
    bare,
    called_name,
)
from unwrangle.plan.expression import (
    AtPositions,
    Current,
    Expression,
    Fixed,
    Items,
    Named,
    OfType,
    Selection,
)
from unwrangle.plan.operation import (
    Across,
    Compute,
    Filter,
    Operation,
    Rename,
    Same,
    Sort,
    Summarise,
)
from unwrangle.r_support.read.expressions import read_expression, read_function
from unwrangle.r_support.read.functions.entry import apply
from unwrangle.r_support.read.shapes import held_by
from unwrangle.r_support.read.tidyselect import (
    EVERYTHING,
    by_index,
    by_test,
    read_selection,
    union,
)
from unwrangle.r_support.read.verbs.dplyr_columns import selecting, transmuting
from unwrangle.r_support.read.verbs.dplyr_groups import gives_many
from unwrangle.r_support.read.verbs.dplyr_rows import by_group, distinct_by, sort_keys
from unwrangle.r_support.read.verbs.entry import (
    Reading,
    Verb,
    listed,
    verb,
)
from unwrangle.r_support.read.verbs.outputs import (
    leave_out,
)


def scoped(
    names: str, rest: str
) -> Callable[[Callable[[Verb], Reading]], Callable[[Verb], Reading]]:
    def register(read: Callable[[Verb], Reading]) -> Callable[[Verb], Reading]:
        for suffix, scope in (("all", ""), ("at", ".vars, "), ("if", ".predicate, ")):
            spelt = " ".join(f"{name}_{suffix}" for name in names.split())
            verb("dplyr", spelt, f".tbl, {scope}{rest}")(read)
        return read

    return register


def _columns(call: Verb) -> Selection:
    if call.name.endswith("_all"):
        return EVERYTHING
    if call.name.endswith("_if"):
        return by_test(call.node_of(".predicate"), call.outside)
    if (arguments := listed(call.node_of(".vars"), "vars")) is not None:
        return read_selection(arguments, call.mask)
    return by_index(call.value(".vars"), call.outside)


def _functions(call: Verb) -> list[tuple[str | None, str, Expression]]:
    """Each function's given name, the name that dplyr would make up, and its body."""
    if not call.has(".funs"):
        return [(None, "", Current())]
    node, mask = call.node_of(".funs"), call.mask
    in_funs = listed(node, "funs")
    found = []
    for place, part in enumerate(
        in_funs or listed(node, "list", "c", "lst") or [Argument(node.span, node)], 1
    ):
        code = bare(part.value or node)
        if in_funs and isinstance(code, Call):
            code = Operator(code.span, "~", (code,))
        is_formula = isinstance(code, Operator) and code.symbol == "~"
        own = called_name(next(code.children())) if is_formula else None
        if in_funs or called_name(node) == "lst":
            own = own or code.span.text
        found.append((part.name, own or f"fn{place}", read_function(code, mask, call.passed_on)))
    return found


def _across(call: Verb) -> Across:
    functions, columns = _functions(call), _columns(call)
    labelled = tuple((name or made_up, body) for name, made_up, body in functions)
    names = "{column}"
    if len(functions) > 1 or functions[0][0]:
        names = "{function}" if _is_single(call, columns) else "{column}_{function}"
    return Across(leave_out(columns, call.source.keys), labelled, names, by_function=True)


def _is_single(call: Verb, columns: Selection) -> bool:
    """With just one column, dplyr names the results after the functions alone."""
    known, keys = call.source.columns or {}, getattr(call.source.keys, "names", ())
    match columns:
        case Named((name,)):
            return isinstance(name, str) or isinstance(held_by(name, call.mask), str)
        case AtPositions(Items(positions)):
            return len(positions) == 1
        case OfType(types):
            return sum(known[name] in types for name in known if name not in keys) == 1
    return columns == EVERYTHING and len(known) - len(keys) == 1


@scoped("mutate", ".funs, ...")
def mutate(call: Verb) -> Reading:
    return Compute((_across(call),), call.source.grouping)


@scoped("transmute", ".funs, ...")
def transmute(call: Verb) -> Reading:
    return transmuting((_across(call),), call.source.grouping)


@scoped("summarise summarize", ".funs, ...")
def summarise(call: Verb) -> Reading:
    outputs = (_across(call),)
    return Summarise(outputs, call.source.grouping, many_rows=gives_many(outputs, call.mask))


@scoped("rename", ".funs, ...")
def rename(call: Verb) -> Reading:
    return Rename(((_columns(call), _functions(call)[0][2]),))


@scoped("select", ".funs, ...")
def select(call: Verb) -> Reading:
    kept = selecting(_columns(call), call.source.keys)
    return [kept, Rename(((EVERYTHING, _functions(call)[0][2]),))] if call.has(".funs") else kept


@scoped("filter", ".vars_predicate, .preserve")
def filter_rows(call: Verb) -> Reading:
    node = call.node_of(".vars_predicate")
    if arguments := listed(node, "all_vars", "any_vars"):
        test = read_expression(arguments[0].value or node, call.mask.with_names({".": Current()}))
    else:
        test = read_function(node, call.mask)
    how = Fixed("any" if called_name(node) == "any_vars" else "all")
    return Filter(apply("row_aggregate", _columns(call), how, each=test), call.source.grouping)


@scoped("arrange", ".funs, ..., .by_group=FALSE")
def arrange(call: Verb) -> Reading:
    return Sort(
        by_group(call) + sort_keys((Across(_columns(call), (("", _functions(call)[0][2]),)),))
    )


def _changed(call: Verb) -> list[Operation]:
    return [Compute((_across(call),))] if call.has(".funs") else []


@scoped("group_by", ".funs, ..., .add=FALSE, .drop")
def group_by(call: Verb) -> Reading:
    keys = union(call.source.keys if call.flag(".add") else None, _columns(call))
    return [*_changed(call), Same("group", keys)]


@scoped("distinct", ".funs, ..., .keep_all=FALSE")
def distinct(call: Verb) -> Reading:
    return [*_changed(call), *distinct_by(call, _columns(call))]
