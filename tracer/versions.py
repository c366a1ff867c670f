"""What became of the files that a script wrote, and of the versions that it overwrote."""

from __future__ import annotations

import filecmp
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from unwrangle.core.event import FileUse
from unwrangle.tracer.worker.files import sandboxed


class Versions:
    """The files of one run."""

    def __init__(self, folder: Path, sandbox: Path | None) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
        run = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}"
        self.kept = cache / "unwrangle" / "kept" / run
        """Made by the worker, when it first needs it."""
        self._folder = os.path.realpath(folder)
        self._sandbox = sandbox
        self._uses: dict[tuple[str, str], None] = {}
        self._new: set[str] = set()

    def note(self, message: Mapping[str, Any]) -> None:
        use = message["path"], message["use"]
        if use not in self._uses and message["use"] == "write" and "kept" not in message:
            self._new.add(message["path"])
        self._uses[use] = None

    def shown(self, path: str) -> str:
        """The path as a user would write it from the folder in which the run began."""
        relative = os.path.relpath(path, self._folder) if os.path.isabs(path) else path
        far = relative.startswith(os.path.join("..", "..")) and len(relative) > len(path)
        return path if far else relative

    def settle(self) -> tuple[FileUse, ...]:
        """Say what happened to each file, and drop the copies of those that are as they were."""
        # Forked children keep copies too, but cannot tell us.
        for copy in sorted(self.kept.rglob("*")):
            if copy.is_file():
                self._uses[os.sep + str(copy.relative_to(self.kept)), "write"] = None
        uses = [
            FileUse(self.shown(path), "read") if use == "read" else self._written(path)
            for path, use in self._uses
        ]
        self._uses.clear()
        for folder, _, _ in os.walk(self.kept, topdown=False):
            with suppress(OSError):
                os.rmdir(folder)
        return tuple(use for use in uses if use)

    def _written(self, path: str) -> FileUse | None:
        if self._sandbox:
            old, new = path, sandboxed(path, str(self._sandbox.resolve()))
        else:
            old, new = sandboxed(path, str(self.kept)), path
            if path in self._new and os.path.isfile(old):  # a second process kept the first one's
                os.unlink(old)
        shown = self.shown(path)
        if not os.path.isfile(old):
            return FileUse(shown, "created") if os.path.isfile(new) else None
        if not os.path.isfile(new):
            return None if self._sandbox else FileUse(shown, "changed", "it was removed", old)
        try:
            if not filecmp.cmp(old, new, shallow=False):
                return FileUse(shown, "changed", _difference(old, new), old)
        except OSError:
            return FileUse(shown, "changed", "it can no longer be read", old)
        if not self._sandbox:
            os.unlink(old)
        return FileUse(shown, "reproduced")


def _difference(old: str, new: str) -> str:
    """How two files differ, without a value from either."""
    with open(old, "rb") as before, open(new, "rb") as after:
        if b"\0" in before.peek() or b"\0" in after.peek():
            sizes = os.path.getsize(old), os.path.getsize(new)
            return "its bytes differ ({:,} before, {:,} now)".format(*sizes)
        old_lines = new_lines = differing = first = 0
        for number, (was, now) in enumerate(zip_longest(before, after), 1):
            old_lines += was is not None
            new_lines += now is not None
            if was is None or now is None or was.rstrip(b"\r\n") != now.rstrip(b"\r\n"):
                differing += 1
                first = first or number
    if old_lines != new_lines:
        return f"{old_lines:,} → {new_lines:,} lines, differing from line {first:,}"
    if differing == 1:
        return f"line {first:,} of {new_lines:,} differs"
    if differing:
        return f"{differing:,} of {new_lines:,} lines differ, from line {first:,}"
    return "only the line endings differ"
