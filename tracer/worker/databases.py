"""Keeping SQLite and DuckDB files before the first statement that may change them.

A database can be large, and most scripts only read theirs, so opening one copies nothing.
"""

from __future__ import annotations

import os
import re

from .files import Files

_JOURNALS = ("-wal", "-journal", ".wal")
_QUOTED = r"'((?:[^']|'')*)'"
_LITERALS = re.compile(rf"{_QUOTED}|\"[^\"]*\"|`[^`]*`|--[^\n]*|/\*.*?\*/", re.DOTALL)
_READS = re.compile(
    r"[\s(]*((SELECT|WITH|FROM|VALUES|SHOW|DESCRIBE|SUMMARIZE|SET|LOAD|INSTALL)\b"
    r"|PRAGMA\s+(table_\w+|synchronous|foreign_keys|cache_size)\b|$)",
    re.IGNORECASE,
)
_WRITES = re.compile(r"\b(INSERT|UPDATE|DELETE|INTO|nextval)\b", re.IGNORECASE)
_ATTACHED = re.compile(rf"\bATTACH\b[\w\s]*{_QUOTED}", re.IGNORECASE)
_EXPORTED = re.compile(rf"\b(?:TO|EXPORT\s+DATABASE)\s+{_QUOTED}", re.IGNORECASE)


class Databases:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._unkept: list[str] = []

    def connect(self, full: str) -> None:
        self._files.reading(full)
        self._unkept += [full, *filter(os.path.exists, (full + end for end in _JOURNALS))]
        if self._files.is_confined:  # a stand-in has to be there before the file is opened
            while self._unkept:
                self._files.endangering(self._unkept.pop())

    def query(self, sql: str) -> None:
        statements = _LITERALS.sub(" ", sql).split(";")
        if all(_READS.match(one) and not _WRITES.search(one) for one in statements):
            return
        for quoted in _ATTACHED.findall(sql):
            self.connect(_path(quoted))
        for quoted in _EXPORTED.findall(sql):
            self._files.endangering(_path(quoted))
        if self._unkept:
            self._keep()

    def _keep(self) -> None:
        # Closing a file drops all of a process's locks on it, the database's too.
        if (child := os.fork()) == 0:
            try:
                for full in self._unkept:
                    self._files.endangering(full)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        for full in self._unkept:  # this finds the copy there, or else fails as the child did
            self._files.endangering(full)
        self._unkept.clear()


def _path(quoted: str) -> str:
    return os.path.abspath(os.path.expanduser(quoted.replace("''", "'")))
