"""What the hooks in R's functions report: files that are used, and files that are sourced."""

from __future__ import annotations

import glob
import os
import sys
from typing import Any

from unwrangle.r_support.worker import api
from unwrangle.r_support.worker.api import Sexp, rlib
from unwrangle.r_support.worker.recorder import Recorder
from unwrangle.tracer.worker.files import Files
from unwrangle.tracer.worker.link import Link
from unwrangle.tracer.worker.overlay import Overlay, exists

Message = dict[str, Any]

_NOT_FILES = ("", "stdin", "clipboard")
_READS = ("read", "r", "rt", "rb")
_SYSTEM = (
    os.path.dirname(__file__),
    "/etc/",
    "/usr/share/",
    "/usr/lib/",
    "/var/db/",
    os.path.join(sys.prefix, "share", ""),
)
_LONGEST_PATH = 4096


class Hooks:
    def __init__(self, link: Link, files: Files, recorder: Recorder, sandboxes: bool) -> None:
        """`sandboxes` says whether `files` has a sandbox, or may be given one later."""
        self._link, self.files, self._recorder = link, files, recorder
        self._refusal = ""
        self._sourcing: dict[Sexp, str] = {}
        self._sourced: set[str] = set()
        self._programs: dict[tuple[str, int], Message | None] = {}
        self._watched: set[str] = set()
        self._libraries: tuple[str, ...] = ()
        self._temporary = api.strings(api.call("tempdir").value)[0] + os.sep
        api.expose("using", self._using)
        api.expose("refusal", lambda *_: api.to_r(self._refusal))
        api.expose("sandboxed", lambda *_: api.to_r(bool(self.files.sandbox)))
        api.expose("led", self._led)
        api.expose("loaded", self._loaded)
        api.expose("sourcing", self._source_begins)
        api.expose("sourced", self._statement)
        self._find_libraries()
        api.call("watch_base", sandboxes)

    def _find_libraries(self) -> None:
        folders = api.strings(api.call("library_folders").value, "surrogateescape")
        self._libraries = (*_SYSTEM, *(folder + os.sep for folder in folders))

    def _loaded(self, arguments: Sexp, _: Sexp) -> Sexp:
        """R looks for the user's hooks whenever it has loaded a package."""
        match "".join(api.strings(api.car(arguments))[:1]).split("::"):
            case ["UserHook", package, "onLoad"] if self._is_new(package):
                self._watched.add(package)
                self._find_libraries()
                try:
                    api.call("watch_package", package)
                except api.RError as fault:
                    self._note(f"Files that the package {package} uses may be missed ({fault}).")
        return rlib.R_NilValue

    def _is_new(self, package: str) -> bool:
        if package in self._watched:
            return False
        return api.is_true(api.call("has_loaded", package))

    def _using(self, arguments: Sexp, environment: Sexp) -> Sexp:
        """Note the files in a function's argument. Gives NULL unless the function must stop."""
        argument, value, mode = api.unpack(arguments)
        use = "".join(api.strings(mode)[:1])
        try:
            if api.inherits(value, b"connection"):
                for path in api.strings(api.call("unopened_path", value).value, "surrogateescape"):
                    self._use(path, use or "read")
            paths = api.strings(value, "surrogateescape")
            actual = [self._use(path, use) for path in paths]
        except OSError as error:
            self._refusal = f"{error.filename}: {error.strerror}"
            return api.to_r(True)
        if actual != paths and api.strings(argument):
            redirected = api.call("c", *actual)
            api.define(environment, api.strings(argument)[0], redirected.value)
        return rlib.R_NilValue

    def _led(self, arguments: Sexp, _: Sexp) -> Sexp:
        """The paths that R is to use in a sandbox. See sandbox.R."""
        value, way = api.unpack(arguments)
        paths = api.strings(value, "surrogateescape") if self.files.sandbox else []
        actual = [self._lead(path, api.strings(way)[0]) for path in paths]
        return value if actual == paths else api.call("c", *actual).value

    def _lead(self, path: str, way: str) -> str:
        if way == "known":
            return self._as_the_script_knows(path)
        if way in ("write", "remove"):
            return self._use(path, way)
        if not (full := self._data_path(path)) or full.startswith(self._temporary):
            return path
        overlay = Overlay(self.files)
        if way.startswith("made"):
            actual = overlay.made(full, with_parents=way != "made")
        elif way == "real if any" and exists(full) and not overlay.is_removed(full):
            actual = full
        else:
            actual = overlay.existing(full)
        return _spelt(actual, like=path)

    def _data_path(self, path: str) -> str | None:
        """The absolute path, if this names something that may hold the user's data."""
        if path in _NOT_FILES or "://" in path or "\n" in path or len(path) > _LONGEST_PATH:
            return None
        if not os.path.isabs(full := os.path.expanduser(path)):
            full = os.path.join(self._as_the_script_knows(os.getcwd()), full)
        full = os.path.normpath(full)
        elsewhere = full.startswith(self._libraries) or full in self._sourced
        ours = not (self.files.is_data(full) or full.startswith(self._temporary))
        return None if elsewhere or ours else full

    def _as_the_script_knows(self, path: str) -> str:
        """It may have gone into a folder that is only in the sandbox."""
        sandbox = self.files.sandbox
        return path.removeprefix(sandbox) if sandbox and path.startswith(sandbox + os.sep) else path

    def _use(self, path: str, use: str) -> str:
        """The path to open. `use` may be a connection's mode, and is empty if that is undecided."""
        if not (full := self._data_path(path)):
            return path
        if full.startswith(self._temporary):
            if use.startswith(("w", "a")):  # R removes it itself, but writing it is still a save
                self.files.used.append([full, "write"])
            return path
        if not use and not self.files.sandbox:
            return path
        overlay, uses = Overlay(self.files), len(self.files.used)
        if use in _READS or (not use and self.files.used[-1:] == [[full, "read"]]):
            gone = overlay.is_removed(full)
            return _spelt(overlay.existing(full) if gone else self.files.reading(full), like=path)
        if use == "remove":
            actual = self._remove(full)
        else:
            actual = overlay.written(full) if self.files.sandbox else self.files.writing(full)
        if use in ("draw", "remove"):
            del self.files.used[uses:]  # the step that does this saves no table
        return _spelt(actual, like=path)

    def _remove(self, full: str) -> str:
        """`unlink` takes folders and wildcards."""
        for match in {full, *glob.glob(full)}:
            if self.files.sandbox:
                Overlay(self.files).removed(match)
                continue
            inside = (os.path.join(at, name) for at, _, names in os.walk(match) for name in names)
            for file in filter(os.path.isfile, (match, *inside)):
                self.files.writing(file)
        return self.files.stand_in(full)

    def _source_begins(self, arguments: Sexp, frame: Sexp) -> Sexp:
        self._sourcing.pop(frame, None)
        for path in api.strings(api.car(arguments), "surrogateescape")[:1]:
            if os.path.isfile(full := os.path.abspath(os.path.expanduser(path))):
                self._sourcing[frame] = full
                self._sourced.add(full)
        return rlib.R_NilValue

    def _statement(self, arguments: Sexp, frame: Sexp) -> Sexp:
        """A statement of a sourced file with its taps, or as it is."""
        original, position, count, environment = api.unpack(arguments)
        if not (path := self._sourcing.get(frame)):
            return original
        try:
            program = self._program(path, environment)
            if program and len(program["statements"]) == rlib.INTEGER_ELT(count, 0):
                statement = program["statements"][rlib.INTEGER_ELT(position, 0) - 1]
                return api.call("as_expression", statement["code"]).value
        except (OSError, api.RError) as fault:
            self._note(f"A part of {path} ran without being traced ({fault}).")
        return original

    def _program(self, path: str, environment: Sexp) -> Message | None:
        if api.is_true(api.call("is_library_code", path, environment)):
            return None
        key = path, os.stat(path).st_mtime_ns
        if key not in self._programs:
            self._programs[key] = program = self._link.ask({"source": path})
            if program:
                self._recorder.add(program)
        return self._programs[key]

    def _note(self, text: str) -> None:
        self._link.send({"kind": "note", "text": text})


def _spelt(actual: str, like: str) -> str:
    """The script's own spelling if that leads to the same file, since R's messages show it."""
    return like if actual == os.path.abspath(os.path.expanduser(like)) else actual
