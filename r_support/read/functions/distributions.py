"""R's distributions, random numbers and straight lines."""

from __future__ import annotations

from unwrangle.core.syntax import Call, Name, Operator
from unwrangle.plan.expression import Apply, Expression
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.read.functions.entry import Entry, FunctionCall, apply

_SAMPLE = "sample(x, size=size, replace=replace, weights=prob)"


def _share(parameters: str, template: str) -> Entry:
    def read(call: FunctionCall) -> Expression:
        return call.build(template if call.constant("lower.tail") else f"1 - {template}")

    return Entry(f"q, {parameters}, lower.tail=TRUE", read)


def _quantile(parameters: str, template: str) -> Entry:
    def read(call: FunctionCall) -> Expression:
        return call.build(template, p=call.build("p" if call.constant("lower.tail") else "1 - p"))

    return Entry(f"p, {parameters}, lower.tail=TRUE", read)


def _line_fit(call: FunctionCall) -> Expression:
    """It has no value of its own, but a coefficient can be picked from it."""
    formula = call.passed("formula")
    match formula.node:
        case Operator(_, "~", (y, Name() | Call() as x)):
            return apply("line_fit", *(formula.mask.read(s) for s in (y, x)))
    raise Unreadable("lm() is supported for the coefficients of one variable on another")


def _coefficients(call: FunctionCall) -> Expression:
    fit = call.value("object")
    if isinstance(fit, Apply) and fit.function == "line_fit":
        return fit
    raise Unreadable("coef() is supported with lm(y ~ x) written inside it")


PACKAGES = {
    "base": {
        "pnorm": _share("mean=0, sd=1", "normal_share(q, mean=mean, sd=sd)"),
        "qnorm": _quantile("mean=0, sd=1", "normal_quantile(p, mean=mean, sd=sd)"),
        "pt": _share("df, !ncp", "t_share(q, df)"),
        "qt": _quantile("df, !ncp", "t_quantile(p, df)"),
        "pbeta": _share("shape1, shape2, !ncp", "beta_share(q, shape1, shape2)"),
        "qbeta": _quantile("shape1, shape2, !ncp", "beta_quantile(p, shape1, shape2)"),
        "plogis": Entry("q", "1 / (1 + exp(negate(q)))"),
        "qlogis": Entry("p", "log(p / (1 - p))"),
        "lm": Entry("formula", _line_fit),
        "coef": Entry("object", _coefficients),
        "runif": Entry("n, min=0, max=1", "draw('uniform', n, min, max)"),
        "rnorm": Entry("n, mean=0, sd=1", "draw('normal', n, mean, sd)"),
        "rlnorm": Entry("n, meanlog=0, sdlog=1", "draw('lognormal', n, meanlog, sdlog)"),
        "rexp": Entry("n, rate=1", "draw('exponential', n, 1 / rate)"),
        "rpois": Entry("n, lambda", "draw('poisson', n, lambda_)"),
        "rbinom": Entry("n, size, prob", "draw('binomial', n, size, prob)"),
        "rbeta": Entry("n, shape1, shape2", "draw('beta', n, shape1, shape2)"),
        "sample": Entry("x, size=NULL, replace=FALSE, prob=NULL", _SAMPLE),
        "sample.int": Entry("x, size=NULL, replace=FALSE, prob=NULL", _SAMPLE),
    }
}
