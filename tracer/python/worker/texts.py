"""The strings that a Python script's variables hold, among which secrets are sought."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...worker.texts import DEEPEST, MOST_ITEMS, texts_message
from .kinds import OTHER, kind_of


def texts_in(namespace: dict[str, Any]) -> dict[str, Any]:
    own = [(str(name), value) for name, value in list(namespace.items()) if str(name)[:1] != "_"]
    # Plain variables first, so that one large object cannot crowd them out.
    own.sort(key=lambda variable: type(variable[1]) is not str)
    found = (text for name, value in own for text in _texts(name, value, DEEPEST))
    return texts_message(os.environ.items(), found)


def _texts(path: str, value: Any, depth: int) -> Iterator[tuple[str, str | None]]:
    """Every value that is looked at is given, so that the search is bounded."""
    yield path, value if type(value) is str else None
    if kind_of(value) == OTHER:  # settings may be attributes, as in configparser or a dataclass
        with suppress(Exception):
            value = object.__getattribute__(value, "__dict__")
    if depth and issubclass(type(value), dict) and dict.__len__(value) <= MOST_ITEMS:
        for key, item in list(dict.items(value)):
            if type(key) is str:
                yield from _texts(f"{path}.{key}", item, depth - 1)
