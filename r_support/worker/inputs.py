"""Gathering what a pass took: the edited or piped table, nested results and free variables."""

from __future__ import annotations

from unwrangle.r_support.worker import variables
from unwrangle.r_support.worker.api import Sexp
from unwrangle.r_support.worker.code import ScriptCode
from unwrangle.r_support.worker.tables import Tables
from unwrangle.r_support.worker.taps import Pass, Tap
from unwrangle.r_support.worker.values import Capture
from unwrangle.r_support.worker.variables import Need


def value_of(need: Need, step: Pass) -> Sexp | None:
    if need.get("placeholder") == ".":
        found = variables.find(".", step.environment)
        return found if variables.is_value(found) else None
    if "name" in need:
        return variables.value_at(need, step.environment)
    given = (step.given or {}).get(need.get("tap", -1))
    return given.value if given else None


class Inputs(Capture):
    def __init__(self, step: Pass, taps: dict[int, Tap], tables: Tables, code: ScriptCode) -> None:
        super().__init__(tables, code)
        self._step, self._taps = step, taps

    def gather(self, outputs: list[Sexp]) -> None:
        step, tap = self._step, self._step.tap
        if step.before:
            self.put(*step.before)
        elif tap.kind == "by_reference" and outputs and tap.first:
            self._as_last_seen(tap.first, outputs[0])
        if tap.reference and outputs:
            self.put_value(tap.reference, outputs[0], whole=True)
        if tap.piped:
            self._piped(tap.piped)
        self._needs(tap, nested=False)
        if not self.inputs and len(outputs) == 1 and self._tables.last_seen(outputs[0]):
            self.put_value("(result)", outputs[0], whole=True)  # it only fetched a table

    def _as_last_seen(self, need: Need, table: Sexp) -> None:
        """For an argument that had not been evaluated when its edit began."""
        if earlier := self._tables.last_seen(table):
            self.put(need.get("placeholder") or need["references"][-1], earlier)

    def _piped(self, piped: Need) -> None:
        name, value = piped["placeholder"], value_of(piped, self._step)
        if name not in self.values and value is not None:
            self.put_value(name, value, whole=True)
        if name in self.values and piped.get("references"):
            self.values.setdefault(piped["references"][-1], self.values[name])
        if "tap" in piped:
            inner = self._taps[piped["tap"]]
            if self.inputs:
                self._look_inside(inner)
            else:  # `table(d$x) %>% as.data.frame()` is a step on `d`
                self._needs(inner, nested=True)

    def _needs(self, tap: Tap, *, nested: bool) -> None:
        """`tap` is the step's own, or one nested in it that was no step."""
        piped = [tap.piped] if nested and tap.piped and "references" in tap.piped else []
        for need in (*piped, *tap.needs):
            if self.inputs and not self.columns and not self._step.tap.edited:
                self.columns = {*self.inputs[0].named, *tap.made}
            if "tap" in need:
                self._nested({**need, "direct": False} if nested else need)
            elif not nested:
                self.put_path(need, self._step.environment)
            elif not (tap.piped and need["name"] == "."):
                self.put_path({**need, "direct": False}, self._step.environment)

    def _nested(self, need: Need) -> None:
        inner, value = self._taps[need["tap"]], value_of(need, self._step)
        reference = next(iter(need["references"]), None)
        if reference in self.values:
            return
        whole = reference and (need["direct"] or not inner.picks)
        if reference and whole and value is not None and self.holds_tables(value):
            self.put_value(reference, value, whole=need["direct"])
            self._look_inside(inner)
        else:
            self._needs(inner, nested=True)

    def _look_inside(self, inner: Tap) -> None:
        """Capture the variables in `list(a, b)` or `d[columns]`, which are no further inputs."""
        if (inner.kind == "value" and not inner.piped) or inner.picks:
            inputs = [*self.inputs]
            self._needs(inner, nested=True)
            self.inputs = inputs or self.inputs
