"""Searches of the tables and the arguments for the parameters that no reader gave.

Most scripts need none of them, so each loads when it is first used.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unwrangle.inference.slots import (
        aggregates,
        columns,
        extensions,
        joins,
        order,
        rows,
        shapes,
    )

__all__ = ["aggregates", "columns", "extensions", "joins", "order", "rows", "shapes"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
