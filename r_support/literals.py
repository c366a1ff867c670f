"""What R's numbers, strings and quoted names stand for."""

from __future__ import annotations

import re

_ESCAPE = re.compile(
    r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|[uU]\{([0-9a-fA-F]+)\}"
    r"|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|(.))",
    re.DOTALL,
)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_LARGEST_INTEGER = 2**31 - 1


def number(text: str) -> int | float:
    digits = text.removesuffix("L")
    value = float.fromhex(digits) if digits[:2] in ("0x", "0X") else float(digits)
    whole = text.endswith("L") and value.is_integer() and value <= _LARGEST_INTEGER
    return int(value) if whole else value


def unquote(text: str) -> str:
    """The content of a string or a name, however it is quoted."""
    if text[-1] not in "\"'`":
        return text
    text = text.replace("\r\n", "\n")
    if text[0] in "rR":
        dashes = len(text) - 2 - len(text[2:].lstrip("-"))
        return text[3 + dashes : -2 - dashes]
    if "\\" not in text:
        return text[1:-1]
    content = _ESCAPE.sub(_unescape, text[1:-1])
    if "\\u" in text or "\\U" in text:
        return content.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return content.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _unescape(match: re.Match[str]) -> str:
    octal, hexadecimal, *points, other = match.groups()
    if other:
        return _CONTROLS.get(other, str(other))
    if octal or hexadecimal:
        byte = int(octal, 8) if octal else int(hexadecimal, 16)
        return bytes([byte & 0xFF]).decode("ascii", "surrogateescape")
    return chr(int(next(filter(None, points)), 16))


def backticked(name: str) -> str:
    return "`" + re.sub(r"[`\\]", r"\\\g<0>", name).replace("\r", "\\r") + "`"
