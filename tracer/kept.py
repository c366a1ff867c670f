"""The cache of files as they were before they were overwritten. Each content is held once."""

from __future__ import annotations

import hashlib
import os
import time
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from unwrangle.tracer.worker.kept import RUNNING, below, keep


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "unwrangle"


class KeptCopies:
    """Each run has a folder, in which a copy lies below its file's absolute path."""

    def __init__(self) -> None:
        run = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(3).hex()}"
        self.folder = cache_folder() / "kept" / run
        """Made when it is first needed."""
        self._by_digest: dict[bytes, list[Path]] = defaultdict(list)

    def keep(self, path: Path) -> str:
        """Copy a file that we are about to replace, and say where the copy is."""
        keep(full := os.path.realpath(path), str(self.folder))
        copy = self.shared(full)
        self.tidy()
        return copy

    def shared(self, full: str) -> str:
        """Where a file's copy is, once it has given way to an earlier one of the same content."""
        copy = Path(below(str(self.folder), full))
        with suppress(OSError):
            for earlier in self._earlier.pop(copy.stat().st_size, ()):
                self._by_digest[_digest(earlier)].append(earlier)
            alike = self._by_digest[_digest(copy)]
            depth = len(self.folder.parts)
            for old in alike:
                if old != copy and old.parts[depth:] == copy.parts[depth:]:
                    copy.unlink()
                    return str(old)
            alike.append(copy)
            if alike[0] != copy:  # another file's: a link keeps this run's folder whole
                os.link(alike[0], draft := self.folder / ".link")
                draft.replace(copy)
        return str(copy)

    def tidy(self) -> None:
        """Call this when the run will drop no more copies."""
        for folder, _, _ in os.walk(self.folder, topdown=False):
            with suppress(OSError):
                os.rmdir(folder)

    @cached_property
    def _earlier(self) -> dict[int, list[Path]]:
        """Other runs' copies by size, until their digests are needed."""
        found = defaultdict(list)
        for run in sorted(set(self.folder.parent.iterdir()) - {self.folder}):
            if not (run / RUNNING).exists():
                for file in filter(Path.is_file, run.rglob("*")):
                    found[file.stat().st_size].append(file)
        return found


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
