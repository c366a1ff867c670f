"""Running the cells of a notebook, or the Python chunks of a document, as Jupyter would."""

from __future__ import annotations

import ast
import builtins
import linecache
import os
import sys
from contextlib import ExitStack
from types import CodeType
from typing import Any

from .failures import print_traceback
from .recorder import Recorder
from .shell import Shell
from .weaving import weave

_COROUTINE = 0x80
_SHOWN = "<last expression>"


def run_cells(
    recorder: Recorder, plans: list[dict[str, Any]], path: str, namespace: dict[str, Any]
) -> None:
    os.environ.setdefault("MPLBACKEND", "Agg")  # `plt.show()` does not wait in a notebook either
    shell = Shell(namespace, recorder.note)
    vars(builtins).update(display=_display, get_ipython=lambda: shell)
    for plan in plans:
        sys.stdout.flush()
        if not recorder.link.take_turn():
            return
        name = f"<cell {plan['cell']}>" if plan["cell"] else f"<{path}:{plan['first_line']}>"
        try:
            with ExitStack() as shell.around_cell:
                value = run_cell(compile_cell(recorder, plan, name), namespace)
                if value is not None:
                    namespace["_"] = value
                    _display(value)
        except Exception as error:
            if not plan["may_fail"]:
                raise
            print_traceback(error)


def compile_cell(recorder: Recorder, plan: dict[str, Any], name: str) -> CodeType:
    written = plan["written"] or plan["text"]
    linecache.cache[name] = len(written), None, written.splitlines(keepends=True), name
    recorder.programs[name] = plan["program"]
    tree = _Magics(plan["magics"]).visit(ast.parse(plan["text"], name))
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    compile(tree, name, "exec", flags, dont_inherit=True)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr) and not _is_silenced(plan["text"], last):
        kept = ast.Assign([ast.Name(_SHOWN, ast.Store())], last.value)
        tree.body[-1] = ast.fix_missing_locations(ast.copy_location(kept, last))
    return weave(recorder, plan, tree.body, name, flags)


def run_cell(code: CodeType, namespace: dict[str, Any]) -> Any:
    """The value of the cell's last expression."""
    if code.co_flags & _COROUTINE:
        import asyncio

        return asyncio.run(await_cell(code, namespace))
    eval(code, namespace)
    return namespace.pop(_SHOWN, None)


async def await_cell(code: CodeType, namespace: dict[str, Any]) -> Any:
    """The same, where an event loop is running already."""
    if running := eval(code, namespace):
        await running
    return namespace.pop(_SHOWN, None)


def _is_silenced(text: str, last: ast.Expr) -> bool:
    line = text.encode().splitlines()[(last.end_lineno or 1) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")


def _display(*values: Any, **_: Any) -> None:
    for value in values:
        sys.stdout.write(f"{value!r}\n")


class _Magics(ast.NodeTransformer):
    """Puts a call to the shell where the parent left a `0` for a magic."""

    def __init__(self, magics: list[list[Any]]) -> None:
        self._magics = {line: (command, target) for line, command, target in magics}

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if node.lineno not in self._magics or not isinstance(node.value, ast.Constant):
            return node
        command, target = self._magics.pop(node.lineno)
        call = _call(command, captures=bool(target)) if command else "None"
        statement = ast.parse(f"{target} = {call}" if target else call).body[0]
        for part in ast.walk(statement):
            ast.copy_location(part, node)
        return statement


def _call(command: str, captures: bool) -> str:
    """The code that IPython turns a magic into."""
    if command.startswith("!"):
        method = "getoutput" if captures or command.startswith("!!") else "system"
        return f"get_ipython().{method}({command.lstrip('!')!r})"
    is_cell = command.startswith("%%")
    first, _, body = command.partition("\n") if is_cell else (command.replace("\\\n", " "), "", "")
    name, _, line = first.lstrip("%").strip().partition(" ")
    if is_cell:
        return f"get_ipython().run_cell_magic({name!r}, {line!r}, {body!r})"
    return f"get_ipython().run_line_magic({name!r}, {line!r})"
