"""Whether a table is on the script's main path, or a side branch that is only looked at."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from unwrangle.inference.examine import Examined


class Branches:
    """Which table was made of which, by their ids. It is known only once the script has ended."""

    def __init__(self) -> None:
        self._steps = 0
        self._parent: dict[str, tuple[str, int]] = {}
        """The main table that each was made of, and when."""
        self._uses: dict[str, list[tuple[int, str | None]]] = defaultdict(list)
        """When each was used, and for which table. A save makes none."""
        self._summaries: set[str] = set()

    def record(self, examined: Examined) -> None:
        ran = examined.ran
        self._steps += 1
        given = {table.source_id for table in ran.inputs}
        made = [t.id for t in ran.outputs if t.id not in given and t.id not in self._uses]
        self._uses |= {each: [] for each in made}
        for table in given:
            self._uses[table] += [(self._steps, each) for each in (made if ran.outputs else [None])]
        if main := examined.table or next(iter(ran.inputs), None):
            self._parent |= dict.fromkeys(made, (main.source_id, self._steps))
        if examined.step.type == "combine_rows_summarize":
            self._summaries.update(made)

    def origin(self, table: str, names: Mapping[str, str]) -> str:
        """The nearest table before it that a variable holds, or else the first."""
        while table in self._parent:
            if (table := self._parent[table][0]) in names:
                break
        return table

    def is_aside(self, table: str, names: Mapping[str, str]) -> bool:
        """Whether the table is only shown, plotted or counted, while its origin is the data."""
        if table not in self._parent or None in (branch := self._branch(table)):
            return False
        origin, when = self.origin(table, names), self._parent[table][1]
        named = [names[each] for each in filter(None, branch) if each in names]
        is_summarised = not self._summaries.isdisjoint(branch)
        if not named and not is_summarised:
            return True
        if named and (is_summarised or len(named) > 1 or named[0] == names.get(origin)):
            return False
        for at, made in self._uses[origin]:
            if made in branch:
                continue
            other = self._branch(made)
            is_used = not (names.keys().isdisjoint(other) and self._summaries.isdisjoint(other))
            # A look at the raw data does not make the cleaned table that follows a side branch.
            if None in other or (is_used and (at > when or not named)):
                return True
        return False

    def name_of(self, table: str, names: Mapping[str, str]) -> str | None:
        """The variable in which its branch ends up."""
        branch = filter(None, self._branch(table))
        return next((names[each] for each in branch if each in names), None)

    def _branch(self, table: str | None) -> set[str | None]:
        """The table and all that was made of it, with None if any of those was saved."""
        found, waiting = set(), [table]
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                waiting += [made for _, made in self._uses.get(each or "", ())]
        return found
