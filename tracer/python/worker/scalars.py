"""Single values and labels, as the channel carries them."""

from __future__ import annotations

import datetime
import os
import re
from typing import Any

from .kinds import package_of

_LARGEST_INTEGER = 10**4000


def encode_scalar(value: Any) -> Any:
    """Anything that is not a plain value goes by the name of its type."""
    kind = type(value)
    if value is None or kind in (str, float, bool):
        return value
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if package_of(kind) == "numpy" and hasattr(value, "item"):
        if value.dtype.kind in "mM":
            value = value.astype(f"{value.dtype.kind}8[us]")
        if type(plainer := value.item()) is not kind:
            return encode_scalar(plainer)
    if isinstance(value, int) and int.__abs__(value) < _LARGEST_INTEGER:
        return int.__int__(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, datetime.datetime):
        return {"datetime": datetime.datetime.isoformat(value)}
    if isinstance(value, datetime.date):
        return {"date": datetime.date.isoformat(value)}
    if isinstance(value, datetime.timedelta):
        return {"seconds": value.total_seconds()}
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        flags = "".join(letter for letter in "aimsx" if value.flags & getattr(re, letter.upper()))
        return f"(?{flags}){value.pattern}" if flags else value.pattern
    if package_of(kind) == "pathlib":
        return os.fspath(value)
    return {"unseen": f"{package_of(kind)}.{kind.__name__}"}


def encode_label(label: Any) -> Any:
    if isinstance(label, tuple):
        return {"tuple": [encode_label(part) for part in label]}
    encoded = encode_scalar(label)
    return str(label) if isinstance(encoded, dict) and "unseen" in encoded else encoded
