"""A folder that stands in for the whole file system, where there is no overlay to be had.

It repeats each absolute path below itself. At first a path is only a link to the real one, and it
is replaced by a copy before anything there is written.
"""

from __future__ import annotations

import os
import shutil

_MOST_LINKS = 40


def is_real(tree: str, path: str) -> bool:
    """Whether this path in the stand-in is still a link to the real one."""
    return os.path.islink(path) and os.readlink(path) == path[len(tree) :]


def link_entries(tree: str, folder: str) -> None:
    real = folder[len(tree) :] or os.sep
    for entry in os.scandir(real) if os.access(real, os.R_OK) else ():
        target = entry.path
        if entry.is_symlink():  # the user's own link leads to the stand-in of its target
            target = os.readlink(target)
            target = tree + target if os.path.isabs(target) else target
        os.symlink(target, os.path.join(folder, entry.name))


def copy_in(tree: str, path: str) -> None:
    """Replace the link by a copy of its file, or by a folder of links."""
    real = path[len(tree) :]
    if os.path.isdir(real):
        os.unlink(path)
        os.mkdir(path)
        link_entries(tree, path)
    elif os.path.isfile(real) and os.access(real, os.R_OK):
        os.unlink(path)
        shutil.copy2(real, path)


def make_writable(tree: str, path: str, links: int = _MOST_LINKS) -> None:
    """Copy in each part of the path, so that writing there does not reach the real file."""
    done = tree
    for name in path[len(tree) + 1 :].split(os.sep) if path.startswith(tree + os.sep) else ():
        done = os.path.join(done, name)
        if is_real(tree, done):
            copy_in(tree, done)
        elif os.path.islink(done) and links:
            target = os.path.normpath(os.path.join(os.path.dirname(done), os.readlink(done)))
            make_writable(tree, target, links - 1)
            done = os.path.realpath(done)
