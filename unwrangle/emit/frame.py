"""A table as the emitter knows it."""

from __future__ import annotations

from typing import NamedTuple

from unwrangle.emit.context import Code
from unwrangle.plan.types import Schema


class Frame(NamedTuple):
    code: Code
    schema: Schema
