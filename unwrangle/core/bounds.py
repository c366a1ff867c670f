"""A bound on the CPU time and the memory of a replay, a search or a detector.

The work runs where it is called, and is stopped from outside by an exception. A child process for
each step would cost more than most steps do. A resource limit binds the whole process, which in a
notebook is the user's, so it serves only as a backstop.
"""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from types import FrameType
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from unwrangle.core.table import Table

T = TypeVar("T")

BASE_SECONDS, SECONDS_PER_CELL = 5.0, 4e-6
BASE_BYTES, BYTES_PER_CELL = 500_000_000, 200
_CELLS_PER_COLUMN = 500
"""pandas spends about as long on a column, however short, as on this many cells."""
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_MOST_BYTES = os.sysconf("SC_PHYS_PAGES") * _PAGE_BYTES * 3 // 4
_SLACK_BYTES = 1_500_000_000
"""Allocators and new threads reserve this much without using it."""
_TICK_SECONDS = 0.05
_AGAIN_SECONDS = 0.5


class Exceeded(Exception):
    """Its text follows a subject: "took more than 5 s of CPU time"."""


class _Stop(BaseException):
    """Not an `Exception`, or the work's own handlers would swallow it."""


def cells_in(tables: Iterable[Table]) -> int:
    """The size by which a bound grows."""
    return sum(table.size + _CELLS_PER_COLUMN * len(table.columns) for table in tables)


def bounded(work: Callable[[], T], cells: int, *, patterns: Iterable[str] = ()) -> T:
    """The result of `work`, on data of this many cells. Raises `Exceeded` past the bound.

    It may be called on any thread, and inside other bounded work. `patterns` are the texts that
    the work may use as regular expressions.
    """
    bound = _Bound(cells)
    try:
        try:
            _open(bound)
            if not bound.by_signal and any(map(_may_backtrack, patterns)):
                _try_in_child(work, bound)
            return work()
        finally:
            _close(bound)
    except MemoryError:
        raise Exceeded(bound.too_large) from None
    except _Stop:
        _close(bound)  # the stop may have come while it was closing
        if bound.passed is None:
            raise  # for a bound further out
        raise Exceeded(bound.passed) from None


def interrupt_other_threads() -> None:
    """Raise `KeyboardInterrupt` in their bounded work, since only the main thread hears Ctrl-C."""
    for thread in {bound.thread for bound in tuple(_bounds)} - {threading.get_ident()}:
        _raise_in(thread, KeyboardInterrupt)


class _Bound:
    def __init__(self, cells: int) -> None:
        self.cells = cells
        self.seconds = BASE_SECONDS + cells * SECONDS_PER_CELL
        self.bytes = min(BASE_BYTES + cells * BYTES_PER_CELL, _MOST_BYTES)
        self.thread = threading.get_ident()
        self.by_signal = threading.current_thread() is threading.main_thread() and (
            signal.getsignal(signal.SIGVTALRM) in (signal.SIG_DFL, _on_timer)
        )
        self.passed: str | None = None
        self._clock: Callable[[], float] = time.process_time
        if sys.platform == "linux":  # macOS has no clock of one thread that another can read
            self._clock = partial(time.clock_gettime, time.pthread_getcpuclockid(self.thread))
        self._deadline = self._clock() + self.seconds
        resident, data = _memory()
        self._ceiling = resident + self.bytes
        self.limits = resource.getrlimit(resource.RLIMIT_DATA)
        self.backstop: int | None = None
        """One call into a library cannot be stopped half-way, but it can be refused its memory."""
        if sys.platform == "linux" and self.limits[0] == resource.RLIM_INFINITY and _is_alone():
            self.backstop = data + self.bytes + _SLACK_BYTES

    @property
    def too_slow(self) -> str:
        return f"took more than {self.seconds:,.0f} s of CPU time"

    @property
    def too_large(self) -> str:
        return f"needed more than {self.bytes / 1e9:,.1f} GB of memory"

    def is_due(self, frame: FrameType | None) -> bool:
        """Whether to stop the work now. It is due again a little later, as a stop can be lost."""
        is_late = self._clock() > self._deadline
        if not (is_late or (not self.passed and _memory()[0] > self._ceiling)) or _imports(frame):
            return False
        self.passed = self.passed or (self.too_slow if is_late else self.too_large)
        self._deadline = self._clock() + _AGAIN_SECONDS
        return True


_bounds: list[_Bound] = []
"""Those that are open, on every thread."""
_lock = threading.RLock()
_watchdog: threading.Thread | None = None


def _memory() -> tuple[int, int]:
    """Our resident bytes, and on Linux those that count towards `RLIMIT_DATA`."""
    if sys.platform == "linux":  # several times a step, for which psutil is too slow
        with open("/proc/self/statm", "rb", buffering=0) as file:
            pages = file.read().split()
        return int(pages[1]) * _PAGE_BYTES, int(pages[5]) * _PAGE_BYTES
    import psutil

    return psutil.Process().memory_info().rss, 0


def _is_alone() -> bool:
    """Whether no other thread is at work, which might start a script under our limit."""
    main = threading.main_thread()
    others = (thread for thread in threading.enumerate() if thread is not main)
    return threading.current_thread() is main and all(thread.daemon for thread in others)


def _imports(frame: FrameType | None) -> bool:
    """Whether the work is importing a module, which would be left half made."""
    while frame and frame.f_code is not bounded.__code__:
        if frame.f_globals.get("__name__") == "importlib._bootstrap":
            return True
        frame = frame.f_back
    return False


def _open(bound: _Bound) -> None:
    global _watchdog
    with _lock:
        _bounds.append(bound)
        if bound.backstop:
            resource.setrlimit(resource.RLIMIT_DATA, (bound.backstop, bound.limits[1]))
        if bound.by_signal:
            # A signal, unlike another thread, gets through to a regular expression at work. The
            # handler stays, since a last signal that met none would end the process.
            signal.signal(signal.SIGVTALRM, _on_timer)
            signal.siginterrupt(signal.SIGVTALRM, False)
            if not signal.getitimer(signal.ITIMER_VIRTUAL)[1]:
                signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)
        elif _watchdog is None or not _watchdog.is_alive():
            _watchdog = threading.Thread(target=_watch, name="unwrangle bounds", daemon=True)
            _watchdog.start()


def _close(bound: _Bound) -> None:
    with _lock:
        if bound in _bounds:
            _bounds.remove(bound)
        if bound.backstop:
            resource.setrlimit(resource.RLIMIT_DATA, bound.limits)
        if bound.by_signal and not any(other.by_signal for other in _bounds):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _on_timer(_: int, frame: FrameType | None) -> None:
    if any(bound.by_signal and bound.is_due(frame) for bound in tuple(_bounds)):
        raise _Stop


def _watch() -> None:
    global _watchdog
    while True:
        time.sleep(_TICK_SECONDS)
        with _lock:
            watched = [bound for bound in _bounds if not bound.by_signal]
            if not watched:
                _watchdog = None
                return
            for bound in watched:
                if bound.is_due(sys._current_frames().get(bound.thread)):
                    _raise_in(bound.thread, _Stop)


def _raise_in(thread: int, error: type[BaseException]) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


def _may_backtrack(pattern: str) -> bool:
    repeats_group = any(f"){sign}" in pattern for sign in "*+{")
    return repeats_group or pattern.count("*") + pattern.count("+") > 3


def _try_in_child(work: Callable[[], object], bound: _Bound) -> None:
    """Off the main thread nothing can stop `re`, so see in a copy of the process that it ends."""
    global _lock
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        try:
            _lock = threading.RLock()
            _bounds.clear()
            signal.signal(signal.SIGVTALRM, signal.SIG_DFL)  # there, this is the main thread
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60 + int(10 * bound.seconds))  # another thread may have held a lock
            bounded(work, bound.cells)
        except Exceeded:
            os._exit(1)
        finally:
            os._exit(0)
    status = None
    try:
        while status is None:
            time.sleep(_TICK_SECONDS / 10)
            ended, code = os.waitpid(child, os.WNOHANG)
            status = code if ended else None
    finally:
        if status is None:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    if status:
        bound.passed = bound.too_slow
        raise _Stop
