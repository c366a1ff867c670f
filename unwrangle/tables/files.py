"""Whether two files hold the same content. Only stored tables need pandas or Arrow imported."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import zip_longest
from operator import eq
from pathlib import Path

from unwrangle.tables.members import Member, as_stored, damage_errors, is_text, members
from unwrangle.tables.numbers import is_same_number

_NUMBER = re.compile(rb"((?<![\w.])-?\d+\.?\d*(?:e[-+]?\d{1,3})?(?![\w.]))")
_BLOCK = 1 << 20
_SHOWN = 80


@dataclass(frozen=True)
class FileDifference:
    message: str
    """How the second file is not the first. It holds no value and no name from either."""
    part: str = ""
    """The sheet, the database's table or the archive's file that differs."""
    line: int | None = None
    excerpts: tuple[str, str] | None = None
    """That line in each file. This is data."""
    is_certain: bool = True
    """False where only bytes could be compared, which may differ for the same content."""


@dataclass(frozen=True)
class ByValue:
    """For files from different programs: rounding errors pass, NaN is NA, and of a workbook,
    database or Arrow file only the cells count."""

    tolerance: float | None = None
    view: Callable[[Member], Member] = lambda member: member
    """Turns a text into the lines that are compared."""
    numbers: re.Pattern[bytes] = _NUMBER

    def same_line(self, one: bytes, other: bytes) -> bool:
        if one == other:
            return True
        first, second = (
            self.numbers.split(re.sub(rb"\bNaN\b", b"NA", line)) for line in (one, other)
        )
        return first[::2] == second[::2] and all(map(self._same_number, first[1::2], second[1::2]))

    def _same_number(self, first: bytes, second: bytes) -> bool:
        if re.match(rb"0\d", first) or re.match(rb"0\d", second):
            return first == second  # a code, such as 007
        return is_same_number(Decimal(first.decode()), Decimal(second.decode()), self.tolerance)


def file_difference(
    first: Path, second: Path, by_value: ByValue | None = None
) -> FileDifference | None:
    """None if the files are the same, apart from compression and the time of writing."""
    # filecmp would remember its answer for a file that is rewritten within one tick of the clock.
    in_bytes = _byte_difference(as_stored(first), as_stored(second))
    try:
        return in_bytes and next(_differences(first, second, by_value), None)
    except damage_errors():
        return in_bytes


def _differences(first: Path, second: Path, by_value: ByValue | None) -> Iterator[FileDifference]:
    sides = [members(first), members(second)]
    if by_value:
        from unwrangle.tables.stored import as_lines, stored_tables

        if all(tables := [stored_tables(first), stored_tables(second)]):
            if list(tables[0]) != list(tables[1]):
                yield _other_parts(tables[0], tables[1])
            sides = [{name: as_lines(table) for name, table in side.items()} for side in tables]
    if sides[0].keys() != sides[1].keys():
        yield _other_parts(sides[0], sides[1])
        return
    for name, one in sides[0].items():
        other = sides[1][name]
        if not (is_text(one) and is_text(other)):
            found = _byte_difference(one, other)
        elif by_value:
            found = _line_difference(by_value.view(one), by_value.view(other), by_value.same_line)
        else:
            found = _line_difference(one, other, eq)
        if found and name:
            yield replace(found, message=f"in one of its parts, {found.message}", part=name)
        elif found:
            yield found


def _other_parts(first: Collection[str], second: Collection[str]) -> FileDifference:
    lone = sorted(set(first) ^ set(second))
    return FileDifference("it holds other sheets, tables or files", lone[0] if lone else "")


def _byte_difference(first: Member, second: Member) -> FileDifference | None:
    with first() as one, second() as other:
        while (block := one.read(_BLOCK)) == other.read(_BLOCK):
            if not block:
                return None
        sizes = f"{one.seek(0, 2):,} before, {other.seek(0, 2):,} now"
    return FileDifference(f"its bytes differ ({sizes})", is_certain=False)


def _line_difference(
    first: Member, second: Member, same: Callable[[bytes, bytes], bool]
) -> FileDifference | None:
    old_lines = new_lines = differing = 0
    found: FileDifference | None = None
    with first() as before, second() as after:
        for number, (was, now) in enumerate(zip_longest(before, after, fillvalue=b""), 1):
            old_lines += bool(was)
            new_lines += bool(now)
            if same(was, now):
                continue
            is_edit = not (was and now and same(was.rstrip(b"\r\n"), now.rstrip(b"\r\n")))
            if not found or (is_edit and not differing):
                found = FileDifference("", line=number, excerpts=(_shown(was), _shown(now)))
            differing += is_edit
    if found is None:
        return None
    if old_lines != new_lines:
        message = f"{old_lines:,} → {new_lines:,} lines, differing from line {found.line:,}"
    elif differing == 1:
        message = f"line {found.line:,} of {new_lines:,} differs"
    elif differing:
        message = f"{differing:,} of {new_lines:,} lines differ, from line {found.line:,}"
    else:
        message = "only the line endings differ"
    return replace(found, message=message)


def _shown(line: bytes) -> str:
    return line.removesuffix(b"\n").decode(errors="replace")[:_SHOWN] if line else "(no line)"
