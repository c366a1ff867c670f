"""The stable names of findings. The command line reads this file, so it imports little."""

from __future__ import annotations

from collections.abc import Iterable

from unwrangle.core.errors import Refusal

ANY = "any"
KINDS = {
    "join_fanout": "rows of the main table matched several rows and were multiplied",
    "join_unmatched": "rows of the main table found no partner",
    "keys_nearly_match": "keys would match after trimming, or a change of case or type",
    "missing_keys_matched": "missing keys matched each other",
    "missing_dropped": "rows went because a test or a group key was missing",
    "blank_rows": "a missing test gave rows in which every value is missing",
    "coerced_to_missing": "values could not be converted and became missing",
    "missing_became_text": 'a missing value became text such as "NA"',
    "lookup_unmatched": "a look-up or a list of cases left values unmatched",
    "first_value_recycled": "a single test spread one value over many rows",
    "pivot_aggregated": "a pivot merged rows, and the code does not say how",
    "pivot_dropped": "a pivot left out rows or columns",
    "numbers_became_text": "stacking tables turned numbers into text",
    "no_effect": "a step, or a part of its test, did nothing",
    "empty_result": "a step left no row",
    "unseeded_random": "the result depends on random numbers that have no seed",
    "depends_on_clock": "the result depends on the clock",
    "unexamined": "tables or SQL were not traced, or unwrangle failed or gave up on a step",
}


def kinds_named(names: str | Iterable[str], where: str = "") -> frozenset[str]:
    """The kinds in some names or comma-separated lists of them. `any` stands for all."""
    lists = [names] if isinstance(names, str) else names
    kinds = [name.strip() for text in lists for name in text.split(",")]
    for kind in kinds:
        if kind != ANY and kind not in KINDS:
            raise Refusal(
                f"{kind!r}{where} is not a kind of finding. "
                f"Name one of {', '.join(KINDS)}, or {ANY}."
            )
    return frozenset(KINDS if ANY in kinds else kinds)
