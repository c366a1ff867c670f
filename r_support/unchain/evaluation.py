"""How a script's calls evaluate their arguments, which decides whether a pipe can be split.

R judges each function by its code. The names here only refine that for functions that we know.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from unwrangle.core.syntax import (
    Argument,
    Assignment,
    Call,
    Constant,
    Function,
    Index,
    Name,
    Node,
    Operator,
    Pipe,
    Program,
    bare,
    walk,
)
from unwrangle.r_support.callees import named
from unwrangle.r_support.literals import backticked
from unwrangle.r_support.nodes import as_call, function_named, is_column_update, is_formula
from unwrangle.r_support.pipes import is_functional_sequence, stage_call
from unwrangle.r_support.unchain.functions import InstalledFunctions, Kind, Treatment

_FAMILIAR = named("base stats dplyr tidyr tibble tidyselect purrr plyr")
# These take an argument's code only to evaluate it among a table's columns ...
_MASKING = named("""
    filter subset arrange slice slice_max slice_min top_n with within order_by select rename
    relocate pull pivot_longer pivot_wider gather spread drop_na fill unite separate across pick
    if_any if_all c_across all_of any_of where case_when vars mutate_at mutate_if mutate_all
    summarise_at summarise_if summarise_all filter_at rename_with rename_at select_if
""")
# ... and these also to name a column, if the argument has no name.
_NAMING = named("""
    mutate transmute summarise summarize reframe group_by count add_count tally distinct transform
    do add_row add_column complete expand nest_by tibble
""")
_MAKING_TABLES = (_NAMING | named("""
    filter arrange select rename relocate slice slice_max slice_min slice_head slice_tail sample_n
    pivot_longer pivot_wider gather spread drop_na unite separate unnest mutate_at mutate_if
    data.frame as.data.frame tribble as_tibble data.table as.data.table fread merge ungroup
    bind_rows bind_cols clean_names melt dcast
"""))  # fmt: skip
_KEEPING_KIND = named("head tail subset unique na.omit droplevels")
_MAKES_TABLE = re.compile(r"^read[._](csv|tsv|table|delim|excel|xls)|_join$|^map2?_df")
_TAKES_LAMBDA = re.compile(r"^(p|i|group_)?(map|walk|modify)2?(_\w+)?$|^(keep|discard|reduce)$")
_ATTACHING = named("library require p_load shelf")


def function_name(node: Node) -> str:
    """The function that a call, or a stage without parentheses, names."""
    node = node.function if isinstance(node, Call) else node
    return node.id if isinstance(node, Name) else ""


def input_of(pipe: Pipe, stage: int) -> Node:
    return replace(pipe, stages=pipe.stages[:stage]) if stage else pipe.head


def takes_lambda(name: str) -> bool:
    return bool(_TAKES_LAMBDA.match(name))


def why_not_first(call: Node, treatment: Treatment, what: str) -> str:
    """Why `what`, an argument of the call, cannot be computed beforehand."""
    name = function_name(call)
    shown = (name if name.startswith("%") else f"{name}()") if name else "a function"
    if treatment.timing == "unknown":
        return (
            f"{shown} may not evaluate {what} at once: its code is not written out in the script, "
            "and this R has no attached package with it"
        )
    if treatment.timing == "late":
        return f"{shown} may act before it evaluates {what}, or evaluate it under a handler"
    return f"{shown} may not evaluate {what}" + ", and may take its code" * treatment.sees_code


class Definitions:
    """What a script's names stand for."""

    def __init__(self, programs: Sequence[Program], installed: InstalledFunctions) -> None:
        self.values: dict[str, list[Node]] = {}
        self._installed = installed
        self.shared: set[str] = set()
        """The variables that a function may assign to from inside."""
        self._parameters: dict[str, list[Function]] = {}
        self._acts: dict[Node, bool] = {}
        nodes = [node for program in programs for node in walk(program.body)]
        for node in nodes:
            if isinstance(node, Function):
                for parameter in node.parameters:
                    self._parameters.setdefault(parameter.name or "", []).append(node)
            elif isinstance(node, Assignment) and self.acts_itself(node):
                self.shared.update(n.id for n in walk(node.targets[0]) if isinstance(n, Name))
            for name, value in _defined_by(node):
                self.values.setdefault(name, []).append(value)
        installed.attach(_attached(nodes))
        for name, values in self.values.items():
            if functions := [code for value in values if (code := _as_function(name, value))]:
                installed.define(name, functions)

    def __contains__(self, name: str) -> bool:
        return name in self.values or name in self._parameters

    def treatment(self, call: Call, argument: Argument, value: Node | None = None) -> Treatment:
        """`value` is the code that computes the argument, if that is a pipe's placeholder."""
        if isinstance(called := call.function, Name) and not called.package:
            scopes = self._parameters.get(called.id, ())
            if any(function.span.contains(call.span) for function in scopes):
                return Treatment()
        names = [other.name or "" for other in call.arguments]
        kind: Kind = "table" if self.is_table(value or argument.value) else ""
        if (first := call.arguments[0].value) and is_formula(first):
            kind = "formula"
        position = call.arguments.index(argument)
        return self._installed.treatment(_code(call.function), names, position, kind)

    def takes_code(self, call: Call, argument: Argument, value: Node | None) -> bool:
        # Knowing the commonest case spares R from loading dplyr.
        masks = argument is not call.arguments[0] and self.only_masks(call, argument)
        return masks or self.treatment(call, argument, value).sees_code

    def treatment_of_dot(self, block: Node) -> Treatment:
        return self._installed.treatment(f"function(.) {block.span.text}", [""], 0, "")

    def is_familiar(self, call: Call) -> bool:
        packages = self._installed.packages(_code(call.function))
        return bool(packages) and _FAMILIAR.issuperset(packages)

    def only_masks(self, call: Call, argument: Argument) -> bool:
        """Whether the function takes the argument's code only to evaluate it among columns."""
        name, value = function_name(call), argument.value
        is_named = argument.name or (value and function_name(value) in ("across", "pick"))
        return (name in _MASKING or (name in _NAMING and bool(is_named))) and self.is_familiar(call)

    def is_table(self, node: Node | None, depth: int = 3) -> bool:
        node = node and bare(node)
        if isinstance(node, Name):
            values = () if node.id in self._parameters else self.values.get(node.id, ())
            return depth > 0 and bool(values) and all(self.is_table(v, depth - 1) for v in values)
        if isinstance(node, Pipe) and node.stages[-1].operator in ("%>%", "|>"):
            if function_name(node.stages[-1].body) in _KEEPING_KIND:
                return self.is_table(input_of(node, len(node.stages) - 1), depth)
            node = node.stages[-1].body
        name = function_name(node) if node else ""
        is_own = any(isinstance(value, Function) for value in self.values.get(name, ()))
        return not is_own and (name in _MAKING_TABLES or bool(_MAKES_TABLE.search(name)))

    def acts(self, node: Node) -> bool:
        """Whether evaluating this may print, draw a random number, assign or touch a file."""
        if node not in self._acts:
            self._acts[node] = any(map(self.acts_itself, walk(node)))
        return self._acts[node]

    def acts_itself(self, node: Node) -> bool:
        if isinstance(node, Pipe):
            return any(self.acts_itself(stage_call(stage)) for stage in node.stages)
        if isinstance(node, Assignment):
            return node.operator in ("<<-", "->>")
        if isinstance(node, Index):
            return any(is_column_update(argument.value) for argument in node.arguments)
        if isinstance(node, Operator) and node.symbol.startswith("%"):
            node = as_call(node)
        if not isinstance(node, Call):
            return False
        # What is nested in the arguments is judged by itself, but a name may be a function to call.
        given = (a.value for a in node.arguments if isinstance(a.value, Name))
        return self._installed.acts(f"({_code(node.function)})({', '.join(map(_code, given))})")


def _code(function: Node) -> str:
    if not isinstance(function, Name):
        return function.span.text
    name = backticked(function.id)
    return f"{function.package}::{name}" if function.package else name


def _defined_by(node: Node) -> Iterator[tuple[str, Node]]:
    if isinstance(node, Assignment):
        if name := function_named(node.targets[0]):
            yield name, bare(node.value)
    elif isinstance(node, Call) and function_name(node) in ("assign", "setGeneric", "setMethod"):
        values = [argument.value for argument in node.arguments]
        if values and isinstance(values[0], Constant) and (name := function_named(values[0])):
            name += ".S4" * (function_name(node) == "setMethod")
            yield from ((name, value) for value in values if isinstance(value, Function))


def _as_function(name: str, value: Node) -> str | None:
    """The code of what is assigned to a name, unless that is clearly no function."""
    if isinstance(value, Function | Name):
        return value.span.text
    if isinstance(value, Pipe) and is_functional_sequence(value):
        return f"function(.) ({value.span.text})"
    # As `nrow <- possibly(nrow, 0)`. Most variables that are named like a function hold data.
    given = [argument.value for argument in value.arguments] if isinstance(value, Call) else []
    if any(
        isinstance(part, Function) or (isinstance(part, Name) and part.id == name) for part in given
    ):
        return "NA"
    return None


def _attached(nodes: Sequence[Node]) -> list[str]:
    calls = [node for node in nodes if isinstance(node, Call)]
    taking = _ATTACHING
    labels = (argument.name or "" for call in calls for argument in call.arguments)
    # R takes any start of `character.only`; a shorter one is likelier the name of a column.
    if any(label.startswith("char") and "character.only".startswith(label) for label in labels):
        taking |= {"c", "list"}  # the packages' names are in some vector
    given = (a for call in calls if function_name(call) in taking for a in call.arguments)
    words = (function_named(a.value) for a in given if a.value and a.name in (None, "package"))
    return [word for word in dict.fromkeys(words) if re.fullmatch(r"[A-Za-z][A-Za-z\d.]+", word)]
