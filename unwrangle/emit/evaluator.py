"""What binding must compute from the data, computed with the emitted pandas code."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from unwrangle.core.table import Table
from unwrangle.emit.context import Code, TableCode, literal
from unwrangle.emit.givens import Givens
from unwrangle.emit.templates import is_free
from unwrangle.emit.verbs import emit_typed_plan, writer_for
from unwrangle.emit.verbs.columns import new_names
from unwrangle.emit.verbs.writer import Writer
from unwrangle.plan.expression import Expression
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.typed_plan import TypedPlan


class PandasEvaluator:
    """An `Evaluator`. It imports pandas only when it is asked something."""

    def __init__(self) -> None:
        self._givens = Givens()
        self._last: tuple[TypedPlan, Any] | None = None

    def table(self, plan: TypedPlan, *, with_rows: bool = True) -> Table:
        from unwrangle.emit.frames import to_table

        result = self._result(plan)
        table = to_table(result if with_rows else result.head(0))
        return replace(table, index=len(plan.result.index))

    def values(self, expression: Expression, plan: TypedPlan) -> list[Any]:
        return self._values(self._writer(plan).value(expression), plan)

    def new_names(self, old: list[str], expression: Expression, plan: TypedPlan) -> list[Any]:
        return self._values(new_names(literal(old, "text"), expression, self._writer(plan)), plan)

    def _writer(self, plan: TypedPlan) -> Writer:
        return writer_for(TableCode(Code("d"), plan.result), self._givens.context())

    def _values(self, code: Code, plan: TypedPlan) -> list[Any]:
        from unwrangle.emit.runtime.selecting import plain_values

        if is_free("d", code.node):
            self._givens.namespace["d"] = self._result(plan)
        return plain_values(self._run(code))

    def _result(self, plan: TypedPlan) -> Any:
        # A test on each column asks for the same table again and again.
        if self._last is None or self._last[0] is not plan:
            self._last = plan, self._run(emit_typed_plan(plan, self._givens.context()).code)
        return self._last[1]

    def _run(self, code: Code) -> Any:
        try:
            return self._givens.evaluate(code)
        except (KeyError, ValueError, TypeError, IndexError, AttributeError) as error:
            raise Unreadable(f"the names in this step could not be worked out: {error}") from error
