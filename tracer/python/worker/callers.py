"""Who called the code in which a step runs."""

from __future__ import annotations

from collections.abc import Container
from types import FrameType

from .taps import Callers, Pass, open_pass
from .zones import ARGUMENT

_PER_ROW_OR_GROUP = ("pandas", "numpy")
_GATHERING = ("concat", "__init__")
"""pandas functions that run through what they are given, and are steps themselves."""
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
_GENERATOR = 0x20


def find_callers(frame: FrameType, own_files: Container[str]) -> Callers:
    callers = Callers()
    called, entry = frame.f_code, None
    outer = frame.f_back
    while outer:
        if outer.f_code.co_filename in own_files:
            if entry not in (None, "pipe", *_GATHERING):
                callers.from_library = True
                break
            if one := open_pass(outer):
                _add(callers, one, called.co_name, entry or called.co_flags & _GENERATOR)
            called, entry = outer.f_code, None
        elif str(outer.f_globals.get("__name__")).partition(".")[0] in _PER_ROW_OR_GROUP:
            entry = entry if outer.f_code.co_name == "wrapper" else outer.f_code.co_name
        outer = outer.f_back
    return callers


def _add(callers: Callers, one: Pass, function: str, through: object) -> None:
    callers.passes.append(one)
    callers.floor = max(callers.floor, min(one.zone, ARGUMENT))
    if function not in _COMPREHENSIONS and one.tap.kind != "comprehension":
        callers.calls.append(one)
        if not through or through == "pipe":
            callers.direct_calls.append(one)
