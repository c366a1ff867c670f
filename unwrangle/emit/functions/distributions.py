"""Probabilities, quantiles and random draws."""

from __future__ import annotations

from unwrangle.emit.context import Code
from unwrangle.emit.functions.entry import Call, Function, applied, by_helper
from unwrangle.plan.expression import Expression


def _helper(name: str, signature: str, phrase: str) -> Function:
    return by_helper(name, signature, "number", phrase, "arithmetic", scalar=True)


def _draw(call: Call, distribution: Expression, n: Expression, *parameters: Expression) -> Code:
    """One draw for each row is the same whether or not the rows are grouped."""
    context = call.context
    if n == applied("count_rows") or (context.rowwise and getattr(n, "value", None) == 1):
        codes = [call.emit(part, context) for part in (distribution, *parameters)]
        rest = "".join(f", {code}" for code in codes[1:])
        text = f"recycle(draw({codes[0]}, len({context.frame}){rest}), {context.frame})"
        return Code(text, "number", "column", frame=context.frame)
    return call.emit(applied("draw_some", distribution, n, *parameters), context)


# fmt: off
FUNCTIONS = {
    "normal_share": _helper("normal_share", "x, mean=0, sd=1", "the normal probability below {x}"),
    "normal_quantile": _helper("normal_quantile", "x, mean=0, sd=1", "the normal quantile at {x}"),
    "beta_share": _helper("beta_share", "x, a, b", "the beta({a}, {b}) probability below {x}"),
    "beta_quantile": _helper("beta_quantile", "x, a, b", "the beta({a}, {b}) quantile at {x}"),
    "t_share": _helper("t_share", "x, freedom", "the t probability below {x}"),
    "t_quantile": _helper("t_quantile", "x, freedom", "the t quantile at {x}"),
    "draw": Function(
        "distribution, n, *parameters", _draw, "number", "random numbers", "random", "special"),
    "draw_some": by_helper(
        "draw", "distribution, n, *parameters", "number", "random numbers", "random",
        kind="vector"),
    "sample": by_helper(
        "sample", "x, size=None, replace=False, weights=None", "same",
        "a random choice among {x}", "random", kind="vector"),
}
# fmt: on
