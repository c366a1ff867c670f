"""A guard in which every folder is an overlay: the run sees real paths, and writes only to ours.

Without root, a folder that has mounts below it takes no overlay. So such a folder is rebuilt in the
tree, entry by entry, down to the folders that have none.
"""

from __future__ import annotations

import marshal
import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from unwrangle.tracer.guard.base import Guard, Unavailable
from unwrangle.tracer.guard.supervisor import program

_DEVICES = frozenset(f"/dev/{name}" for name in "null zero full random urandom tty".split())
_KERNEL = {"/proc": None, "/sys": "read-only", "/dev/pts": "shared"}


class Overlay(Guard):
    name = "an overlay"
    _holder: subprocess.Popen[bytes] | None = None

    def _prepare(self) -> None:
        if sys.platform != "linux":
            raise Unavailable("it needs Linux")
        mounted = {each.mountpoint: each.fstype for each in psutil.disk_partitions(all=True)}
        # Looking into an automounter's folder would mount a server's disk, or wait for one.
        self._dormant = {path for path, kind in mounted.items() if kind == "autofs"}
        self._rebuilt = {str(above) for path in mounted for above in Path(path).parents}
        self._needed = [Path(path) for path in (*mounted, self.folder, self.shared, Path.home())]
        self._mounts: dict[str, str] = {}
        self._placeholders: set[str] = set()
        self._rebuild(os.sep)
        self._place_temporary()
        self._adopt_foreign_files()
        self._mounts[self.shared] = "shared"
        self._mounts |= dict.fromkeys(self._sockets() if self.allow_network else (), "shared")
        self._start_holder()

    def _rebuild(self, folder: str) -> None:
        names = {
            path.relative_to(folder).parts[0]
            for path in self._needed
            if Path(folder) in path.parents
        }
        with suppress(OSError):
            names.update(os.listdir(folder))
        for path in (os.path.join(folder, name) for name in sorted(names)):
            with suppress(OSError):  # what we may not look at, the script may not either
                self._cover(path)

    def _cover(self, path: str) -> None:
        ours = self.tree + path
        if path in self._dormant and path not in self._rebuilt:
            return
        about = os.lstat(path)
        if stat.S_ISLNK(about.st_mode):
            os.symlink(os.readlink(path), ours)
        elif path == "/dev/ptmx":
            os.symlink("pts/ptmx", ours)
        elif stat.S_ISDIR(about.st_mode):
            os.mkdir(ours)
            if path in _KERNEL:
                self._mounts |= {path: kind} if (kind := _KERNEL[path]) else {}
            elif path in self._rebuilt:
                self._rebuild(path)
            elif os.access(path, os.X_OK) and path != self.home:
                is_required = Path(self.folder).is_relative_to(path)
                self._mounts[path] = "required overlay" if is_required else "overlay"
        elif stat.S_ISREG(about.st_mode):
            if os.access(path, os.R_OK | os.W_OK) and self._can_afford(about.st_size):
                shutil.copy2(path, ours)
            else:
                self._bind(path, "read-only")
        elif path in _DEVICES or (stat.S_ISSOCK(about.st_mode) and self.allow_network):
            self._bind(path, "shared")

    def _bind(self, path: str, kind: str) -> None:
        Path(self.tree + path).touch()
        self._placeholders.add(path)
        self._mounts[path] = kind

    def _place_temporary(self) -> None:
        """A file can be renamed only within one overlay, and scripts move temporary files."""
        above = (path for path in Path(self.folder).parents if str(path) in self._mounts)
        top = next(above, os.path.dirname(self.home))
        self.temporary = os.path.join(top, ".unwrangle-tmp")
        os.makedirs(self.tree + self.temporary, 0o700)

    def _adopt_foreign_files(self) -> None:
        """In a user namespace the overlay cannot copy what has another owner or group, so we do."""
        user, group = os.geteuid(), os.getegid()

        def adopt(entry: os.DirEntry[str]) -> None:
            about = entry.stat(follow_symlinks=False)
            if (about.st_uid, about.st_gid) == (user, group) or not os.access(entry, os.W_OK):
                return
            if stat.S_ISDIR(about.st_mode):
                os.makedirs(self.tree + entry.path, exist_ok=True)
            elif stat.S_ISREG(about.st_mode) and self._can_afford(about.st_size):
                os.makedirs(self.tree + os.path.dirname(entry.path), exist_ok=True)
                shutil.copy2(entry, self.tree + entry.path)

        usual = self.folder, self.shared, str(Path.home()), tempfile.gettempdir(), "/var/tmp"
        for path in filter(os.path.isdir, usual):
            os.makedirs(self.tree + os.path.realpath(path), exist_ok=True)
        if user:
            self._walk_project(adopt)

    def _sockets(self) -> Iterator[str]:
        """Seen through an overlay, a local server's socket refuses every connection."""
        for line in Path("/proc/net/unix").read_bytes().splitlines()[1:]:
            for name in line.split(maxsplit=7)[7:]:
                path = os.path.realpath(os.path.join(self.folder, os.fsdecode(name)))
                with suppress(OSError):
                    if stat.S_ISSOCK(os.stat(path).st_mode):
                        yield path

    def _start_holder(self) -> None:
        os.mkdir(work := os.path.join(self.home, "work"))
        plan = {"tree": self.tree, "work": work, "mounts": self._mounts}
        self._holder = holder = subprocess.Popen(
            program("namespaces"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert holder.stdin and holder.stdout
        holder.stdin.write(marshal.dumps({**plan, "allow_network": self.allow_network}))
        holder.stdin.flush()
        answer = holder.stdout.readline().decode().strip()
        if not answer.isdigit():
            raise Unavailable(answer or "its process was ended")
        self._pid = int(answer)
        self.view = f"/proc/{self._pid}/root"

    def applied_to(self, orders: dict[str, Any]) -> dict[str, Any]:
        return super().applied_to(orders) | {"namespaces": [self._pid]}

    def tried_network(self) -> bool:
        """By the kernel's counts of packets that had no route and connections that were refused."""
        if self.allow_network:
            return False
        rows = [
            line.split() for line in Path(f"/proc/{self._pid}/net/snmp").read_text().split("\n")
        ]
        counts = {
            name: count
            for names, numbers in zip(rows[::2], rows[1::2], strict=False)
            for name, count in zip(names, numbers, strict=True)
        }
        return any(counts[name] != "0" for name in ("OutNoRoutes", "AttemptFails", "NoPorts"))

    def remedies(self, error: str | None, was_denied: bool) -> Iterator[str]:
        yield from super().remedies(error, was_denied)
        # R gives the cause in a warning, which we do not see.
        signs = "cross-device|Value too large|Read-only file" + "|cannot open" * bool(os.geteuid())
        if re.search(signs, error or ""):
            yield (
                "A check runs in an overlay, which may refuse to rename a folder or to write "
                "another owner's file. If the script works by itself, add --unconfined or set "
                "UNWRANGLE_GUARD=stand-in."
            )

    def _was_written(self, path: str) -> bool:
        return path not in self._placeholders and super()._was_written(path)

    def close(self) -> None:
        if self._holder:
            self._holder.communicate()
            self._holder = None
        super().close()
