"""Turning one R pipe into statements."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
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
from unwrangle.r_support.pipes import is_functional_sequence, stage_call
from unwrangle.r_support.unchain import evaluation
from unwrangle.r_support.unchain.evaluation import Definitions, changes_table, function_name
from unwrangle.r_support.unchain.stages import Reading, assigns, read_stage, subject
from unwrangle.r_support.unchain.walker import RPosition, Walker
from unwrangle.tracer.rewriting import reindented

_OWN_ENVIRONMENTS = ("environment()", "globalenv()", ".GlobalEnv", "current_env()")
_SILENT = frozenset(["print", "str", "cat", "glimpse", "message", "write.csv", "write_csv"])


def splitters(programs: Sequence[Program], sourced: Sequence[Program]) -> list[Splitter]:
    """One for each of a script's programs, which share their definitions and those they source."""
    known = Definitions([*sourced, *programs])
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
        return name in evaluation.SEES_VARIABLES
    here = given[0] is not None and given[0].span.text in _OWN_ENVIRONMENTS
    return here and name in evaluation.LISTING


class Splitter(Walker):
    def pipe(self, pipe: Pipe, at: RPosition) -> str:
        if not self.is_wanted(pipe):
            return self._as_it_is(pipe, at)
        bodies = [pipe.head, *(stage.body for stage in pipe.stages)]
        readings = [read_stage(s, bodies[: n + 1], self.known) for n, s in enumerate(pipe.stages)]
        if reason := self._obstacle(pipe, readings, at):
            self.keep(pipe, reason)
            return self._as_it_is(pipe, at)
        self.were_split.add(pipe)
        result = self._split(pipe, readings, at)
        if pipe.stages[0].operator == "%<>%":
            return f"{self.render(pipe.head, at)} <- {result}"
        return result

    def _as_it_is(self, pipe: Pipe, at: RPosition) -> str:
        inside = replace(
            at.behind("it stands in a pipe that stays"), dot_in_use=True, statement=None
        )
        parts = [(pipe.head, self.render(pipe.head, inside))]
        for stage in pipe.stages:
            if isinstance(body := stage.body, Call):
                parts += [(body.function, self.render(body.function, inside))]
                parts += self.arguments(body, inside, piped=True)
            else:
                parts.append((body, self.render(body, inside)))
        return self.spliced(pipe.span.start, pipe.span.end, parts)

    def _obstacle(self, pipe: Pipe, readings: Sequence[Reading], at: RPosition) -> str | None:
        if is_functional_sequence(pipe):
            return "it builds a function"
        if reason := at.quoted or next((r.obstacle for r in readings if r.obstacle), None):
            return reason
        operators = [stage.operator for stage in pipe.stages]
        if "%<>%" in operators[1:] or (operators[0] == "%<>%" and at.statement is not pipe):
            return "its %<>% is not the start of a statement"
        for number, (stage, reading) in enumerate(zip(pipe.stages, readings, strict=True)):
            as_written = number == 0 and stage.operator == "|>"
            if reading.sees_name and not as_written and (at.dot_in_use or stage.operator == "|>"):
                return f"{function_name(stage.body) or 'a stage'}() keeps the code of its input"
        if self._fits_in_place(pipe, readings):
            return None
        if at.barrier:
            return at.barrier
        changes = any(changes_table(node) for node in walk(pipe))
        if any(map(self._acts_or_assigns, at.earlier)) or (changes and at.earlier):
            return "its stages would run before code with a side effect that now runs first"
        return None

    def _acts_or_assigns(self, node: Node) -> bool:
        """Whether what is left of the node, once its own stages have moved up, has an effect."""
        if isinstance(node, Pipe) and node in self.were_split:
            return self.known.acts(stage_call(node.stages[-1]))
        if not (self.known.acts(node) or assigns(node)):
            return False
        own = isinstance(node, Assignment) or self.known.acts_itself(node)
        return own or any(map(self._acts_or_assigns, node.children()))

    def _fits_in_place(self, pipe: Pipe, readings: Sequence[Reading]) -> bool:
        """Whether the pipe is one call, which needs no variable."""
        stage, reading = pipe.stages[0], readings[0]
        if len(pipe.stages) > 1 or stage.operator == "%T>%":
            return False
        if self.comments(pipe.head.span.end, stage.span.start).all:
            return False
        return self._can_stand_in(pipe.head, stage, reading) and not (
            reading.sees_name and stage.operator != "|>"
        )

    def _can_stand_in(self, head: Node, stage: Stage, reading: Reading) -> bool:
        """Whether the head's own code can take the place of the first stage's input."""
        if reading.sees_name and stage.operator == "|>":
            return True
        body = stage.body
        first = body.owner if isinstance(body, Index) else None
        arguments = [argument.value for argument in getattr(body, "arguments", ())]
        if isinstance(head, Name):
            # Among a table's columns, the head's name could be that of a column.
            masks = first or function_name(body) in evaluation.MASKING or stage.operator == "%$%"
            return not masks or all(use in (first, *arguments[:1]) for use in reading.uses)
        once = len(reading.uses) + reading.inserted == 1 and isinstance(body, Call | Name)
        direct = reading.inserted or any(use in arguments for use in reading.uses)
        plain = not any(isinstance(node, Call | Index | Assignment | Pipe) for node in walk(head))
        return once and direct and plain and stage.operator not in ("%T>%", "%$%")

    def _split(self, pipe: Pipe, readings: Sequence[Reading], at: RPosition) -> str:
        whole = at.statement is pipe
        table = _table_name(pipe.head, at) or at.target
        inner = replace(at, statement=None)
        current, stated = self._head(pipe, readings[0], table, inner)
        done = pipe.head.span.end
        for stage, reading in zip(pipe.stages, readings, strict=True):
            comments = self.comments(done, stage.span.start)
            if comments.trailing and stated:
                at.above[-1] += f" {comments.trailing}"
            at.above.extend(comments.own_lines if stated else comments.all)
            done, stated = stage.span.end, True
            given = current
            if by_dot := reading.sees_name and stage.operator != "|>":
                at.above.append(f". <- {current}")
                given = "."
            here = replace(inner, dot_in_use=at.dot_in_use or by_dot, target="")
            if stage.operator == "%T>%":
                call = self._call(stage, reading, given, here, len(at.indent), alone=True)
                quiet = not at.prints or function_name(_last(stage.body)) in _SILENT
                at.above.append(call if quiet else f"invisible({call})")
            elif stage is pipe.stages[-1] and (whole or not by_dot):
                return self._call(stage, reading, given, here, self.column(pipe.span.start), whole)
            else:
                current = at.names.after(table, *subject(stage))
                column = len(at.indent) + len(current) + len(" <- ")
                call = self._call(stage, reading, given, here, column, alone=True)
                at.above.append(f"{current} <- {call}")
        return current

    def _head(self, pipe: Pipe, first: Reading, table: str, at: RPosition) -> tuple[str, bool]:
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
        self, stage: Stage, reading: Reading, given: str, at: RPosition, column: int, alone: bool
    ) -> str:
        """The stage as a call on `given`, to begin at `column`, `alone` or in an expression."""
        body = stage.body
        at = replace(at, inputs={**at.inputs, **dict.fromkeys(reading.uses, given)})
        old_indent = self.indent_at(body.span.start)
        if stage.operator == "%$%":
            code = self.render(body, at.masked("%$% evaluates it among a table's columns"))
            code += "()" * isinstance(body, Name)
            return f"with({given}, {reindented(code, old_indent, at.indent)})"
        if not isinstance(body, Call):
            code = reindented(self.render(body, at), old_indent, at.indent)
            if reading.inserted:
                return f"{code}({given})"
            if isinstance(body, Block) and assigns(body):
                return f"local({code})"
            if isinstance(body, Block) and alone and len(body.statements) == 1 and "\n" not in code:
                return code[1:-1].strip(" \t;")
            return code
        bracket = self.find_code("(", body.function.span.end)
        function = reindented(self.render(body.function, at), old_indent, at.indent)
        parts = self.arguments(body, at, piped=reading.inserted)
        rest = self.spliced(bracket + 1, body.span.end, parts)
        if reading.inserted:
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
