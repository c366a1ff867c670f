"""Giving a file new content and leaving the rest of it alone: links, owner, mode and ACLs."""

from __future__ import annotations

import os
import secrets
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacement(path: Path, content: bytes) -> Iterator[Callable[[], object]]:
    """Draft the new file, which is where a full disk shows, and give the move that installs it.

    The move is a rename. Where that would lose something of the old file, it writes into that file.
    """
    target = Path(os.path.realpath(path))
    exists = target.exists()
    if exists and not os.access(target.parent, os.W_OK):
        yield lambda: _overwrite(target, content)
        return
    draft = target.with_name(f".unwrangle-{secrets.token_hex(6)}")
    try:
        draft.touch(0o600 if exists else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not exists or _made_alike(draft, target):
            yield lambda: draft.replace(target)
        else:
            yield lambda: _overwrite(target, content)
    finally:
        draft.unlink(missing_ok=True)


def _made_alike(draft: Path, target: Path) -> bool:
    """Give the draft all that the target has besides its content, if that can be done."""
    if sys.platform != "linux":  # Python reads ACLs and extended attributes only there
        return False
    old = target.stat()
    if old.st_nlink > 1 or old.st_dev != draft.stat().st_dev:
        return False
    try:
        for inherited in set(os.listxattr(draft)) - set(os.listxattr(target)):
            os.removexattr(draft, inherited)
        for name in os.listxattr(target):
            os.setxattr(draft, name, os.getxattr(target, name))
        os.chown(draft, old.st_uid, old.st_gid)
        draft.chmod(stat.S_IMODE(old.st_mode))
    except OSError:
        return False
    return True


def _overwrite(target: Path, content: bytes) -> None:
    with target.open("r+b", buffering=0) as file:
        old = file.readall()

        def put(data: bytes) -> None:
            file.seek(0)
            while file.tell() < len(data):
                file.write(data[file.tell() :])
            file.truncate()
            os.fsync(file.fileno())

        try:
            put(content)
        except BaseException:
            put(old)  # the file was never shortened, so its old bytes still have room
            raise
