"""Turning one R pipe into statements."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from unwrangle.core.syntax import (
    Assignment,
    Attribute,
    Block,
    Call,
    Constant,
    Function,
    Index,
    Name,
    Node,
    Operator,
    Pipe,
    Program,
    Stage,
    bare,
    walk,
)
from unwrangle.r_support.callees import named
from unwrangle.r_support.pipes import is_functional_sequence, stage_call
from unwrangle.r_support.unchain.evaluation import Definitions, function_name, input_of
from unwrangle.r_support.unchain.functions import InstalledFunctions
from unwrangle.r_support.unchain.stages import StageInput, assigns, has_calls, read_stage, subject
from unwrangle.r_support.unchain.walker import RPosition, Walker
from unwrangle.tracer.rewriting import reindented

_OWN_ENVIRONMENTS = ("environment()", "globalenv()", ".GlobalEnv", "current_env()")
_SEES_VARIABLES = named("ls objects save.image ls.str")
# These see the variables too, if they are given the script's own environment.
_LISTING = _SEES_VARIABLES | named("as.list as.list.environment eapply names length env_names")
_SILENT = frozenset(["print", "str", "cat", "glimpse", "message", "write.csv", "write_csv"])


def splitters(
    programs: Sequence[Program], sourced: Sequence[Program], installed: InstalledFunctions
) -> list[Splitter]:
    """One for each of a script's programs, which share their definitions and those they source."""
    known = Definitions([*sourced, *programs], installed)
    mask = _script_obstacle(programs, known)
    return [Splitter(program, known, mask) for program in programs]


def _script_obstacle(programs: Sequence[Program], known: Definitions) -> str | None:
    if any(isinstance(value, Function) for value in known.values.get("%>%", ())):
        return "the script defines a %>% of its own"
    harmless: set[Node] = set()
    for node in (node for program in programs for node in walk(program.body)):
        if isinstance(node, Call):
            name = function_name(node)
            if name in ("rm", "remove"):
                harmless.update(walk(node))
            if _lists_variables(node) and node not in harmless:
                return f"{name}() at line {node.span.place.line} would see the new variables"
    return None


def _lists_variables(call: Call) -> bool:
    name = function_name(call)
    given = [argument.value for argument in call.arguments if not argument.name]
    if not given or name == "save.image":
        return name in _SEES_VARIABLES
    here = given[0] is not None and given[0].span.text in _OWN_ENVIRONMENTS
    return here and name in _LISTING


class Splitter(Walker):
    def pipe(self, pipe: Pipe, at: RPosition) -> str:
        if not self.is_wanted(pipe):
            return self._as_it_is(pipe, at)
        inputs = [read_stage(pipe, number, self.known) for number in range(len(pipe.stages))]
        if reason := self._obstacle(pipe, inputs, at):
            self.keep(pipe, reason)
            return self._as_it_is(pipe, at)
        self.were_split.add(pipe)
        result = self._split(pipe, inputs, at)
        if pipe.stages[0].operator == "%<>%":
            return f"{self.render(pipe.head, at)} <- {result}"
        return result

    def _as_it_is(self, pipe: Pipe, at: RPosition) -> str:
        reason = "it stands in a pipe that stays"
        inside = replace(at.behind(reason), dot_in_use=True, statement=None)
        # `|>` makes all the code before a stage that stage's argument.
        seen = [
            number for number, stage in enumerate(pipe.stages) if self._shows_code(pipe, number)
        ]
        untouched = inside.verbatim(reason)
        parts = [(pipe.head, self.render(pipe.head, untouched if seen else inside))]
        for number, stage in enumerate(pipe.stages):
            here = untouched if seen and number < seen[-1] else inside
            if isinstance(body := stage.body, Call) and stage.operator != "%$%":
                parts += [(body.function, self.render(body.function, here))]
                parts += self._stage_arguments(stage, body, here)
            else:
                parts.append((body, self.render(body, here.masked(reason))))
        return self.spliced(pipe.span.start, pipe.span.end, parts)

    def _shows_code(self, pipe: Pipe, number: int) -> bool:
        is_native = pipe.stages[number].operator == "|>"
        return is_native and self.is_wanted(pipe) and read_stage(pipe, number, self.known).sees_name

    def _stage_arguments(self, stage: Stage, body: Call, at: RPosition) -> list[tuple[Node, str]]:
        call = stage_call(stage)
        return self.arguments(call if isinstance(call, Call) else body, at)

    def _obstacle(self, pipe: Pipe, inputs: Sequence[StageInput], at: RPosition) -> str | None:
        if is_functional_sequence(pipe):
            return "it builds a function"
        if reason := at.quoted or next((r.obstacle for r in inputs if r.obstacle), None):
            return reason
        operators = [stage.operator for stage in pipe.stages]
        if "%<>%" in operators[1:] or (operators[0] == "%<>%" and at.statement is not pipe):
            return "its %<>% is not the start of a statement"
        for number, (stage, piped) in enumerate(zip(pipe.stages, inputs, strict=True)):
            if number == 0 and self._is_as_written(pipe, piped):
                continue
            if piped.lazy:
                return piped.lazy
            if piped.sees_name and stage.operator == "|>":
                return f"{function_name(stage.body) or 'a stage'}() keeps the code of its input"
        if self._fits_in_place(pipe, inputs):
            return None
        if at.barrier:
            return at.barrier
        if any(map(self._acts_or_assigns, at.earlier)):
            return "its stages would run before code with a side effect that now runs first"
        moved = input_of(pipe, len(pipe.stages) - 1)
        if any(map(self._computes, at.earlier)) and self.known.acts(moved):
            return "its stages have a side effect, and would run before code that now runs first"
        if at.earlier and assigns(pipe.head):
            return "it assigns to a variable that the code before it may read"
        return None

    def _is_as_written(self, pipe: Pipe, first: StageInput) -> bool:
        """Whether the first stage gets the head's own code, and so is as lazy as it was."""
        stage = pipe.stages[0]
        by_dot = first.sees_name and stage.operator != "|>"
        return not by_dot and self._can_stand_in(pipe.head, stage, first)

    def _computes(self, node: Node) -> bool:
        """Whether what is left of the node, once its own stages have moved up, calls anything."""
        if isinstance(node, Pipe):
            return node not in self.were_split
        if isinstance(node, Name):
            return node.id in self.known.shared
        return isinstance(node, Call | Index | Attribute) or any(
            map(self._computes, node.children())
        )

    def _acts_or_assigns(self, node: Node) -> bool:
        """Whether what is left of the node, once its own stages have moved up, has an effect."""
        if isinstance(node, Pipe) and node in self.were_split:
            return self.known.acts(stage_call(node.stages[-1]))
        if not (self.known.acts(node) or assigns(node)):
            return False
        own = isinstance(node, Assignment) or self.known.acts_itself(node)
        return own or any(map(self._acts_or_assigns, node.children()))

    def _fits_in_place(self, pipe: Pipe, inputs: Sequence[StageInput]) -> bool:
        """Whether the pipe is one call, which needs no variable."""
        stage, piped = pipe.stages[0], inputs[0]
        if len(pipe.stages) > 1 or stage.operator == "%T>%":
            return False
        if self.comments(pipe.head.span.end, stage.span.start).all:
            return False
        return self._is_as_written(pipe, piped)

    def _can_stand_in(self, head: Node, stage: Stage, piped: StageInput) -> bool:
        """Whether the head's own code can take the place of the first stage's input."""
        if stage.operator == "|>" and (piped.sees_name or piped.lazy):
            return True
        body = stage.body
        first = body.owner if isinstance(body, Index) else None
        arguments = [argument.value for argument in getattr(body, "arguments", ())]
        if isinstance(head, Name):
            # Among a table's columns, the head's name could be that of a column.
            masks = first or piped.masked or stage.operator == "%$%"
            if assigns(body) and any(isinstance(n, Name) and n.id == head.id for n in walk(body)):
                return False
            return not masks or all(use in (first, *arguments[:1]) for use in piped.uses)
        once = len(piped.uses) + piped.inserted == 1 and isinstance(body, Call | Name)
        direct = piped.inserted or any(use in arguments for use in piped.uses)
        return once and direct and not has_calls(head) and stage.operator not in ("%T>%", "%$%")

    def _split(self, pipe: Pipe, inputs: Sequence[StageInput], at: RPosition) -> str:
        whole = at.statement is pipe
        table = _table_name(pipe.head, at) or at.target
        inner = replace(at, statement=None)
        current, stated = self._head(pipe, inputs[0], table, inner)
        done = pipe.head.span.end
        for stage, piped in zip(pipe.stages, inputs, strict=True):
            comments = self.comments(done, stage.span.start)
            if comments.trailing and stated:
                at.above[-1] += f" {comments.trailing}"
            at.above.extend(comments.own_lines if stated else comments.all)
            done, stated = stage.span.end, True
            by_dot = piped.sees_name and stage.operator != "|>"
            enclosed = by_dot and (piped.needs_environment or at.dot_in_use)
            if by_dot and not enclosed:
                at.above.append(f". <- {current}")
            here = replace(inner, dot_in_use=at.dot_in_use or by_dot, target="")
            write = partial(
                self._enclosed if enclosed else self._call,
                stage,
                piped,
                "." if by_dot and not enclosed else current,
                here,
            )
            if stage.operator == "%T>%":
                call = write(len(at.indent), alone=True)
                quiet = not at.prints or function_name(_last(stage.body)) in _SILENT
                at.above.append(call if quiet else f"invisible({call})")
            elif stage is pipe.stages[-1] and (whole or enclosed or not by_dot):
                return write(self.column(pipe.span.start), alone=whole)
            else:
                current = at.names.after(table, *subject(stage))
                call = write(len(at.indent) + len(current) + len(" <- "), alone=True)
                at.above.append(f"{current} <- {call}")
        return current

    def _enclosed(
        self, stage: Stage, piped: StageInput, given: str, at: RPosition, column: int, alone: bool
    ) -> str:
        """The stage in an environment of its own that holds the dot, as magrittr runs it."""
        opening = f"with(list(. = {given}), "
        if piped.uses:
            at = at.behind("it may need the dot of the pipe around it")
        return f"{opening}{self._call(stage, piped, '.', at, column + len(opening), alone)})"

    def _head(self, pipe: Pipe, first: StageInput, table: str, at: RPosition) -> tuple[str, bool]:
        """What stands for the head in the first stage, and whether it took a statement."""
        head = pipe.head
        if self._can_stand_in(head, pipe.stages[0], first):
            return self.render(head, at), False
        inner = bare(head)
        if (
            self.comments(head.span.start, inner.span.start).all
            or self.comments(inner.span.end, head.span.end).all
        ):
            inner = head
        code = self.render(inner, at)
        if "\n" in code and inner is not head and not isinstance(inner, Call | Pipe):
            code = f"({code})"
        if isinstance(inner, Assignment) and isinstance(inner.targets[0], Name):
            at.above.append(code)
            return inner.targets[0].span.text, True
        name = at.names.after(table, *_head_subject(inner, at))
        if isinstance(inner, Call):
            bracket = self.find_code("(", inner.function.span.end)
            column = len(f"{at.indent}{name} <- ") + bracket - inner.span.start
            code = self.moved(code, bracket, column, at.indent)
        else:
            code = reindented(code, self.indent_at(inner.span.start), at.indent)
        at.above.append(f"{name} <- {code}")
        return name, True

    def _call(
        self, stage: Stage, piped: StageInput, given: str, at: RPosition, column: int, alone: bool
    ) -> str:
        """The stage as a call on `given`, to begin at `column`, `alone` or in an expression."""
        body = stage.body
        at = replace(at, inputs={**at.inputs, **dict.fromkeys(piped.uses, given)})
        old_indent = self.indent_at(body.span.start)
        if stage.operator == "%$%":
            code = self.render(body, at.masked("%$% evaluates it among a table's columns"))
            code += "()" * isinstance(body, Name)
            return f"with({given}, {reindented(code, old_indent, at.indent)})"
        if not isinstance(body, Call):
            code = reindented(self.render(body, at), old_indent, at.indent)
            if piped.inserted:
                return f"{code}({given})"
            if isinstance(body, Block) and assigns(body):
                return f"local({code})"
            if isinstance(body, Block) and alone and len(body.statements) == 1 and "\n" not in code:
                return code[1:-1].strip(" \t;")
            return code
        bracket = self.find_code("(", body.function.span.end)
        function = reindented(self.render(body.function, at), old_indent, at.indent)
        parts = self._stage_arguments(stage, body, at)
        rest = self.spliced(bracket + 1, body.span.end, parts)
        if piped.inserted:
            rest = self._with_first(given, rest, body)
        code = self.moved(f"({rest}", bracket, column + len(function), at.indent)
        code = function + code
        return f"local({code})" if stage.operator != "|>" and assigns(body) else code

    def _with_first(self, given: str, rest: str, call: Call) -> str:
        if not call.arguments:
            return given + rest
        if rest.lstrip(" \t").startswith(("\r", "\n")):
            return f"{self.newline}{self.indent_at(call.arguments[0].span.start)}{given},{rest}"
        return f"{given}, {rest.lstrip(' ')}"


def _last(node: Node) -> Node:
    return node.statements[-1] if isinstance(node, Block) and node.statements else node


def _head_subject(head: Node, at: RPosition) -> tuple[str, list[str]]:
    if isinstance(head, Pipe):
        return subject(head.stages[-1])
    if isinstance(head, Call):
        is_derived = _table_name(head, at) and not _file_stem(head)
        return (function_name(head) if is_derived else "raw"), []
    return ("part" if isinstance(head, Index) else "input"), []


def _table_name(head: Node, at: RPosition) -> str:
    """The table that a pipe is about, from the variable or the file with which it begins."""
    head = bare(head)
    if isinstance(head, Name):
        return at.inputs.get(head) or head.id.removeprefix(".")
    if isinstance(head, Attribute):
        return head.name
    if isinstance(head, Assignment):
        return _table_name(head.targets[0], at)
    if isinstance(head, Call):
        first = head.arguments[0] if head.arguments else None
        if stem := _file_stem(head):
            return at.target or stem
        return _table_name(first.value, at) if first and first.value and not first.name else ""
    if isinstance(head, Index | Pipe | Operator):
        return _table_name(next(head.children()), at)
    return ""


def _file_stem(node: Node) -> str:
    if "read" not in function_name(node):
        return ""
    paths = (n.value for n in walk(node) if isinstance(n, Constant) and isinstance(n.value, str))
    return PurePosixPath(next(paths, "data")).stem
