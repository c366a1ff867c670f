"""The secrets of one run, and replacing each by its name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache

from unwrangle.core.event import Deferred, OwnFunction, Vector
from unwrangle.core.syntax import Program
from unwrangle.privacy import credentials
from unwrangle.privacy.vocabulary import own_words

_URL = re.compile(r"://\S+")
_LONGEST = 10_000
_MOST_ITEMS = 200
_SHORTEST = 4
"""A shorter secret would be found in any text, so it counts only in quotes or in a URL."""
_DISTINCTIVE = 8
"""From this length on, a secret counts inside a longer word too."""


class Secrets:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        """Each secret's name, by its value."""
        self._variables = credentials.SecretVariables()
        self._identifiers: set[str] = set()
        self._seen: set[tuple[str, str]] = set()

    def read(self, program: Program) -> None:
        self._identifiers.update(re.findall(r"\w+", program.source.text))
        self._variables.read(program)
        for name, text in credentials.texts_in(program):
            self.note(name, text, is_written=True)

    def note(self, name: str, value: object, *, is_written: bool = False) -> None:
        """Look for secrets in a variable, or with `$NAME` in an environment variable."""
        for path, text in _texts(name, value):
            if len(text) > _LONGEST or (path, text) in self._seen:
                continue
            self._seen.add((path, text))
            label, is_setting = _label(path), path[:1] == "$"
            within = list(credentials.secrets_within(text, is_code=is_written))
            is_named = is_setting and label in self._identifiers
            if credentials.is_secret(path, text, is_named=is_named) or (is_setting and within):
                if not (is_written and within):
                    self._add(label, text)
            elif path in self._variables and not is_written:
                # Where the secret is plain to see in it, only that part is replaced.
                is_disguised = self.hide(text) == text
                if is_disguised and credentials.could_be_secret(text):
                    self._add(label, text)
            for kind, part in within:
                self._add(label if is_setting else kind, part)

    def _add(self, name: str, value: str) -> None:
        for line in filter(None, map(str.strip, value.splitlines())):
            # The name in the environment says most, and may be heard of last.
            if line not in self._names or (name.isupper() and not self._names[line].isupper()):
                self._names[line] = name

    def name_of(self, value: object) -> str | None:
        name = self._names.get(_as_text(value) or "")
        return name and f"<{name}>"

    def hide(self, text: str) -> str:
        for url in _URL.findall(text):
            for kind, part in credentials.secrets_within(url, is_code=True):
                self._add(kind, part)
        lower = text.lower()
        for value in sorted((v for v in self._names if _start(v) in lower), key=len, reverse=True):
            name, pattern = self._names[value], _pattern(value)
            if not pattern.search(text):
                continue
            is_used = name in self._identifiers
            if len(value) < _SHORTEST or self._is_everyday(value):
                word = re.escape(value)
                places = rf"(?<=:){word}(?=@)|(?<={re.escape(name)}=){word}\b"
                places += rf"""|(?<=["']){word}(?=["'])""" * is_used
                text = re.sub(places, f"<{name}>", text)
            elif is_used or not value.isdigit() or len(value) >= _DISTINCTIVE:
                text = pattern.sub(f"<{name}>", text)
        return text

    def _is_everyday(self, value: str) -> bool:
        """To replace `test` everywhere would garble the text, and give the secret away."""
        is_in_code = len(value) <= _DISTINCTIVE and value in self._identifiers
        return value.isalpha() and (is_in_code or value.lower() in own_words())


def _texts(name: str, value: object) -> Iterator[tuple[str, str]]:
    """The strings in a captured value, each with the path that leads to it."""
    match value:
        case Mapping() if len(value) <= _MOST_ITEMS:
            for key, item in value.items():
                yield from _texts(f"{name}.{key}", item)
        case list() | tuple() if len(value) <= _MOST_ITEMS:
            for item in value:
                yield from _texts(name, item)
        case Vector(column, names) if column.type == "text" and len(column.values) <= _MOST_ITEMS:
            items = column.values.to_pylist()
            yield from _texts(name, dict(zip(names, items, strict=True)) if names else items)
        case OwnFunction() | Deferred():
            for key, item in value.values.items():
                yield from _texts(key, item)
        case _ if text := _as_text(value):
            yield name, text


def _as_text(value: object) -> str | None:
    if isinstance(value, str):
        return value.strip()
    # A PIN may be held as a number. A smaller one is a count or a limit.
    is_pin = isinstance(value, int | float) and 1000 <= value < 1e18 and value == int(value)
    return f"{value:.0f}" if is_pin else None


def _label(path: str) -> str:
    return str((re.findall(r"[^\W\d]\w*", path) or ["secret"])[-1])


@cache
def _start(value: str) -> str:
    """What every spelling of the secret begins with."""
    return re.split(r"[^a-z0-9]", value[:_SHORTEST].lower())[0]


@cache
def _pattern(value: str) -> re.Pattern[str]:
    """The secret in any case, escaped or URL-encoded, whole or cut short by an ellipsis."""

    def spellings(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        encoded = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
        escaped = re.escape(ascii(character)[1:-1])
        return rf"\\?{re.escape(character)}|{encoded}|{escaped}" + r"|\+" * (character == " ")

    head = "".join(f"(?:{spellings(character)})" for character in value[:_SHORTEST])
    tail = "".join(rf"(?>{spellings(character)}|(?=…|\.\.\.))" for character in value[_SHORTEST:])
    if len(value) < _DISTINCTIVE:
        return re.compile(rf"(?<![^\W_]){head}{tail}(?![^\W_])", re.IGNORECASE)
    return re.compile(head + tail, re.IGNORECASE)
