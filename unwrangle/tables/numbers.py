"""When two numbers that different programs worked out are the same number."""

from __future__ import annotations

import math
from decimal import Decimal

from unwrangle.core.errors import Refusal

TOLERANCE = 1e-9
"""Numbers agree to this share of their size, since sums taken in another order round otherwise."""
NEAR_ZERO = 1e-12
"""Beside a column's largest number, what is left of a difference that should have cancelled."""
SHORT_DIGITS = 12
"""Rounding errors fill all the digits of a double, so numbers as short as this have none."""
LAST_DIGITS = 1e-14
"""What writing a double with 15 digits, as R does, may change."""


def check_tolerance(tolerance: float | None) -> None:
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise Refusal(f"The tolerance is {tolerance}. Give a number from 0 up, such as 1e-6.")


def is_within(first: Decimal, second: Decimal, tolerance: float) -> bool:
    """A user's tolerance is a share of the larger number, and absolute for numbers below 1."""
    return abs(first - second) <= Decimal(str(tolerance)) * max(abs(first), abs(second), Decimal(1))


def is_same_number(first: Decimal, second: Decimal, tolerance: float | None = None) -> bool:
    """Without a tolerance, only rounding errors are let pass."""
    if tolerance is not None:
        return is_within(first, second, tolerance)
    if math.isclose(first, second, rel_tol=LAST_DIGITS) and not _are_whole(first, second):
        return True
    if _are_whole(first, second) or (_is_short(first) and _is_short(second)):
        return first == second
    return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=NEAR_ZERO)


def _are_whole(*numbers: Decimal) -> bool:
    """Written out in full, as an id is and 1.23457e+20 is not."""
    return all(n == n.to_integral_value() and int(n.as_tuple().exponent) <= 0 for n in numbers)


def _is_short(number: Decimal) -> bool:
    return math.isclose(number, float(f"{number:.{SHORT_DIGITS}g}"), rel_tol=LAST_DIGITS / 10)
