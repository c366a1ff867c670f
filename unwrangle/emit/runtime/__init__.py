"""The small named helpers that emitted code calls, and the globals in which it runs.

Each file imports only the standard library, numpy, pandas, the other files and the rules for
column names, so that a port can copy the source of just the helpers that it names.
"""

from __future__ import annotations

import builtins
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from unwrangle.plan import column_names

_DEFINITION = re.compile(r"^(?:def |class )([a-zA-Z]\w*)|^([A-Z][A-Z_]+)\b[^=\n]*= ", re.MULTILINE)


@cache
def helper_files() -> dict[str, Path]:
    """The file of each module that holds helpers."""
    own = {f"{__name__}.{p.stem}": p for p in sorted(Path(__file__).parent.glob("[!_]*.py"))}
    return own | {column_names.__name__: Path(column_names.__file__)}


@cache
def helper_modules() -> dict[str, str]:
    """The module of each public helper, found without importing any."""
    return {
        function or constant: module
        for module, path in helper_files().items()
        for function, constant in _DEFINITION.findall(path.read_text(encoding="utf-8"))
    }


class _Helpers(dict[str, Any]):
    """Stands in for the builtins, so that a helper's file is imported when code first names it."""

    def __missing__(self, name: str) -> Any:
        self[name] = getattr(import_module(helper_modules()[name]), name)
        return self[name]


_HELPERS = _Helpers(vars(builtins))


def namespace() -> dict[str, Any]:
    """Fresh globals for `eval` or `exec` of emitted code."""
    import numpy as np
    import pandas as pd

    return {"__builtins__": _HELPERS, "np": np, "pd": pd, "re": re}
