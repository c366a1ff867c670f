"""Who called the code in which a step runs."""

from __future__ import annotations

from collections.abc import Container
from types import FrameType

from .taps import Pass, open_pass
from .zones import ARGUMENT, STEP

_PER_ROW_OR_GROUP = ("pandas", "numpy")
_GATHERING = ("concat", "__init__")
"""pandas functions that run through what they are given, and are steps themselves."""
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
_GENERATOR = 0x20


class Callers:
    def __init__(self, frame: FrameType, own_files: Container[str]) -> None:
        self.calls: list[Pass] = []
        """The calls to own functions, innermost first."""
        self.passes: list[Pass] = []
        """Every pass that is open further out."""
        self.from_library = False
        """Whether pandas calls it for each row or group, which makes it an expression."""
        self.floor = STEP
        self._standing_for: list[Pass] = []
        called, entry = frame.f_code, None
        outer = frame.f_back
        while outer:
            if outer.f_code.co_filename in own_files:
                if entry not in (None, "pipe", *_GATHERING):
                    self.from_library = True
                    return
                if one := open_pass(outer):
                    self._add(one, called.co_name, entry or called.co_flags & _GENERATOR)
                called, entry = outer.f_code, None
            elif str(outer.f_globals.get("__name__")).partition(".")[0] in _PER_ROW_OR_GROUP:
                entry = entry if outer.f_code.co_name == "wrapper" else outer.f_code.co_name
            outer = outer.f_back

    def _add(self, one: Pass, function: str, through: object) -> None:
        self.passes.append(one)
        self.floor = max(self.floor, min(one.zone, ARGUMENT))
        if function not in _COMPREHENSIONS and one.tap.kind != "comprehension":
            self.calls.append(one)
            if not through or through == "pipe":
                self._standing_for.append(one)

    @property
    def sites(self) -> tuple[int, ...]:
        """Outermost first. A function that calls itself is there once."""
        return tuple(dict.fromkeys(one.tap.site for one in reversed(self.calls)))

    def note_step(self, step: Pass) -> None:
        """Tell the calls that a step inside stands for them, and keep every statement warm."""
        for one in self._standing_for:
            one.has_steps_inside = True
        for innermost in (step, *self.passes):
            outer: Pass | None = innermost
            while outer:
                outer.tap.idle, outer.tap.warm = 0, True
                outer = outer.outer
