"""The stable names of findings, from the docstrings of the files in `detectors/`.

The command line needs them at once, so those files are read and not imported.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from unwrangle.core.errors import Refusal

ANY = "any"
_FOLDER = Path(__file__).with_name("detectors")
_FIRST = ("joins", "missing", "values", "shapes", "no_effect")
DETECTORS = list(dict.fromkeys([*_FIRST, *sorted(file.stem for file in _FOLDER.glob("[!_]*.py"))]))
"""Their order is that of a step's findings."""


def _kinds_in(module: str) -> list[str]:
    docstring = (_FOLDER / f"{module}.py").read_text("utf-8").split('"""')[1]
    return re.findall(r"(?m)^- (\w+): ", docstring)


KINDS = (*(kind for module in DETECTORS for kind in _kinds_in(module)), "unexamined")


def kinds_named(names: str | Iterable[str], where: str = "") -> frozenset[str]:
    """The kinds in some names or comma-separated lists of them. `any` stands for all."""
    lists = [names] if isinstance(names, str) else names
    kinds = [name.strip() for text in lists for name in text.split(",")]
    for kind in kinds:
        if kind != ANY and kind not in KINDS:
            raise Refusal(
                f"{kind!r}{where} is not a kind of finding. "
                f"Name one of {', '.join(KINDS)}, or {ANY}."
            )
    return frozenset(KINDS if ANY in kinds else kinds)
