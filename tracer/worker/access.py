"""Seeing which data files Python code opens, replaces or removes."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Container
from typing import Any

from .files import Files

WRITING = os.O_WRONLY | os.O_RDWR
_CODE = (".py", ".pyc", ".pyi", ".so", ".pth")
_INSTALLED = ("lib", "lib64", "share", "fonts", "etc", "ssl")
_EVENTS = frozenset({
    "open", "os.rename", "os.remove", "os.truncate", "shutil.rmtree", "sqlite3.connect",
    "tempfile.mkstemp", "tempfile.mkdtemp",
})  # fmt: skip
NATIVE_WRITERS = frozenset({
    "to_hdf", "to_file", "to_netcdf", "write_table", "write_feather", "write_csv", "write_parquet",
    "write_ipc", "write_json", "write_ndjson",
})  # fmt: skip
"""Functions that open their file in compiled code, where Python does not see it."""

_watching: list[Access] = []


class Access:
    def __init__(self, files: Files, own_files: Container[str]) -> None:
        self.files = files
        self._own_files = own_files
        self._databases: dict[str, None] = {}
        self._writes_databases = False
        self._temporary: set[str] = set()
        # Libraries read and write files of their own: code, fonts, time zones, settings, caches.
        home, start = os.path.expanduser("~"), os.getcwd() + os.sep
        folders = ["/etc", "/usr/share", "/usr/lib", "/System", "/Library"]
        folders += [f"{home}/{name}" for name in (".cache", ".config", ".matplotlib", ".ipython")]
        folders += [f"{home}/Library/Caches"]
        folders += filter(None, map(os.getenv, ("XDG_CACHE_HOME", "MPLCONFIGDIR")))
        folders += [f"{top}/{name}" for top in (sys.prefix, sys.base_prefix) for name in _INSTALLED]
        self._elsewhere = tuple(f"{f}/" for f in folders if not start.startswith(f"{f}/"))
        _install_hook()
        _watching.append(self)

    def stop(self) -> None:
        _watching.remove(self)

    def data_path(self, named: Any) -> str | None:
        """The absolute path, if this names something that may hold the user's data."""
        if not isinstance(named, (str, bytes, os.PathLike)):
            return None
        full = os.path.abspath(os.fsdecode(named))
        if full.startswith(self._elsewhere) or "__pycache__" in full or "site-packages" in full:
            return None
        inside = full if self._temporary else os.sep
        while inside != (outside := os.path.dirname(inside)):
            if inside in self._temporary:
                return None
            inside = outside
        return full if self.files.is_data(full) else None

    def reading(self, full: str) -> str:
        is_code = full.endswith(_CODE) or full in self._own_files
        return full if is_code else self.files.reading(full)

    def written_natively(self, argument: Any) -> Any:
        """An argument of one of the `NATIVE_WRITERS`, as it is to be passed."""
        full = self.data_path(argument) if self in _watching else None
        if not full or not os.path.isdir(os.path.dirname(full)):
            return argument
        if not (os.path.splitext(full)[1] or os.path.isfile(full)):  # it may be a key, not a path
            return argument
        actual = self.files.writing(full)
        return argument if actual == full else actual

    def writing_databases(self) -> None:
        """SQLite writes without Python's knowledge, so this comes before a step that will."""
        self._writes_databases = True  # the step may be the one to connect
        for database in self._databases:
            self.files.writing(database)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not (full := self.data_path(arguments[1 if event == "os.rename" else 0])):
            return
        if event.startswith("tempfile"):
            self._temporary.add(full)
        elif self.files.sandbox:
            return
        elif event == "open" and not arguments[2] & WRITING:
            self.reading(full)
        elif event == "sqlite3.connect":
            self._databases[self.files.reading(full)] = None
            if self._writes_databases:
                self.files.writing(full)
        elif event == "shutil.rmtree":
            for folder, _, names in os.walk(full):
                for name in names:
                    self.files.writing(os.path.join(folder, name))
        elif event != "os.remove" or arguments[1] in (-1, None):  # else within another folder
            self.files.writing(full)


@functools.lru_cache(maxsize=1)
def _install_hook() -> None:
    """Only once, since an audit hook cannot be taken away."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            for access in _watching:
                access.hear(event, arguments)

    sys.addaudithook(audit)
