"""Each R step's pandas form, for an explanation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from unwrangle.core.explanation import Explanation
from unwrangle.emit.context import Code, Context, NeedsEachGroup
from unwrangle.emit.selections import emit_selection
from unwrangle.emit.verbs import plan_code
from unwrangle.plan.expression import Given, Variable
from unwrangle.plan.scope import Unreadable
from unwrangle.porting.translate.naming import plain_name
from unwrangle.porting.translate.variables import value_like

if TYPE_CHECKING:
    from unwrangle.inference.examine import Examined


def pandas_form(examined: Examined) -> str | None:
    """The step as the port would write it. The table that comes down a pipe is called `table`."""
    ran = examined.ran

    def variable(term: Variable | Given) -> Code:
        value = term.value if isinstance(term, Given) else ran.values.get(term.name)
        is_name = term.name.replace(".", "_").strip("_").isidentifier()
        return value_like(plain_name(term.name) if is_name else "table", value).code

    if examined.plan is None or ran.site.span.source.language != "r":
        return None
    context = Context(variable=variable, selection=emit_selection, plan=plan_code)
    try:
        code = plan_code(examined.plan, context)
    except (Unreadable, NeedsEachGroup):
        return None
    return code.text


class PandasForms:
    """A watcher of steps, whose findings are added to the finished explanation."""

    def __init__(self) -> None:
        self._found: dict[int, str | None] = {}

    def __call__(self, examined: Examined) -> None:
        if examined.number not in self._found:
            is_verified = examined.step.evidence == "verified"
            self._found[examined.number] = pandas_form(examined) if is_verified else None

    def added_to(self, explanation: Explanation) -> Explanation:
        steps = (replace(s, pandas=self._found.get(n)) for n, s in enumerate(explanation.steps))
        return replace(explanation, steps=tuple(steps))
