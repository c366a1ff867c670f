"""Leading all that Python code writes or removes to a folder that stands in for the real ones.

An audit hook cannot change a path, so the functions themselves are replaced. This guards files
against a script's ordinary work. It does not confine the script, or the programs that it starts.
"""

from __future__ import annotations

import builtins
import functools
import io
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .access import WRITING, Access

_scandir = os.scandir


def redirect(access: Access) -> None:
    overlay = _Overlay(access)
    builtins.open = io.open = overlay.leading(io.open, overlay.opened)
    for name, ways in {
        "open": [overlay.opened],
        "stat": [overlay.existing],
        "lstat": [overlay.existing],
        "chmod": [overlay.written],
        "utime": [overlay.written],
        "mkdir": [overlay.made],
        "rmdir": [overlay.removed],
        "remove": [overlay.removed],
        "unlink": [overlay.removed],
        "rename": [overlay.removed, overlay.written],
        "replace": [overlay.removed, overlay.written],
    }.items():
        setattr(os, name, overlay.leading(getattr(os, name), *ways))
    shutil.rmtree = overlay.leading(shutil.rmtree, overlay.removed)
    vars(os).update(scandir=functools.partial(overlay.scandir), listdir=overlay.listdir)
    with suppress(ImportError):
        import sqlite3

        sqlite3.connect = overlay.leading(sqlite3.connect, overlay.database)


class _Overlay:
    """Each way takes an absolute path and the call's other arguments, and gives the path to use."""

    def __init__(self, access: Access) -> None:
        self._access, self._files = access, access.files
        self._removed: set[str] = set()

    def leading(self, original: Callable[..., Any], *ways: Callable[..., str]) -> Any:
        def led(*arguments: Any, **options: Any) -> Any:
            for name in ("file", "path", "src", "dst", "database"):
                if name in options:
                    arguments = (*arguments, options.pop(name))
            paths, rest = list(arguments[: len(ways)]), arguments[len(ways) :]
            for place, named in enumerate(paths if options.get("dir_fd") is None else ()):
                full = self._access.data_path(named)
                if full and (actual := ways[place](full, *rest, **options)) != full:
                    paths[place] = actual
            return original(*paths, *rest, **options)

        # Unlike a function, a partial does not bind as a method where a class holds it.
        return functools.update_wrapper(functools.partial(led), original)

    def existing(self, full: str, *_: Any, **__: Any) -> str:
        stand_in = self._files.stand_in(full)
        return stand_in if _exists(stand_in) or self._is_removed(full) else full

    def opened(self, full: str, mode: Any = "r", *_: Any, **options: Any) -> str:
        mode = options.get("flags", mode)
        if mode & WRITING if isinstance(mode, int) else set(mode) & set("wax+"):
            return self.written(full)
        return self.existing(full) if self._is_removed(full) else self._access.reading(full)

    def written(self, full: str, *_: Any, **__: Any) -> str:
        if not os.path.isdir(os.path.dirname(full)):
            return self.existing(full)  # where it fails as it should
        if os.path.isdir(full):
            return self._folder(full)
        return self._files.writing(full)

    def database(self, full: str, *_: Any, **__: Any) -> str:
        return full if full.endswith(":memory:") or "/file:" in full else self.written(full)

    def made(self, full: str, *_: Any, **__: Any) -> str:
        if os.path.exists(full) or not os.path.isdir(os.path.dirname(full)):
            return self.existing(full)
        self._folder(os.path.dirname(full))
        return self._files.stand_in(full)

    def removed(self, full: str, *_: Any, **__: Any) -> str:
        if not os.path.exists(full):
            return self.existing(full)
        actual = self.written(full)
        self._removed.add(full)
        return actual

    def scandir(self, path: Any = ".") -> Any:
        full = self._access.data_path(path)
        if not full or not _exists(self._files.stand_in(full)):
            return _scandir(self.existing(full) if full and self._is_removed(full) else path)
        real = [] if self._is_removed(full) or not _exists(full) else list(_scandir(path))
        entries: dict[str, Any] = {
            entry.name: entry
            for entry in real
            if os.path.join(full, entry.name) not in self._removed
        }
        for entry in list(_scandir(self._files.stand_in(full))):
            entries.setdefault(entry.name, _Entry(entry, os.path.join(path, entry.name)))
        return _Listing(list(entries.values()))

    def listdir(self, path: Any = ".") -> list[str]:
        return [entry.name for entry in self.scandir("." if path is None else path)]

    def _folder(self, full: str) -> str:
        os.makedirs(self._files.stand_in(full), exist_ok=True)
        return self._files.stand_in(full)

    def _is_removed(self, full: str) -> bool:
        return any(full == gone or full.startswith(gone + os.sep) for gone in self._removed)


def _exists(path: str) -> bool:
    return os.access(path, os.F_OK)


class _Entry:
    """A file in the sandbox, under the path that the script knows."""

    def __init__(self, entry: os.DirEntry[str], path: str) -> None:
        self._entry, self.path = entry, path

    def __getattr__(self, name: str) -> Any:
        return getattr(self._entry, name)

    def __fspath__(self) -> str:
        return self.path


class _Listing:
    """What `os.scandir` gives."""

    def __init__(self, entries: list[Any]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> _Listing:
        return self

    __enter__ = __iter__

    def __next__(self) -> Any:
        return next(self._entries)

    def close(self, *_: object) -> None:
        pass

    __exit__ = close
