"""Running a script as `python` would: its `__main__`, arguments, path, traceback and status."""

from __future__ import annotations

import ast
import atexit
import builtins
import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from .failures import print_traceback, report_failure
from .link import Link
from .modules import trace_own_modules
from .recorder import Recorder
from .weaving import compile_part, weave


def run(loaded_before: set[str], extend_path: bool) -> None:
    link = Link.from_environment()
    del sys.argv[0]
    path = os.path.join(os.getcwd(), sys.argv[0])
    is_script = link.settings["form"] == "script"
    if not is_script:
        from .cells import run_cells
    home = os.path.dirname(os.path.realpath(path)) if is_script else os.getcwd()
    recorder = Recorder(link)
    trace_own_modules(recorder, home)
    if recorder.files.sandbox:
        from .sandbox import redirect

        redirect(recorder.access)
    if extend_path:
        sys.path.insert(0, home)
        _yield_to_own_modules(home, loaded_before)
    ours, main = sys.modules["__main__"], ModuleType("__main__")
    namespace = vars(main)
    namespace.update(__annotations__={}, __builtins__=builtins)
    sys.modules["__main__"] = main
    # The first to register runs last: after the script's threads and its own exit handlers.
    atexit.register(_finish, recorder, ours)
    os.register_at_fork(after_in_child=recorder.after_fork)
    try:
        if is_script:
            loader = SourceFileLoader("__main__", path)
            namespace.update(__loader__=loader, __file__=path, __cached__=None)
            source = loader.get_data(os.path.join(link.scratch, "script")).decode()
            _run_script(recorder, path, source, namespace)
        else:
            run_cells(recorder, path, namespace)
        return
    except SystemExit as error:
        if error.code not in (None, 0):
            report_failure(recorder, error)
        raise
    except BaseException as error:
        report_failure(recorder, error)
        failure = error
    print_traceback(failure)
    if isinstance(failure, KeyboardInterrupt):  # Python then ends by the signal itself
        sys.excepthook = lambda *_: None
        raise failure
    sys.exit(1)


def _run_script(recorder: Recorder, path: str, source: str, namespace: dict[str, Any]) -> None:
    tree = ast.parse(source, path)
    flags = compile(tree, path, "exec", dont_inherit=True).co_flags
    recorder.programs[path] = 0
    opening = 0 if ast.get_docstring(tree) is None else 1
    while tree.body[opening:] and isinstance(tree.body[opening], (ast.Import, ast.ImportFrom)):
        opening += 1
    # These need no taps, and take about as long as the parent needs to find the others.
    exec(compile_part(tree.body[:opening], path, flags), namespace)
    plans = recorder.link.ask({})
    rest = [ast.Pass(lineno=1, col_offset=0), *tree.body[opening:]]  # no second docstring
    code = weave(recorder, plans and plans[0], rest, path, flags)
    del tree, rest, plans
    exec(code, namespace)


def _yield_to_own_modules(home: str, loaded_before: set[str]) -> None:
    """Forget the standard modules that only we imported and that a file of the script's hides."""
    for name in set(sys.modules) - loaded_before - set(sys.builtin_module_names):
        if os.path.isfile(os.path.join(home, f"{name}.py")):
            del sys.modules[name]


def _finish(recorder: Recorder, _kept_alive: ModuleType) -> None:
    recorder.finish(vars(sys.modules["__main__"]))
