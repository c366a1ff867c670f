"""A cell's code as a syntax tree, with its magics as calls to the shell.

IPython's transformer says what a cell means, and the parent's reading (magics.py) where each part
stands. A cell on which they disagree runs as IPython reads it, untraced.
"""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator
from typing import Any

from .shell import Shell, ipython

# These change only how a notebook looks, reloads or reports, so they need no IPython.
_NO_EFFECT = re.compile(
    r"% *(matplotlib|config|autoreload|aimport|precision|xmode|pdb|watermark|pinfo2?)\b"
    r"|% *(re)?load_ext +(autoreload|watermark|lab_black|nb_black|jupyter_black) *$"
    r"|%%(time|prun|html|HTML|markdown|latex|javascript|js|svg)\b|%time$|$"
)
_WRAPPING = re.compile(r"%%(time|capture|prun)\b")
# These run no code that makes or changes a table.
_HARMLESS = re.compile(
    r"% *(cd|pwd|ls|cat|cp|mv|rm|mkdir|rmdir|pushd|popd|env|set_env|pip|conda|mamba|who(s|_ls)?"
    r"|history|lsmagic|pdoc|pdef|psource|pycat|pylab|(re)?load_ext|reset|xdel)\b"
    r"|%%(capture|writefile|file|script +(false|true|echo))\b"
    r"|!+ *(ls|pwd|head|tail|cat|wc|echo|tree|du|file|which|date|mkdir|pip3?|conda)\b"
    r"(?!.*[>|;&`])"
)


class _DisagreementError(Exception):
    pass


def read_cell(plan: dict[str, Any], name: str, namespace: dict[str, Any]) -> tuple[Any, bool]:
    """The tree, and whether its parts stand where the plan says."""
    ours, fault = None, None
    try:
        ours = ast.parse(plan["text"], name)
    except SyntaxError as error:
        fault = error
    is_plain = all(
        _NO_EFFECT.match(command) and not target for _, command, target in plan["magics"]
    )
    is_plain &= "\f" not in plan["text"] and bool(ours) and not _may_be_automagic(ours, namespace)
    is_plain &= "get_ipython" not in plan["text"]  # IPython's own gives None until there is a shell
    if is_plain or not (shell := ipython()):
        if fault:
            raise fault
        return _Merger(plan, namespace).merged(ours, None), True
    theirs = _Unwrapper(shell).visit(ast.parse(shell.transform_cell(_body(plan)), name))
    if ours:
        try:
            return _Merger(plan, namespace).merged(ours, theirs), True
        except _DisagreementError:
            pass
    return theirs, False


def unexamined_magics(plan: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """By their lines, what to say of those that may change tables where we cannot see it."""
    for line, command, _ in plan["magics"]:
        if _NO_EFFECT.match(command):
            continue
        if _is_left_out(command):
            yield line, f"{_name(command)} was not run, since this Python has no IPython."
        elif not _HARMLESS.match(command):
            what = "This shell command" if command.startswith("!") else _name(command)
            yield line, f"{what} was not traced."


def _is_left_out(command: str) -> bool:
    return command.startswith("%") and not (ipython() or _name(command) in Shell.MAGICS)


def _name(command: str) -> str:
    return re.sub(r"(?s)^(%+) *(\w*).*", r"\1\2", command)


def _body(plan: dict[str, Any]) -> str:
    """What IPython is to read: not Quarto's options, nor a cell magic around ordinary code."""
    lines = (plan["written"] or plan["text"]).splitlines(keepends=True)
    wrapping = [line - 1 for line, command, _ in plan["magics"] if _WRAPPING.match(command)]
    return "".join(lines[wrapping[0] + 1 if wrapping else plan["option_lines"] :])


def _may_be_automagic(tree: Any, namespace: dict[str, Any]) -> bool:
    """A line such as `who` or `cd /tmp` is Python too, but starts with no variable."""
    node = (
        tree.body[0].value if len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr) else None
    )
    while isinstance(node, ast.BinOp):
        node = node.left
    return isinstance(node, ast.Name) and node.id not in namespace and node.id not in vars(builtins)


class _Unwrapper(ast.NodeTransformer):
    """Puts the code of a `%time` line in its place."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell

    def visit_Expr(self, node: Any) -> Any:
        call = node.value
        is_magic = getattr(getattr(call, "func", None), "attr", "") == "run_line_magic"
        if is_magic and getattr(call.args[0], "value", "") == "time":
            return ast.parse(self._shell.transform_cell(call.args[1].value)).body or node
        return node


class _Merger:
    """Gives our tree, with the real statement wherever the parent left a `0` for a magic."""

    def __init__(self, plan: dict[str, Any], namespace: dict[str, Any]) -> None:
        self._magics = {line: (command, target) for line, command, target in plan["magics"]}
        self._namespace = namespace
        self._indent = re.split(r"[^ \t]", _body(plan).lstrip("\r\n"))[0]

    def merged(self, ours: Any, theirs: Any) -> Any:
        """`theirs` is None without IPython."""
        if theirs is not None and type(ours) is not type(theirs):
            raise _DisagreementError
        if isinstance(ours, ast.Constant):
            # IPython also takes a cell's indent off the lines of its strings.
            if theirs:
                ours.value = theirs.value
            elif isinstance(ours.value, str) and ours.lineno != ours.end_lineno:
                ours.value = ours.value.replace(f"\n{self._indent}", "\n")
            return ours
        for field, value in ast.iter_fields(ours):
            other = getattr(theirs, field, None)
            if isinstance(value, list):
                setattr(ours, field, self._merged_list(value, other))
            elif isinstance(value, ast.AST):
                self.merged(value, other)
            elif theirs and value != other:
                raise _DisagreementError
        return ours

    def _merged_list(self, ours: list[Any], theirs: list[Any] | None) -> list[Any]:
        made, rest = [], iter(theirs or ())
        for node in ours:
            is_place = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            command, target = self._magics.pop(node.lineno, (None, "")) if is_place else (None, "")
            # These stand in front of ordinary code, and are not in IPython's tree.
            if command and (command == "%time" or _WRAPPING.match(command)):
                made += [self._statement(command, target, node, None)]
                continue
            other = next(rest, None)
            if command is not None:
                if theirs is not None and other is None:
                    raise _DisagreementError
                made.append(self._statement(command, target, node, other))
            elif theirs is not None and type(node) is not type(other):
                raise _DisagreementError
            else:
                made.append(self.merged(node, other) if isinstance(node, ast.AST) else node)
        if next(rest, None) is not None:
            raise _DisagreementError
        return made

    def _statement(self, command: str, target: str, place: Any, theirs: Any) -> Any:
        # cells.py sees to %%capture.
        is_idle = _WRAPPING.match(command) or _NO_EFFECT.match(command) or _is_left_out(command)
        if is_idle and not target:
            theirs = ast.Pass()
        elif theirs is None or command.startswith("% "):  # older IPythons allowed the space
            is_variable = command[1:] in self._namespace and command[1:].isidentifier()
            call = command[1:] if is_variable else _call(command, captures=bool(target))
            theirs = ast.parse(f"{target} = {call}" if target else call).body[0]
        for part in ast.walk(theirs):
            ast.copy_location(part, place)
        return theirs


def _call(command: str, captures: bool) -> str:
    """The code that IPython would turn a magic into."""
    command = command if command.startswith("%%") else re.sub(r"\\\r?\n", " ", command)
    if command.startswith("!"):
        method = "getoutput" if captures or command.startswith("!!") else "system"
        return f"get_ipython().{method}({command.lstrip('!')!r})"
    first, _, body = command.partition("\n")
    name, _, line = first.lstrip("%").strip().partition(" ")
    if command.startswith("%%"):
        return f"get_ipython().run_cell_magic({name!r}, {line!r}, {body!r})"
    return f"get_ipython().run_line_magic({name!r}, {line!r})"
