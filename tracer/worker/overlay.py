"""The files as a script in a sandbox sees them: its own changes, laid over the real ones."""

from __future__ import annotations

import os

from .files import Files


class Overlay:
    """Each way of using a file takes its absolute path, and gives the path to use."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def existing(self, full: str) -> str:
        stand_in = self._files.stand_in(full)
        return stand_in if exists(stand_in) or self.is_removed(full) else full

    def written(self, full: str) -> str:
        if not self._is_folder(os.path.dirname(full)):
            return self.existing(full)  # where it fails as it should
        return self._folder(full) if self._is_folder(full) else self._files.writing(full)

    def made(self, full: str, with_parents: bool = False) -> str:
        parent = os.path.dirname(full)
        if exists(self.existing(full)):
            return self.existing(full)
        if with_parents or self._is_folder(parent):
            self._folder(parent)
        return self._files.stand_in(full)

    def removed(self, full: str) -> str:
        if not exists(self.existing(full)):
            return self.existing(full)
        actual = self.written(full)
        self._files.removed.add(full)
        return actual

    def is_removed(self, full: str) -> bool:
        """Whether the real file is hidden. The script may have made a new one since."""
        while self._files.removed and full != (parent := os.path.dirname(full)):
            if full in self._files.removed:
                return True
            full = parent
        return False

    def _is_folder(self, full: str) -> bool:
        return os.path.isdir(self.existing(full))

    def _folder(self, full: str) -> str:
        os.makedirs(self._files.stand_in(full), exist_ok=True)
        return self._files.stand_in(full)


def exists(path: str) -> bool:
    """Unlike `os.path.exists`, this is never led into the sandbox."""
    return os.access(path, os.F_OK)
