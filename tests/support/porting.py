"""Running a symbolic plan as the port writes it: with variables, and for no run in particular."""

from dataclasses import replace

from unwrangle.core.event import Deferred
from unwrangle.emit.frames import to_table
from unwrangle.emit.givens import Givens
from unwrangle.emit.verbs import emit_plan
from unwrangle.plan.expression import Given
from unwrangle.plan.operation import ROW_NAMES
from unwrangle.plan.types import VARIES
from unwrangle.tables.equality import layout_difference, value_difference


def _held(value):
    return value.arguments[0][1].span.text if isinstance(value, Deferred) else value


def difference_when_ported(plan, seen, ran):
    """How the code that is written after the pass `seen` differs from R in the pass `ran`."""
    givens = Givens()

    def variable(term):
        if isinstance(term, Given):
            return givens.variable(term)
        before, now = (_held(each.values[term.name]) for each in (seen, ran))
        name = f"variable_{list(seen.values).index(term.name)}"
        givens.namespace[name] = givens.evaluate(givens.variable(Given(name, now)))
        return replace(givens.variable(Given(name, before)), source=name, value=VARIES, seen=before)

    code = emit_plan(plan, replace(givens.context(), variable=variable)).code
    try:
        result = givens.evaluate(code)
    except Exception as error:
        error.add_note(code.text)
        raise
    frames = list(result.values()) if isinstance(result, dict) else [result]
    for frame, expected in zip(frames, ran.outputs, strict=True):
        assert list(frame.index) == list(range(len(frame))), code.text
        actual = to_table(frame)
        names = [
            [name for name in table.names if name != ROW_NAMES] for table in (expected, actual)
        ]
        difference = layout_difference(names[0], expected.rows, names[1], actual.rows)
        if difference := difference or value_difference((expected[n], actual[n]) for n in names[0]):
            return f"{ran.site.span.text}: {difference} in {code}"
    return None
