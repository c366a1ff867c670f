"""One spelling for each value in a column of text, which loses no digit."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

NUMBER = r"[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?"
"""A code such as 007 is none."""
INFINITY = r"[-+]?[iI]nf"
MOMENT = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?"
_MOMENT_STEPS = (
    ("T", " "),
    (r"( \d\d:\d\d)($|[-+Z])", r"\1:00\2"),
    (r"(\.\d*?)0*($|[-+Z])", r"\1\2"),
    (r"\.($|[-+Z])", r"\1"),
    (r"([-+]\d\d)(\d\d)$", r"\1:\2"),
    (r"\+00:00$", "Z"),
    (r" 00:00:00$", ""),
)


def matching(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, f"^(?:{pattern})$")


def all_match(texts: pa.Array, pattern: str) -> bool:
    """Nulls aside. Most columns that fail do so in their first rows."""
    return all(
        pc.all(matching(part, pattern)).as_py() is not False for part in (texts[:100], texts)
    )


def respelt(texts: pa.Array, pattern: str, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """The texts, with those that match a pattern changed."""
    chosen = matching(texts, pattern).fill_null(False)
    if not chosen.true_count:
        return texts
    return pc.replace_with_mask(texts, chosen, change(texts.filter(chosen)))


def each(change: Callable[[str], str]) -> Callable[[pa.Array], pa.Array]:
    return lambda texts: pa.array([change(text) for text in texts.to_pylist()], texts.type)


def canonical(texts: pa.Array) -> pa.Array:
    """1.50 is 1.5, TRUE is true, and midnight is its date. A time keeps its zone."""
    texts = respelt(texts, NUMBER, _numbers)
    texts = respelt(texts, MOMENT, _moments)
    return respelt(texts, r"TRUE|True|FALSE|False|-?Inf", pc.utf8_lower)


def _numbers(texts: pa.Array) -> pa.Array:
    texts = respelt(texts, r".*[eE].*|\+.*|-?\..*", each(lambda text: f"{Decimal(text):f}"))
    texts = respelt(texts, r".*\.(?:\d*0)?", lambda t: pc.utf8_rtrim(pc.utf8_rtrim(t, "0"), "."))
    return pc.if_else(pc.equal(texts, "-0"), pa.scalar("0", texts.type), texts)


def _moments(texts: pa.Array) -> pa.Array:
    for pattern, replacement in _MOMENT_STEPS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts
