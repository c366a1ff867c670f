"""Noting the files that a script reads and writes, and keeping those that it overwrites."""

from __future__ import annotations

import io
import os

from .link import Link

_SYSTEM = ("/dev/fd/", "/dev/stdin/", "/dev/stdout/", "/dev/stderr/", "/proc/", "/sys/")


class Files:
    def __init__(self, link: Link) -> None:
        self.used: list[list[str]] = []
        """Each use so far, as a path and "read" or "write"."""
        self._link = link
        self.sandbox: str | None = link.settings.get("sandbox")
        self.removed: set[str] = set()
        """The real files and folders that a script in a sandbox believes it has removed."""
        self._read: set[str] = set()
        self._written: set[str] = set()

    def reading(self, path: str) -> str:
        """Note that the script reads a file, and give the path at which it is to be opened."""
        full = os.path.abspath(path)
        actual = self.stand_in(full)
        actual = actual if os.path.exists(actual) else full
        if self.is_data(full) and os.path.isfile(actual):
            self.used.append([full, "read"])
            if full not in self._read and full not in self._written:
                self._read.add(full)
                self._link.send({"kind": "file", "path": full, "use": "read"})
        return path if actual == full else actual

    def writing(self, path: str) -> str:
        """Call this before the script opens a file to write. It gives the path to open."""
        full = os.path.abspath(path)
        if not self.is_data(full) or (os.path.exists(full) and not os.path.isfile(full)):
            return path
        uses = len(self.used)
        if full not in self._written:
            self._written.add(full)
            if self.sandbox:
                self._prepare_stand_in(full)
            else:
                self._keep(full)
        self.used[uses:] = [[full, "write"]]  # our own copying is no use of the script's
        return self.stand_in(full) if self.sandbox else path

    def stand_in(self, full: str) -> str:
        """Where the sandbox, if there is one, holds the file of this absolute path."""
        return sandboxed(full, self.sandbox) if self.sandbox else full

    def is_data(self, full: str) -> bool:
        ours = [self._link.scratch, self._link.settings["kept"], self.sandbox]
        return not f"{full}/".startswith((*_SYSTEM, *(f"{folder}/" for folder in ours if folder)))

    def _prepare_stand_in(self, full: str) -> None:
        import shutil

        stand_in = self.stand_in(full)
        os.makedirs(os.path.dirname(stand_in), exist_ok=True)
        if os.path.isfile(full) and not os.path.exists(stand_in):  # the script may append to it
            with io.FileIO(full) as real, io.FileIO(stand_in, "w") as copy:
                shutil.copyfileobj(real, copy)
        self._link.send({"kind": "file", "path": full, "use": "write"})

    def _keep(self, full: str) -> None:
        message = {"kind": "file", "path": full, "use": "write"}
        if os.path.isfile(full):
            try:
                message["kept"] = self._copy(full)
            except OSError as error:
                # Going on would lose the old version, which is worse than a run that stops.
                self._written.discard(full)
                reason = f"unwrangle could not keep the old version ({error.strerror})"
                remedy = "set XDG_CACHE_HOME to a folder with room"
                raise OSError(error.errno, f"{reason}; {remedy}", full) from None
        self._link.send(message)

    def _copy(self, full: str) -> str:
        import shutil

        folder = self._link.settings["kept"]
        os.makedirs(folder, mode=0o700, exist_ok=True)
        copy: str = sandboxed(full, folder)
        if not os.path.exists(copy):  # a forked child may have been first
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            try:
                shutil.copy2(full, copy)
            except OSError:
                if os.path.exists(copy):
                    os.unlink(copy)
                raise
        return copy


def sandboxed(full: str, folder: str) -> str:
    """The absolute path, repeated below a folder."""
    return os.path.join(folder, os.path.splitdrive(full)[1].lstrip(os.sep))
