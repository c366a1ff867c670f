"""The secrets of one run, and replacing each by its name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from unwrangle.core.event import Deferred, OwnFunction, Vector
from unwrangle.core.syntax import Program
from unwrangle.core.table import Table
from unwrangle.privacy import credentials
from unwrangle.privacy.vocabulary import own_words

_URL = re.compile(r"://\S+")
_SETTINGS_FILES = (
    "",
    ".json",
    ".yml",
    ".yaml",
    ".toml",
    ".ini",
    ".cfg",
    ".conf",
    ".env",
    ".dcf",
    ".txt",
)
_SETTING = re.compile(
    r"""(?m)(?:^|[{,]) *(?:export )?["']?([\w.-]+)["']? *[:=] *"""
    r"""(?:"(.*?)"|'(.*?)'|([^\s{\[|>]\S*) *(?:#.*)?$)"""
)
_LARGEST_FILE = 32_000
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

    def note_table(self, table: Table) -> None:
        """A small table may be a file of settings, by column or as pairs of name and value."""
        if table.rows > _MOST_ITEMS or table.form == "lazy":
            return
        texts = [column for column in table.columns if column.type in ("text", "category")]
        for column in texts:
            if credentials.holds_secrets(column.name):
                self.note(column.name, column.values.to_pylist())
        if len(texts) == 2 and len(table.columns) <= 3:
            for name, value in zip(*(column.values.to_pylist() for column in texts), strict=True):
                if name and credentials.holds_secrets(str(name)):
                    self.note(str(name), value)

    def note_file(self, path: Path) -> None:
        """A file of settings that the script read, whatever became of what it holds."""
        if path.suffix.lower() not in _SETTINGS_FILES or not path.is_file():
            return
        with suppress(OSError):
            if path.stat().st_size <= _LARGEST_FILE:
                text = path.read_text("utf-8", "replace")
                for name, *values in _SETTING.findall(text):
                    is_sure = credentials.names_a_secret(f"${name}")
                    self.note("$" * is_sure + name, "".join(values))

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
        for value in sorted(
            (v for v in self._names if _start(v).search(text)), key=len, reverse=True
        ):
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
    parts: list[str] = re.findall(r"[^\W\d]\w*", path) or ["secret"]
    return ([part for part in parts if credentials.names_a_secret(f"${part}")] or parts)[-1]


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    # As a URL, Python's bytes or R in the C locale write it.
    encoded = "".join(
        rf"(?:%(?:25)?|\\x|<){byte:02x}>?" for byte in character.encode(errors="replace")
    )
    escaped = rf"{re.escape(ascii(character)[1:-1])}|(?:\\u|<U\+){ord(character):04x}>?"
    return rf"\\?{re.escape(character)}|{encoded}|{escaped}" + r"|\+" * (character == " ")


@cache
def _start(value: str) -> re.Pattern[str]:
    """Sought first, since the pattern for a long secret is slow to compile."""
    return re.compile("".join(f"(?:{_spellings(c)})" for c in value[:_SHORTEST]), re.IGNORECASE)


@cache
def _pattern(value: str) -> re.Pattern[str]:
    """The secret in any case, escaped or URL-encoded, whole or cut short by an ellipsis."""
    rest = (rf"(?:{_spellings(character)}|(?=…|\.\.\.))" for character in value[_SHORTEST:])
    whole = _start(value).pattern + "".join(rest)
    if len(value) < _DISTINCTIVE:
        whole = rf"(?<![^\W_]){whole}(?![^\W_])"
    return re.compile(whole, re.IGNORECASE)
