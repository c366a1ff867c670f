"""The verdict on each file, as it was written. The traced tables only help to find the step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from unwrangle.comparing.file_contents import (
    JSON_NUMBER,
    MISSING,
    Sheet,
    sheets_of,
    spelt_alike,
    text_view,
)
from unwrangle.comparing.gaps import SIDES, Gap
from unwrangle.comparing.locating import Doubt, Locator
from unwrangle.comparing.randomness import is_beside_clock, reads_clock
from unwrangle.comparing.result import NO_STEPS, ComparedResult, Excerpt, Parting
from unwrangle.comparing.result_tables import ResultTable, lined_up, turned_alike
from unwrangle.comparing.saved import Saved, paired_files, saved_table
from unwrangle.tables.cells import is_text
from unwrangle.tables.equality import plain
from unwrangle.tables.files import ByValue, FileDifference, file_difference
from unwrangle.tables.matching import TableMatch, spelling
from unwrangle.tables.members import as_stored, opening
from unwrangle.tables.members import is_text as is_plain
from unwrangle.tables.stored import as_text

_FIGURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".svg", ".pdf", ".eps", ".ps")
_OBJECTS = (".rds", ".pkl", ".pickle")
"""Each language's own format, which holds a table just as it was."""
Files = tuple[Saved, Saved]


class FileJudge:
    def __init__(self, locator: Locator) -> None:
        self.locator, self.runs, self.describe = locator, locator.runs, locator.describe
        self.one_language = self.runs[0].language == self.runs[1].language
        self.pairs = list(paired_files(self.runs))

    def name(self, *files: Saved | None) -> str:
        return " / ".join(dict.fromkeys(self.describe.path(file.path) for file in files if file))

    def results(self, first: Saved | None, second: Saved | None) -> list[ComparedResult]:
        told = ComparedResult(self.name(first, second), "file", "differ", "")
        if first and second and not (first.files or second.files):
            return [replace(told, verdict="agree", detail="both remove it")]
        if not (first and second and first.files and second.files):
            return [self._one_sided(told, first, second)]
        files = first, second
        if _is_unpacked(first) != _is_unpacked(second):
            return [replace(told, detail="only one of them is compressed, as its name says")]
        if not (first.is_folder or second.is_folder or file_difference(first.file, second.file)):
            return [replace(told, verdict="agree", detail="the files are the same")]
        if all(sheets := (sheets_of(first), sheets_of(second))):
            return list(self._sheets(told, files, sheets))
        if any(sheets) and first.suffix == second.suffix:
            label = self.runs[not sheets[0]].label
            return [replace(told, detail=f"only the one from {label} can be read as a table")]
        return [self._other_file(told, files)]

    def _one_sided(self, told: ComparedResult, *files: Saved | None) -> ComparedResult:
        does = [
            f"{run.label} {'writes' if file.files else 'removes'} it"
            for run, file in zip(self.runs, files, strict=True)
            if file
        ]
        return replace(told, detail=", and ".join(does) if does[1:] else f"only {does[0]}")

    def _sheets(
        self, told: ComparedResult, files: Files, sheets: tuple[dict[str, Sheet], dict[str, Sheet]]
    ) -> Iterator[ComparedResult]:
        keys = [{self._sheet_key(name, len(side)): name for name in side} for side in sheets]
        if files[0].suffix != files[1].suffix and len(keys[0]) == len(keys[1]) == 1:
            keys = [{"": next(iter(side))} for side in sheets]
        for key in {**keys[0], **keys[1]}:
            names = [side.get(key) for side in keys]
            part = names[0] or names[1] or ""
            own = replace(told, name=f"{told.name} ({self.describe.name(part)})") if key else told
            if names[0] is None or names[1] is None:
                yield replace(own, detail=f"only {self.runs[names[0] is None].label} has it")
            else:
                yield self._tables(own, files, (sheets[0][names[0]], sheets[1][names[1]]), part)

    def _sheet_key(self, name: str, sheets: int) -> str:
        """Libraries differ in the names that they give to sheets unasked."""
        if not re.fullmatch(r"Sheet ?\d*", name):
            return name
        return name.replace(" ", "") if sheets > 1 else ""

    def _tables(
        self, told: ComparedResult, files: Files, sheets: tuple[Sheet, Sheet], part: str
    ) -> ComparedResult:
        if not self.one_language:
            sheets = _without_row_numbers(*sheets)
        first, second = (saved_table(r, f, part) for r, f in zip(self.runs, files, strict=True))
        tables = [
            sheets[side].table(self._na_as_text(side, sheets, result))
            for side, result in enumerate((first, second))
        ]
        match = TableMatch(tables[0], tables[1], whole=True, tolerance=self.runs[0].tolerance)
        has_order = not any(file.is_folder or file.is_database for file in files)
        gaps = self.locator.gaps(match, "", "", has_order=has_order)
        lone = [match.spare(side) for side in SIDES]
        layout = "; ".join(self._layout(files, sheets, match))
        if not (gaps or any(lone) or layout):
            return replace(told, verdict="agree", detail=self.locator.agreement(match))
        detail = "; ".join(filter(None, (self.describe.summary(gaps, lone), layout)))
        if not (first and second):
            # A column of times accounts for the clock, which then excuses no other column.
            untimed = [gap for gap in gaps if not _is_of_times(gap)] or gaps
            parting = self._parting(untimed, detail)
            doubt = self._at_statements(files, parting, told.name, clock=untimed == gaps)
        else:
            chance, rest = self._follow((first, second), gaps, lone, told.name)
            doubt = Doubt("not_comparable", chance) if chance and not rest else None
            if rest or (any(lone) and not self.locator.reaches(told.name)) or layout:
                parting = self._parting(rest, layout or detail)
                self.locator.add((first.saved_by, second.saved_by), parting, told.name)
        if doubt and not any(lone) and not layout:
            return replace(told, verdict=doubt.verdict, detail=doubt.detail)
        return replace(told, detail=detail)

    def _parting(self, gaps: list[Gap], of_columns: str) -> Parting:
        return (
            self.describe.gap_parting(gaps[0]) if gaps else Parting(NO_STEPS, "columns", of_columns)
        )

    def _na_as_text(
        self, side: int, sheets: tuple[Sheet, Sheet], result: ResultTable | None
    ) -> dict[int, pa.Array]:
        """The cells in which NA is a word, as for Namibia, if the other file has it less often."""
        own, other = sheets[side], sheets[1 - side]
        if not (result and own.is_grid and other.is_grid):
            return {}
        run, found = self.runs[side], {}
        header = run.headers[result.table]
        theirs = dict(zip(map(spelling, other.header), other.columns, strict=True))
        for at, (name, cells) in enumerate(zip(own.header, own.columns, strict=True)):
            is_known = name in header and header.rows == len(cells) and spelling(name) in theirs
            if is_known and is_text(column := run.store.column(result.table, name)):
                spelt = pa.array(MISSING[1:], cells.type)
                counts = {
                    pc.is_in(each, spelt).true_count for each in (cells, theirs[spelling(name)])
                }
                if len(counts) > 1:
                    found[at] = pc.is_in(plain(column.values), spelt)
        return found

    def _layout(
        self, files: Files, sheets: tuple[Sheet, Sheet], match: TableMatch
    ) -> Iterator[str]:
        first, second = match.tables
        if files[0].suffix == files[1].suffix and len({s.separator for s in sheets} - {""}) > 1:
            yield "the separators differ"
        places = [(first.names.index(a), second.names.index(b)) for a, b in match.columns]
        renamed = [
            pair
            for pair, (at, other) in zip(match.columns, places, strict=True)
            if not self._same_name(sheets[0].header[at], sheets[1].header[other])
        ]
        if renamed:
            one, other = (self.describe.names(list(names)) for names in zip(*renamed, strict=True))
            labels = [run.label for run in self.runs]
            yield f"the header has {one} in {labels[0]}, and {other} in {labels[1]}"
        if places != sorted(places, key=lambda place: place[1]) and not files[0].is_folder:
            yield "the columns are in another order"
        for (name, _), (at, other_at) in zip(match.columns, places, strict=True):
            has_zone = self.one_language and first[name].type == "datetime"
            if has_zone and _zones(sheets[0].columns[at]) != _zones(sheets[1].columns[other_at]):
                yield f"{self.describe.name(name)} is in another time zone"
        if not (sheets[0].is_grid or sheets[1].is_grid):
            for one, other in match.columns:
                kinds = {
                    c.type == "text" for c in (first[one], second[other]) if _has_values(c.values)
                }
                if len(kinds) > 1:
                    yield f"{self.describe.name(one)} is text in only one of them"

    def _same_name(self, first: str, second: str) -> bool:
        """A file without a header has values here. R's readers put dots in a name."""
        names = ["" if name in MISSING else name for name in (first, second)]
        if len(set(spelt_alike(pa.array(names, pa.large_string())).to_pylist())) == 1:
            return True
        r, python = names if self.runs[0].language == "r" else names[::-1]
        mangled = re.sub(r"[^\w.]", ".", python)
        return not self.one_language and r in (mangled, f"X{mangled}")

    def _follow(
        self,
        results: tuple[ResultTable, ResultTable],
        gaps: list[Gap],
        lone: list[list[str]],
        name: str,
    ) -> tuple[str | None, list[Gap]]:
        """Follow the gaps that the saved tables have too. The rest arose in saving them."""
        results = turned_alike(self.runs, *results)
        match = lined_up(self.runs, *results)
        spare = [match.spare(side) for side in SIDES]
        if any(lone) and any(spare):
            self.locator.add_columns(results, spare, name)
        traced = self.locator.gaps(match, results[0].table, results[1].table)
        in_files = set(map(spelling, gaps[0].match.tables[0].names if gaps else ()))
        in_tables = set(map(spelling, match.tables[0].names))
        differing = [{spelling(gap.columns[0]) for gap in each} for each in (gaps, traced)]
        if "" not in differing[0]:  # rounding on the way to the file may heal a column
            healed = in_files - differing[0] if gaps else differing[1]
            traced = [gap for gap in traced if spelling(gap.columns[0]) not in healed]
        # Where rows come, go or move, any column may seem to differ.
        spoilt = set() if "" in differing[1] else in_tables - differing[1] - {""}
        rest = [gap for gap in gaps if not traced or spelling(gap.columns[0]) in spoilt]
        return self.locator.follow(traced, name), rest

    def _at_statements(
        self, files: Files, parting: Parting, name: str, *, clock: bool
    ) -> Doubt | None:
        first, second = (self.locator.origins[side].writing(files[side].path) for side in SIDES)
        return self.locator.follow_statements(
            (first, second), parting, name, clock=clock, are_all=True
        )

    def _other_file(self, told: ComparedResult, files: Files) -> ComparedResult:
        if files[0].is_folder or files[1].is_folder:
            return self._unreadable(told, files)
        if not (found := self._difference(files, timeless=False)):
            return replace(told, verdict="agree", detail="the same values")
        if all(file.suffix in _FIGURES for file in files):
            told = replace(told, kind="figure")
            if not self.one_language:
                detail = "not compared, since R and Python draw a figure differently"
                return replace(told, verdict="not_comparable", detail=detail)
            found = FileDifference("the figures are not the same")
        if not found.is_certain:
            return self._unreadable(told, files)
        clock = True
        if found.excerpts and any(map(reads_clock, self.runs)):
            rest = self._difference(files, timeless=True)
            if rest and rest.excerpts and is_beside_clock(_opening(files[0]), rest.excerpts[0]):
                found, clock = rest, False
        detail = found.message.replace("line", "value" if "json" in files[0].suffix else "line")
        first, second = (
            Excerpt(("text",), (found.line,), ((text,),) * self.describe.data)
            if found.line
            else None
            for text in found.excerpts or ("", "")
        )
        parting = Parting(NO_STEPS, "values", detail, excerpts=(first, second))
        if doubt := self._at_statements(files, parting, told.name, clock=clock):
            return replace(told, verdict=doubt.verdict, detail=doubt.detail)
        return replace(told, detail=detail)

    def _difference(self, files: Files, *, timeless: bool) -> FileDifference | None:
        view = partial(
            text_view, suffix=files[0].suffix, one_language=self.one_language, timeless=timeless
        )
        by_value = ByValue(self.runs[0].tolerance, view)
        if "json" in files[0].suffix:
            by_value = replace(by_value, numbers=JSON_NUMBER)
        return file_difference(files[0].file, files[1].file, by_value)

    def _unreadable(self, told: ComparedResult, files: Files) -> ComparedResult:
        one, other = (saved_table(run, file) for run, file in zip(self.runs, files, strict=True))
        if one and other:
            traced = self.locator.judge_tables(told, one, other)
            is_whole = all(f.suffix in _OBJECTS or sheets_of(f) for f in files)
            if traced.verdict != "agree" or (is_whole and files[0].suffix != files[1].suffix):
                return replace(traced, detail=f"{traced.detail} (in the tables that were saved)")
        detail = "not compared: the bytes differ, and unwrangle cannot read this format"
        return replace(told, verdict="not_compared", detail=detail)


def _is_unpacked(saved: Saved) -> bool:
    return saved.path.endswith((".gz", ".bz2", ".xz", ".zip")) and is_plain(as_stored(saved.file))


def _zones(cells: pa.Array) -> set[str]:
    found = pc.extract_regex(as_text(cells), r":\d\d[.\d]*(?P<zone>Z|[-+][\d:]+)$")
    return set(found.drop_null().field("zone").unique().to_pylist())


def _opening(saved: Saved) -> str:
    return opening(as_stored(saved.file), 1 << 20).decode(errors="replace")


def _is_of_times(gap: Gap) -> bool:
    return gap.aspect == "values" and gap.match.tables[0][gap.columns[0]].type == "datetime"


def _has_values(values: pa.Array) -> bool:
    return bool(values.null_count < len(values))


def _without_row_numbers(first: Sheet, second: Sheet) -> tuple[Sheet, Sheet]:
    """Unless the other file has them too, under a name."""

    def cut(own: Sheet, theirs: Sheet) -> Sheet:
        is_named = theirs.header[0] not in own.header and len(own.header) == len(theirs.header)
        is_data = is_named and as_text(own.columns[0]).equals(as_text(theirs.columns[0]))
        only_numbers = own.has_row_numbers and (theirs.has_row_numbers or not is_data)
        return own.without_first() if only_numbers else own

    return cut(first, second), cut(second, first)
