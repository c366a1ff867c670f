"""Making sure that Ctrl-C, or being told to end, stops the command and tidies up."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_AGAIN_SECONDS, _MOST_TRIES = 0.5, 6


@contextmanager
def interruptible() -> Iterator[None]:
    """Raises `KeyboardInterrupt` until it gets out, since a library's import can swallow it."""
    heard, raised = False, 0

    def interrupt(*_: object) -> None:
        nonlocal heard, raised
        heard = True
        signal.setitimer(signal.ITIMER_REAL, _AGAIN_SECONDS)
        if bounds := sys.modules.get("unwrangle.core.bounds"):  # a handler must not import
            bounds.interrupt_other_threads()
        if not _is_leaving(sys.exception()):
            if (raised := raised + 1) > _MOST_TRIES:
                os._exit(130)  # compiled code that calls back into Python may drop every one
            raise KeyboardInterrupt

    for sign in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM):
        if signal.getsignal(sign) is not signal.SIG_IGN:  # nohup asks to go on
            signal.signal(sign, interrupt)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        if heard:
            # An interrupt that passed through an `exec` of text, as in making a dataclass, is noted
            # as unhandled, and Python would die of SIGINT at exit. The next `exec` clears that.
            exec("")
            raise KeyboardInterrupt


def _is_leaving(error: BaseException | None) -> bool:
    """Whether an interrupt is on its way out, and so must be left to end the worker."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _is_leaving(error.__context__)
    )
