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
from contextlib import suppress
from typing import Any, Callable

from .access import WRITING, Access
from .overlay import Overlay, exists

Way = Callable[[str], str]
_scandir = os.scandir


def redirect(access: Access) -> None:
    leader = _Leader(access)
    overlay = leader.overlay
    builtins.open = io.open = leader.leading(io.open)
    ways_of: dict[str, list[Way]] = {
        "open": [],
        "stat": [overlay.existing],
        "lstat": [overlay.existing],
        "chmod": [overlay.written],
        "utime": [overlay.written],
        "truncate": [overlay.written],
        "mkdir": [overlay.made],
        "rmdir": [overlay.removed],
        "remove": [overlay.removed],
        "unlink": [overlay.removed],
        "rename": [overlay.removed, overlay.written],
        "replace": [overlay.removed, overlay.written],
    }
    for name, ways in ways_of.items():
        setattr(os, name, leader.leading(getattr(os, name), *ways))
    shutil.rmtree = leader.leading(shutil.rmtree, overlay.removed)
    vars(os).update(scandir=functools.partial(leader.scandir), listdir=leader.listdir)
    with suppress(ImportError):
        import sqlite3

        sqlite3.connect = leader.leading(sqlite3.connect, leader.database)


class _Leader:
    def __init__(self, access: Access) -> None:
        self.overlay = Overlay(access.files)
        self._access, self._files = access, access.files

    def leading(self, original: Callable[..., Any], *ways: Way) -> Any:
        """`ways` are for its first arguments. Without any, it opens a file in the mode given."""

        def led(*arguments: Any, **options: Any) -> Any:
            given = list(arguments)
            for name in ("file", "path", "src", "dst", "database"):
                if name in options:
                    given.append(options.pop(name))
            mode = given[1] if given[1:] else options.get("flags", options.get("mode", "r"))
            chosen: tuple[Way, ...] = ways or (functools.partial(self._opened, mode=mode),)
            for place, (named, way) in enumerate(zip(given, chosen)):
                full = self._access.data_path(named) if options.get("dir_fd") is None else None
                if full and (actual := way(full)) != full:
                    given[place] = actual
            return original(*given, **options)

        # Unlike a function, a partial does not bind as a method where a class holds it.
        return functools.update_wrapper(functools.partial(led), original)

    def _opened(self, full: str, mode: Any) -> str:
        if mode & WRITING if isinstance(mode, int) else set(mode) & set("wax+"):
            return self.overlay.written(full)
        gone = self.overlay.is_removed(full)
        return self.overlay.existing(full) if gone else self._access.reading(full)

    def database(self, full: str) -> str:
        return full if full.endswith(":memory:") or "/file:" in full else self.overlay.written(full)

    def scandir(self, path: Any = ".") -> Any:
        if not (full := self._access.data_path(path)):
            return _scandir(path)
        stand_in, gone = self._files.stand_in(full), self.overlay.is_removed(full)
        if not exists(stand_in):
            return _scandir(stand_in if gone else path)
        real = [] if gone or not exists(full) else list(_scandir(path))
        entries: dict[str, Any] = {
            entry.name: entry
            for entry in real
            if os.path.join(full, entry.name) not in self._files.removed
        }
        for entry in list(_scandir(stand_in)):
            entries.setdefault(entry.name, _Entry(entry, os.path.join(path, entry.name)))
        return _Listing(list(entries.values()))

    def listdir(self, path: Any = ".") -> list[str]:
        return [entry.name for entry in self.scandir("." if path is None else path)]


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
