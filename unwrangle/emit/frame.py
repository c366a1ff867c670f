"""A table as the emitter knows it."""

from __future__ import annotations

from typing import NamedTuple

from unwrangle.plan.types import Schema


class Frame(NamedTuple):
    code: str
    """An expression to which a method can be appended."""
    schema: Schema
