"""The parent of every worker. It ends the worker and all that it started, even if we are killed.

It reads its orders from a pipe, and then waits on that pipe: a byte means "stop", and the pipe's
end means that unwrangle is gone. It exits as the worker did.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would double the start-up time
import marshal
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

_GRACE_SECONDS = 1.0
_SET_CHILD_SUBREAPER = 36


def program(module: str) -> list[str]:
    """The command that runs the `main` of a module in this folder."""
    above = os.path.dirname(os.path.dirname(__file__))
    code = f"import sys; sys.path.append(sys.argv[1]); from guard.{module} import main; main()"
    return [sys.executable, "-I", "-S", "-c", code, above]


def remove_tree(top: str) -> None:
    """Also the folders that a script, or the overlay, has left without write permission."""
    import shutil
    from contextlib import suppress

    for folder, inner, _ in os.walk(top):
        for path in (os.path.join(folder, name) for name in inner):
            with suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
    shutil.rmtree(top, ignore_errors=True)


def main() -> None:
    interrupts: list[int] = []
    for number in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP, _signal.SIGQUIT):
        if _signal.getsignal(number) != _signal.SIG_IGN:
            _signal.signal(number, lambda heard, _: interrupts.append(heard))
    lifeline = int(sys.argv[2])
    os.set_inheritable(lifeline, False)
    with open(lifeline, "rb", buffering=0, closefd=False) as pipe:
        orders = marshal.load(pipe)
    sys.path += orders["path"]
    worker = _start(orders)
    for descriptor in orders["channel"]:
        os.close(descriptor)
    if sys.platform == "linux":
        from .linux import prctl

        prctl(_SET_CHILD_SUBREAPER, 1)  # so that a process which detaches itself is still found

    status = _wait(worker, lifeline)
    was_stopped = status is None
    if status is None:
        _kill_family(worker)
        status = os.waitpid(worker, 0)[1]
    is_orphan = _is_closed(lifeline)
    # What a script leaves running on purpose goes on, as it does after a plain run.
    if was_stopped or is_orphan or interrupts or orders["is_check"]:
        _kill_family(None)
    for folder in orders["scratch"] if is_orphan else ():
        remove_tree(folder)
    _exit_like(os.waitstatus_to_exitcode(status))


def _is_closed(pipe: int) -> bool:
    os.set_blocking(pipe, False)
    try:
        while os.read(pipe, 1):
            pass
    except BlockingIOError:
        return False
    return True


def _wait(worker: int, lifeline: int) -> "int | None":
    """The worker's status, or None if the lifeline speaks first."""
    woken, wakes = os.pipe()
    os.set_blocking(wakes, False)
    _signal.signal(_signal.SIGCHLD, lambda *_: None)
    _signal.set_wakeup_fd(wakes)
    watched = select.poll()
    for descriptor in (woken, lifeline):
        watched.register(descriptor, select.POLLIN)
    while True:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == worker:
                return ended[1]
        if lifeline in dict(watched.poll()):
            return None
        os.read(woken, 1024)


def _start(orders: "dict[str, Any]") -> int:
    command = orders["command"]
    try:
        confine = _confinement(orders)
        if worker := os.fork():
            return worker
        confine()
        os.chdir(orders["folder"])
        for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python ignores these
            _signal.signal(number, _signal.SIG_DFL)
        os.execvpe(command[0], command, orders["environment"])
    except OSError as error:
        import json

        cause = f"Cannot start {command[0]}: {error.strerror}. Give the path of the program itself."
        line = json.dumps({"kind": "refusal", "message": cause}) + "\n"
        os.write(orders["channel"][0], line.encode())
        os._exit(127)


def _confinement(orders: "dict[str, Any]") -> "Callable[[], None]":
    """What the worker's process must do before it runs anything."""
    if "namespaces" in orders:
        from .namespaces import join

        return join(*orders["namespaces"])
    if "landlock" in orders:
        from .landlock import restrict

        return lambda: restrict(*orders["landlock"])
    return lambda: None


def _kill_family(worker: int | None) -> None:
    """Kill all our descendants. The worker, if it is given, first has a moment to end by itself."""
    try:
        if worker is None:
            os.waitpid(-1, os.WNOHANG)  # with no child left, there is no need to load psutil
    except ChildProcessError:
        return
    from contextlib import suppress

    import psutil

    deadline, warned = time.monotonic() + _GRACE_SECONDS, False
    family: set[psutil.Process] = set()
    while True:
        family |= set(psutil.Process().children(recursive=True))
        alive = False
        for member in family:
            with suppress(psutil.Error):
                if not member.is_running() or member.status() == psutil.STATUS_ZOMBIE:
                    continue
                if member.pid != worker or time.monotonic() > deadline:
                    member.kill()
                elif not warned:
                    member.terminate()
                alive = True
        if not alive:
            return
        warned = True
        time.sleep(0.01)


def _exit_like(status: int) -> "NoReturn":
    if status < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != _signal.SIGKILL:
            _signal.signal(-status, _signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)
