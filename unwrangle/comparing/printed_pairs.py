"""Which of one script's printed lines and tables stands for which of the other's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from unwrangle.comparing.gaps import SIDES, placed
from unwrangle.comparing.printed import Number, Printed, Row

_NEAREST = 30
"""How many of the next tables, or numbers, are tried as a partner."""
_PREVIEW_ROWS = 6
"""The most rows that `head` and `tail` show unasked."""


class _Placed(NamedTuple):
    number: Number
    printed: Printed


class PrintedPairs:
    def __init__(
        self,
        sides: Sequence[Sequence[Printed]],
        *,
        tolerance: float | None,
        ignore_order: bool,
        one_language: bool,
        has_previews: bool,
    ) -> None:
        self.tolerance, self.ignore_order = tolerance, ignore_order
        self.one_language, self.has_previews = one_language, has_previews
        self.compared = 0
        self.differing: dict[tuple[Printed | None, Printed | None], None] = {}
        """What the first script prints and the second does not is a difference too."""
        self.uncompared: tuple[list[Printed], list[Printed]] = ([], [])
        lines, tables, summaries = (
            [[each for each in side if each.kind == kind and each.numbers] for side in sides]
            for kind in ("line", "table", "summary")
        )
        lone = self._by_place(self._by_words(lines))
        for side, left in enumerate(self._by_words(summaries)):
            self.uncompared[side].extend(left)
        for side, left in enumerate(self._by_likeness(tables)):
            for table in left:
                self._among_lines(side, table, lone[1 - side])
        for side in SIDES:
            for printed in dict.fromkeys(each.printed for each in lone[side] if each.number.counts):
                self._alone(side, printed)

    def _alone(self, side: int, printed: Printed) -> None:
        is_preview = printed.kind == "table" and (printed.is_cut or self._is_preview(printed))
        if is_preview or (side and not (self.one_language and printed.kind == "line")):
            self.uncompared[side].append(printed)
        else:
            self.differing[placed(side, printed, None)] = None

    def _is_preview(self, table: Printed) -> bool:
        return self.has_previews and len(table.rows) <= _PREVIEW_ROWS

    def _judged(self, first: Printed, second: Printed, is_same: bool) -> None:
        self.compared += sum(not number.is_label for number in first.numbers)
        if not is_same:
            self.differing[first, second] = None

    def _in_turn(self, first: Sequence[Number], second: Sequence[Number]) -> bool:
        return len(first) == len(second) and all(
            one.is_like(other, self.tolerance) for one, other in zip(first, second, strict=True)
        )

    def _by_words(self, sides: list[list[Printed]]) -> list[list[Printed]]:
        """Pair those that say the same around their numbers, and give back the rest."""
        groups: dict[object, tuple[list[Printed], list[Printed]]] = defaultdict(lambda: ([], []))
        for side in SIDES:
            for each in sides[side]:
                key = each.header.words or (each.words, len(each.numbers))
                groups[key if each.words else each][side].append(each)
        taken = set[Printed]()
        for firsts, seconds in groups.values():
            if len(firsts) == len(seconds):
                for first, second in zip(firsts, seconds, strict=True):
                    self._judged(first, second, self._in_turn(first.numbers, second.numbers))
                    taken |= {first, second}
        return [[each for each in side if each not in taken] for side in sides]

    def _by_place(self, lines: list[list[Printed]]) -> list[list[_Placed]]:
        """Pair the numbers in order, however they are cut into lines. Give back the rest."""
        first, second = (
            [_Placed(n, line) for line in side for n in line.numbers] for side in lines
        )
        lone: list[list[_Placed]] = [[], []]
        at = other = 0
        while at < len(first) or other < len(second):
            skip, other_skip = self._next_equal(first, at, second, other)
            passed = first[at : at + skip], second[other : other + other_skip]
            if skip != other_skip:  # such as the TRUE that R prints after making a folder
                passed = _figures(passed[0]), _figures(passed[1])
            for one, two in zip_longest(*passed):
                if one and two:
                    self._judged_number(one, two)
                else:
                    lone[not one].append(one or two)
            at, other = at + skip, other + other_skip
            if not (skip or other_skip):
                self._judged_number(first[at], second[other])
                at, other = at + 1, other + 1
        return lone

    def _judged_number(self, first: _Placed, second: _Placed) -> None:
        self.compared += 1
        if not first.number.is_like(second.number, self.tolerance):
            self.differing[first.printed, second.printed] = None

    def _next_equal(
        self, first: list[_Placed], at: int, second: list[_Placed], other: int
    ) -> tuple[int, int]:
        """How many numbers of each side come before the next two that stand for each other."""
        left = len(first) - at, len(second) - other
        if left[0] == left[1]:
            return 0, 0
        longer, surplus = int(left[1] > left[0]), abs(left[0] - left[1])
        if not left[1 - longer]:
            return left
        for edited in range(min(_NEAREST, left[1 - longer])):
            for extra in range(min(surplus, _NEAREST**2 // (edited + 1)) + 1):
                skip = placed(longer, edited + extra, edited)
                one, two = first[at + skip[0]], second[other + skip[1]]
                if one.number.is_like(two.number, self.tolerance):
                    return skip
        return left

    def _by_likeness(self, tables: list[list[Printed]]) -> list[list[Printed]]:
        left: list[list[Printed]] = [[], list(tables[1])]
        for first in tables[0]:
            shares = {second: _likeness(first, second) for second in left[1][:_NEAREST]}
            fitting = [second for second, share in shares.items() if share >= 0.5]
            if not fitting:
                left[0].append(first)
                continue
            in_turn = len(tables[0]) == len(tables[1]) and self.one_language
            second = fitting[0] if in_turn else max(fitting, key=shares.__getitem__)
            left[1].remove(second)
            if (first.is_cut or second.is_cut) and not (
                self.one_language and first.is_cut == second.is_cut and not self.ignore_order
            ):
                self.uncompared[0].append(first)
                self.uncompared[1].append(second)
            else:
                self._judged(first, second, self._same_table(first, second))
        return left

    def _same_table(self, first: Printed, second: Printed) -> bool:
        rows = list(first.rows), list(second.rows)
        is_laid_alike = first.header.words == second.header.words
        names = first.header.numbers, second.header.numbers
        as_many = is_laid_alike and len(names[0]) == len(names[1])
        if as_many and any(self._unmatched(*map(_as_data, names))):
            return False
        if len(rows[0]) == len(rows[1]):
            if self.one_language and not self.ignore_order and not self._same_labels(*rows):
                return False
            # R counts by name and pandas by size. The same rows in a traced table have an order.
            words = [{row.words for row in side} for side in rows]
            is_named = words[0] == words[1] and len(words[0]) == len(rows[0])
            if self.ignore_order or (is_named and not (first.header.words and second.header.words)):
                rows = sorted(rows[0], key=_order), sorted(rows[1], key=_order)
            return all(self._same_row(a, b, is_laid_alike) for a, b in zip(*rows, strict=True))
        size = min(map(len, rows))
        if self._is_preview(min(first, second, key=lambda table: len(table.rows))) and any(
            all(self._same_row(a, b, is_laid_alike) for a, b in zip(*ends, strict=True))
            for ends in ([side[:size] for side in rows], [side[-size:] for side in rows])
            if size > 1
        ):
            return True
        # One may lie on its side, as R's named vectors do.
        return size == 1 and not any(self._unmatched(first.numbers, second.numbers))

    def _same_labels(self, first: list[Row], second: list[Row]) -> bool:
        """Labels that count up from 0 or 1 only number the rows. Others may be data."""
        one, other = (
            [n for row in side for n in row.numbers if n.is_label] for side in (first, second)
        )
        is_numbered = any(
            [n.value for n in side[:3]] in ([0, 1, 2][: len(side)], [1, 2, 3][: len(side)])
            for side in (one, other)
        )
        return is_numbered or self._in_turn(one, other)

    def _same_row(self, first: Row, second: Row, is_laid_alike: bool) -> bool:
        cells = [[n for n in row.numbers if not n.is_label] for row in (first, second)]
        if is_laid_alike and len(cells[0]) == len(cells[1]):
            return self._in_turn(*cells)
        left = self._unmatched(first.numbers, second.numbers)
        if is_laid_alike and any(number.counts for side in left for number in side):
            return False
        return not all(left)  # one table may have more columns

    def _unmatched(self, first: Sequence[Number], second: Sequence[Number]) -> list[list[Number]]:
        """The numbers of each side, labels aside, that the other lacks in any order."""
        left: list[list[Number]] = [[], sorted(second, key=lambda number: number.is_label)]
        for one in sorted(first, key=lambda number: number.is_label):
            like = (at for at, other in enumerate(left[1]) if one.is_like(other, self.tolerance))
            if (at := next(like, None)) is None:
                left[0].append(one)
            else:
                del left[1][at]
        return [[number for number in side if not number.is_label] for side in left]

    def _among_lines(self, side: int, table: Printed, lone: list[_Placed]) -> None:
        """The other script may print the same numbers as a list, or one to a line."""
        lacking, rest = self._unmatched(table.numbers, [each.number for each in lone])
        if not lacking:
            self.compared += len(lone) - len(rest)
            spare = set(map(id, rest))
            lone[:] = [each for each in lone if id(each.number) in spare]
        elif any(number.counts for number in (*lacking, *rest)):
            self._alone(side, table)


def _as_data(numbers: Sequence[Number]) -> list[Number]:
    return [number._replace(is_label=False) for number in numbers]


def _figures(numbers: list[_Placed]) -> list[_Placed]:
    return [each for each in numbers if each.number.value not in ("true", "false")]


def _order(row: Row) -> tuple[object, ...]:
    values = sorted(n.value for n in row.numbers if n.counts)
    return sorted(row.words), values


def _likeness(first: Printed, second: Printed) -> float:
    """Mostly the share of their words that both have, or else that of their numbers."""

    def share(one: Counter[object], other: Counter[object]) -> float:
        return (one & other).total() / max(1, one.total(), other.total())

    tables = first, second
    words = share(*(Counter[object](set(table.words)) for table in tables))
    numbers = share(
        *(Counter[object](f"{n.value:.3g}" for n in t.numbers if n.counts) for t in tables)
    )
    names = [set(table.header.words) for table in tables]
    if all(len(table.rows) > 1 for table in tables) and all(names) and not names[0] & names[1]:
        words /= 2
    return max(words, numbers * 0.6) + numbers / 100 + (names[0] == names[1] != set()) / 2
