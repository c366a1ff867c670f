"""Seeing which files Python code opens, and leading it to the sandbox if there is one."""

from __future__ import annotations

import builtins
import functools
import io
import os
import sys
from collections.abc import Callable, Container
from typing import Any

from .files import Files

_WRITING = os.O_WRONLY | os.O_RDWR
_CODE = (".py", ".pyc", ".pyi", ".so", ".pth", ".ipynb")
_INSTALLED = ("lib", "lib64", "share", "fonts", "etc", "ssl")
_EVENTS = frozenset(["open", "os.rename", "os.remove", "os.truncate", "sqlite3.connect"])


_watchers: list[Callable[[str, tuple[Any, ...]], None]] = []


def watch_files(files: Files, own_files: Container[str]) -> Callable[[], None]:
    """Start watching, and give the function that stops it."""
    is_data = _data_test()

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        path = _path(arguments[1 if event == "os.rename" else 0])
        if not path or not is_data(path):
            return
        if event == "open" and not arguments[2] & _WRITING:
            if not path.endswith(_CODE) and path not in own_files:
                files.reading(path)
        elif event == "sqlite3.connect":
            files.reading(path)
        elif event != "os.remove" or arguments[1] in (-1, None):  # else relative to a descriptor
            files.writing(path)

    if files.sandbox:
        _redirect(files, is_data)
        return _watchers.clear
    _install_hook()
    _watchers.append(watch)
    return _watchers.clear


@functools.lru_cache(maxsize=1)
def _install_hook() -> None:
    """Only once, since an audit hook cannot be taken away."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            for watch in _watchers:
                watch(event, arguments)

    sys.addaudithook(audit)


def _path(named: Any) -> str | None:
    return os.fsdecode(named) if isinstance(named, (str, bytes, os.PathLike)) else None


def _data_test() -> Callable[[str], bool]:
    """Libraries read and write files of their own: code, fonts, time zones, settings, caches."""
    home, start = os.path.expanduser("~"), os.getcwd() + os.sep
    folders = ["/etc", "/usr/share", "/usr/lib", "/System", "/Library", f"{home}/Library/Caches"]
    folders += [f"{home}/.{name}" for name in ("cache", "config", "matplotlib", "ipython")]
    folders += filter(None, map(os.getenv, ("XDG_CACHE_HOME", "MPLCONFIGDIR")))
    folders += [f"{root}/{name}" for root in (sys.prefix, sys.base_prefix) for name in _INSTALLED]
    elsewhere = tuple(f"{folder}/" for folder in folders if not start.startswith(f"{folder}/"))

    def is_data(path: str) -> bool:
        full = os.path.abspath(path)
        return not (full.startswith(elsewhere) or "__pycache__" in full or "site-packages" in full)

    return is_data


def _redirect(files: Files, is_data: Callable[[str], bool]) -> None:
    """An audit hook cannot change a path, so here the functions themselves are replaced."""

    def reading(named: Any) -> Any:
        path = _path(named)
        return files.reading(path) if path and is_data(path) and not path.endswith(_CODE) else named

    def writing(named: Any) -> Any:
        path = _path(named)
        return files.writing(path) if path and is_data(path) else named

    def opening(named: Any, mode: Any = "r", *_: Any, **options: Any) -> Any:
        mode = options.get("flags", mode)
        writes = mode & _WRITING if isinstance(mode, int) else set(mode) & set("wax+")
        return writing(named) if writes else reading(named)

    def existing(named: Any, *_: Any, **__: Any) -> Any:
        path = _path(named)
        stand_in = path and files.stand_in(os.path.abspath(path))
        return stand_in if stand_in and os.access(stand_in, os.F_OK) else named

    def making(named: Any, *_: Any, **__: Any) -> Any:
        path = _path(named)
        if not path or not is_data(path) or not files.is_data(os.path.abspath(path)):
            return named
        stand_in = files.stand_in(os.path.abspath(path))
        os.makedirs(os.path.dirname(stand_in), exist_ok=True)
        return named if os.access(path, os.F_OK) else stand_in

    def leading(original: Callable[..., Any], *ways: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def led(*arguments: Any, **options: Any) -> Any:
            if "file" in options:
                arguments = (options.pop("file"), *arguments)
            rest = arguments[len(ways) :]
            relative = options.get("dir_fd") is not None
            paths = [a if relative else way(a, *rest, **options) for way, a in zip(ways, arguments)]
            return original(*paths, *rest, **options)

        return functools.partial(led)  # unlike a function, it does not bind as a method

    def changing(named: Any, *_: Any, **__: Any) -> Any:
        return writing(named)

    builtins.open = io.open = leading(io.open, opening)
    os.open = leading(os.open, opening)
    os.stat = leading(os.stat, existing)
    os.mkdir = leading(os.mkdir, making)
    os.remove = os.unlink = leading(os.unlink, changing)
    os.rename = leading(os.rename, changing, changing)
    os.replace = leading(os.replace, changing, changing)
