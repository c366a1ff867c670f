"""Whether a step drew random numbers, and whether another run would draw the same."""

from __future__ import annotations

import sys
from typing import Any

from .operands import nested
from .taps import Pass

_LARGEST_TYPED_SEED = 2**64


def random_state() -> tuple[Any, Any]:
    """Enough of the state of Python's and numpy's shared generators to see that they moved."""
    get_state = getattr(sys.modules.get("random"), "getstate", None)
    python = get_state and get_state()[1][-3:]
    get_state = getattr(sys.modules.get("numpy.random"), "get_state", None)
    numpy = get_state and get_state(legacy=False)["state"]
    return python, numpy and "pos" in numpy and (numpy["pos"], int(numpy["key"][0]))


def drew_random(step: Pass, generators: list[Any], seeded: bool) -> str:
    if step.random_before:
        states = zip(step.random_before, random_state())
        if any(before and before != after for before, after in states):
            return "seeded" if seeded else "unseeded"
    if generators:
        return "seeded" if all(map(_is_seeded, generators)) else "unseeded"
    parts = [step, *(part for part in nested(step) if not part.is_step)]
    return "seeded" if any(part.tap.seeded for part in parts) else "no"


def _is_seeded(generator: Any) -> bool:
    sequence = getattr(getattr(generator, "_bit_generator", None), "_seed_seq", None)
    entropy = getattr(sequence, "entropy", 0)
    return not isinstance(entropy, int) or entropy < _LARGEST_TYPED_SEED
