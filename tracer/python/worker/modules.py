"""Tracing the script's own modules as it imports them."""

from __future__ import annotations

import ast
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType

from .failures import OUR_FOLDER
from .recorder import Recorder
from .weaving import quietly, weave


def trace_own_modules(recorder: Recorder, home: str) -> None:
    installed = (os.path.dirname(os.__file__) + os.sep, OUR_FOLDER)
    extended = [os.path.abspath(path) for path in os.getenv("PYTHONPATH", "").split(os.pathsep)]
    # Beside the libraries that live in a site-packages are those that are installed as editable.
    editable = tuple(path + os.sep for path in sys.path if path not in (home, *extended))
    get_code = SourceFileLoader.get_code

    def is_own(path: str) -> bool:
        if path.startswith(installed) or "site-packages" in path or "dist-packages" in path:
            return False
        return path.startswith(home + os.sep) or not path.startswith(editable)

    def get_traced_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        # The usual way comes first, for its errors, its warnings and its cached bytecode.
        code, path = get_code(loader, name), loader.path
        if code is None or not is_own(path):
            return code
        if not (plan := recorder.link.ask({"module": os.path.abspath(path)})):
            return code
        with quietly():
            tree = ast.parse(plan["text"], path)
        return weave(recorder, plan, tree.body, path, code.co_flags)

    SourceFileLoader.get_code = get_traced_code  # type: ignore[assignment]
