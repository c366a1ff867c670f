"""Probabilities and quantiles."""

from __future__ import annotations

import math
from statistics import NormalDist

from unwrangle.emit.runtime.values import elementwise


@elementwise("Float64")
def normal_share(x: float, mean: float = 0, sd: float = 1) -> float:
    return math.erfc((mean - x) / sd / math.sqrt(2)) / 2


@elementwise("Float64")
def normal_quantile(share: float, mean: float = 0, sd: float = 1) -> float | None:
    if 0 < share < 1:
        return NormalDist(mean, sd).inv_cdf(share)
    return {0.0: -math.inf, 1.0: math.inf}.get(share)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """By its continued fraction, which converges quickly below the mean."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(1 - x, b, a)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, 100_000):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        lower, upper = 1 / (1 + term * lower or 1e-300), 1 + term / upper or 1e-300
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a / fraction


def _inverse_beta(share: float, a: float, b: float) -> float:
    low, high = 0.0, 1.0
    while high - low > 1e-15 * high and high > 1e-300:
        middle = (low + high) / 2
        low, high = (middle, high) if _incomplete_beta(middle, a, b) < share else (low, middle)
    return high if share > 0 else 0.0


@elementwise("Float64")
def beta_share(x: float, a: float, b: float) -> float | None:
    return _incomplete_beta(x, a, b) if min(a, b) > 0 else None


@elementwise("Float64")
def beta_quantile(share: float, a: float, b: float) -> float | None:
    if min(a, b) < 0 or not 0 <= share <= 1:
        return None
    return _inverse_beta(share, a, b) if a and b else float(b == 0)


@elementwise("Float64")
def t_share(x: float, freedom: float) -> float | None:
    if freedom <= 0:
        return None
    tail = _incomplete_beta(freedom / (freedom + x * x), freedom / 2, 0.5) / 2
    return 1 - tail if x > 0 else tail


@elementwise("Float64")
def t_quantile(share: float, freedom: float) -> float | None:
    if freedom <= 0 or not 0 <= share <= 1:
        return None
    inner = _inverse_beta(abs(2 * share - 1), 0.5, freedom / 2)
    size = math.sqrt(freedom * inner / (1 - inner)) if inner < 1 else math.inf
    return math.copysign(size, share - 0.5)
