"""Denying writes outside some folders, and the network, to a process and all that it starts.

Landlock covers the content and the names of files. A seccomp filter covers what it leaves open.
"""

import errno
import os
import stat
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress

from .linux import address_of, call, prctl

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _REMOVE_AND_MAKE, _REFER, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000
_SIGNALS = 2
_NO_NEW_PRIVILEGES, _SET_SECCOMP, _FILTER = 38, 22, 2
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts")

# For each machine: its number for seccomp, `socket`, `truncate`, and the calls that change a file's
# mode, owner, times or attributes.
_MACHINES = {
    "x86_64": (
        0xC000003E, 41, 76,
        (90, 91, 92, 93, 94, 132, 188, 189, 190, 197, 198, 199, 235, 260, 261, 268, 280),
    ),
    "aarch64": (0xC00000B7, 198, 45, (5, 6, 7, 14, 15, 16, 52, 53, 54, 55, 88)),
}  # fmt: skip
_NEWER_METADATA_CALLS = (452, 463, 466, 469)
_IO_URING_SETUP = 425
_LOAD, _IF_EQUAL, _RETURN, _ALLOW, _ERRNO = 0x20, 0x15, 0x06, 0x7FFF0000, 0x50000


def version() -> int:
    """Raises OSError where Landlock cannot be had."""
    if (machine := os.uname().machine) not in _MACHINES:
        raise OSError(errno.ENOSYS, f"its system calls on {machine} are not known")
    return call("syscall", _CREATE_RULESET, None, 0, 1)


def restrict(writable: Sequence[str], allow_network: bool) -> None:
    abi = version()
    on_files = _WRITE_FILE | _TRUNCATE * (abi >= 3)
    on_folders = on_files | _REMOVE_AND_MAKE | _REFER * (abi >= 2)
    handled = struct.pack("3Q", on_folders, 0, _SIGNALS * (abi >= 6))
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    # A script may open its own output by name, and that may lead to a file.
    for path in (*writable, *_DEVICES, "/dev/stdout", "/dev/stderr"):
        with suppress(OSError):  # a rule that is not added allows nothing
            place = os.open(path, os.O_PATH)
            rights = on_folders if stat.S_ISDIR(os.fstat(place).st_mode) else on_files
            call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, place), 0)
    prctl(_NO_NEW_PRIVILEGES, 1)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    program = b"".join(struct.pack("HBBI", *line) for line in _filter(abi, allow_network))
    prctl(_SET_SECCOMP, _FILTER, struct.pack("HP", len(program) // 8, address_of(program)))


def _filter(abi: int, allow_network: bool) -> Iterator[tuple[int, int, int, int]]:
    machine, socket, truncate, metadata = _MACHINES[os.uname().machine]
    # A filter cannot see paths, so these do nothing anywhere. If they failed, so would every copy.
    answers = dict.fromkeys((*metadata, *_NEWER_METADATA_CALLS), 0)
    answers[_IO_URING_SETUP] = errno.ENOSYS  # its operations would pass the filter by
    if abi < 3:
        answers[truncate] = errno.EACCES
    if not allow_network:
        answers[socket] = errno.ENETDOWN
    yield _LOAD, 0, 0, 4
    yield _IF_EQUAL, 1, 0, machine
    yield _RETURN, 0, 0, _ERRNO | errno.ENOSYS
    yield _LOAD, 0, 0, 0
    for number, answer in answers.items():
        yield _IF_EQUAL, 0, 1, number
        yield _RETURN, 0, 0, _ERRNO | answer
    yield _RETURN, 0, 0, _ALLOW
