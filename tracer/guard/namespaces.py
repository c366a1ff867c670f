"""The process that holds a run's private view of the files, the network and the processes.

It is the first process of its namespaces, so the kernel kills all the others when it ends. That is
when its standard input closes. `overlay` plans the mounts.
"""

import errno
import fcntl
import marshal
import os
import signal
import socket
import struct
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from .linux import call, prctl

_USER, _PID, _MOUNT, _IPC, _NET = 0x10000000, 0x20000000, 0x20000, 0x8000000, 0x40000000
_NOSUID, _NODEV, _NOEXEC, _BIND, _RECURSIVE, _PRIVATE = 2, 4, 8, 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _HERE, _AT_RECURSIVE, _READ_ONLY, _DETACH = 442, -100, 0x8000, 1, 2
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_DROP_CAPABILITY, _NO_NEW_PRIVILEGES = 24, 38
_FILE_CAPABILITIES = (0, 1, 3, 4, 5, 6, 7)
"""What root keeps: to use the files of any owner, and to become or signal another user."""


def main() -> None:
    """Answers with the process's id, or with the reason why there is no overlay."""
    plan = marshal.load(sys.stdin.buffer)
    ready, says_ready = os.pipe()
    try:
        _become_privileged()
        if first := os.fork():
            os.close(says_ready)
            if os.read(ready, 1):
                print(first, flush=True)
            os.close(1)
            os.wait()
            return
        call("unshare", _MOUNT | _IPC | (0 if plan["allow_network"] else _NET))
        _build(plan["tree"], plan["work"], plan["mounts"])
        if not plan["allow_network"]:
            _raise_loopback()
    except OSError as error:
        print(error.strerror, flush=True)
        return
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # orphans come to us, and need no waiting for
    os.write(says_ready, b"1")
    os.read(0, 1)
    os._exit(0)


def _become_privileged() -> None:
    """Root needs no user namespace, and is better without: there, other owners are unknown."""
    with suppress(PermissionError):
        call("unshare", _PID)
        return
    user, group = os.geteuid(), os.getegid()
    try:
        call("unshare", _USER | _PID)
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    except OSError as error:
        raise OSError(error.errno, f"user namespaces are not allowed: {error.strerror}") from None


def _mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    try:
        call("mount", *map(os.fsencode, (source, target, kind)), flags, options.encode())
    except OSError as error:
        raise OSError(error.errno, f"cannot mount {kind or source}: {error.strerror}") from None


def _bind_read_only(source: str, target: str) -> None:
    _mount(source, target, "", _BIND | _RECURSIVE)
    attributes = struct.pack("4Q", _READ_ONLY, 0, 0, 0)
    where = _HERE, os.fsencode(target), _AT_RECURSIVE
    call("syscall", _MOUNT_SETATTR, *where, attributes, len(attributes))


def _overlay(real: str, tree: str, work: str) -> None:
    """The folder in `tree` takes the writes, and is also where the merged view is mounted."""
    os.mkdir(work)
    with open("/proc/self/uid_map") as file:
        is_root = file.read().split() == ["0", "0", "4294967295"]
    # Only root's overlay can rename a real folder. Anyone else's must use the user's attributes.
    features = "redirect_dir=on,metacopy=off,index=off" if is_root else "userxattr"
    # By descriptor, since a path may hold the commas and colons that separate the options.
    layers = {"lowerdir": real, "upperdir": tree + real, "workdir": work}
    opened = {name: os.open(path, os.O_PATH) for name, path in layers.items()}
    try:
        options = "".join(f"{name}=/proc/self/fd/{number}," for name, number in opened.items())
        # Without `volatile`, ending the run would wait for the whole disk to be synced.
        _mount("overlay", tree + real, "overlay", _NOSUID | _NODEV, f"{options}volatile,{features}")
    finally:
        for number in opened.values():
            os.close(number)


def _build(tree: str, work: str, mounts: Mapping[str, str]) -> None:
    _mount("none", "/", "", _RECURSIVE | _PRIVATE)
    os.mkdir(root := f"{work}/root")
    for number, (path, kind) in enumerate(mounts.items()):
        try:
            if kind in ("overlay", "required overlay"):
                _overlay(path, tree, f"{work}/{number}")
            elif kind == "shared":
                _mount(path, tree + path, "", _BIND | _RECURSIVE)
            else:
                _bind_read_only(path, tree + path)
        except OSError as error:
            if kind == "required overlay":
                raise
            # Some kinds of file system take no overlay, and a path may have gone since the plan.
            if os.path.exists(path) and error.errno != errno.EACCES:
                _bind_read_only(path, tree + path)
    _mount("proc", f"{tree}/proc", "proc", _NOSUID | _NODEV | _NOEXEC)
    _bind_read_only(f"{tree}/proc/sys", f"{tree}/proc/sys")
    _mount(tree, root, "", _BIND | _RECURSIVE)
    os.chdir(root)
    call("pivot_root", b".", b".")
    call("umount2", b".", _DETACH)
    os.chdir("/")


def _raise_loopback() -> None:
    """The run's own processes may talk to each other, as R's parallel clusters do."""
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def join(holder: int) -> Callable[[], None]:
    """Have our next child born among the holder's processes. The child calls the result."""

    def opened(names: Sequence[str]) -> list[int]:
        paths = {f"/proc/{holder}/ns/{name}": f"/proc/self/ns/{name}" for name in names}
        new = (theirs for theirs, ours in paths.items() if os.readlink(theirs) != os.readlink(ours))
        return [os.open(path, os.O_RDONLY) for path in new]

    now, later = opened(["user", "pid"]), opened(["ipc", "net", "mnt"])
    for namespace in now:
        call("setns", namespace, 0)

    def enter() -> None:
        for namespace in later:
            call("setns", namespace, 0)
        with open("/proc/sys/kernel/cap_last_cap") as file:
            for capability in range(int(file.read()) + 1):
                if capability not in _FILE_CAPABILITIES:
                    prctl(_DROP_CAPABILITY, capability)
        prctl(_NO_NEW_PRIVILEGES, 1)

    return enter
