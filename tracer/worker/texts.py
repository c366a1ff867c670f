"""The strings that a script's variables and environment hold, among which secrets are sought.

A secret that no step uses may still be in an error's message, or in a table.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

DEEPEST, MOST_ITEMS = 4, 200
_LONGEST = 10_000
_MOST_TEXTS = 5000


def texts_message(
    environment: Iterable[tuple[str, str]], variables: Iterable[tuple[str, str | None]]
) -> dict[str, Any]:
    texts = [(f"${name}", value) for name, value in environment]
    texts += [(name, text) for name, text in islice(variables, _MOST_TEXTS) if text]
    return {"kind": "texts", "texts": [text for text in texts if len(text[1]) <= _LONGEST]}
