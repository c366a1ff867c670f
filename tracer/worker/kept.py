"""Copying a file to a safe place before it is overwritten or removed."""

from __future__ import annotations

import os
from contextlib import suppress

RUNNING = ".running"
"""An empty folder that marks a run which may yet drop its copies, so no other relies on them."""


def below(folder: str, full: str) -> str:
    """The absolute path, repeated below a folder."""
    return os.path.join(folder, full.lstrip(os.sep))


def keep(full: str, folder: str) -> str:
    """Gives the copy's path. Raises OSError, with the remedy, if the file must not be touched."""
    import shutil

    copy = below(folder, full)
    if os.path.exists(copy):  # a forked child may have been first
        return copy
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        os.makedirs(os.path.join(folder, RUNNING), exist_ok=True)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copy2(full, copy)
    except OSError as error:
        with suppress(OSError):
            os.unlink(copy)
        reason = f"unwrangle could not keep the old version ({error.strerror})"
        remedy = "set XDG_CACHE_HOME to a folder with room"
        raise OSError(error.errno, f"{reason}; {remedy}", full) from None
    return copy
