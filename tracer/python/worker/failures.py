"""The script's own error: where it happened, and its traceback without our frames."""

from __future__ import annotations

import os
import sys
from types import TracebackType

from .recorder import Recorder
from .texts import texts_in

OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_MOST_FRAMES = 10


def report_failure(recorder: Recorder, error: BaseException) -> None:
    message = {"kind": "failure", "message": _summary(error), "program": None, "line": 0}
    places = [(link.tb_frame.f_code.co_filename, link.tb_lineno) for link in _links(error)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    for file, line in places:
        if file in recorder.programs:
            message.update(program=recorder.programs[file], line=line)
    # The message may quote a secret that is held by a function on the way.
    frames = {link.tb_frame: None for link in _links(error)}
    own = [frame for frame in frames if frame.f_code.co_filename in recorder.programs]
    recorder.link.send(message, *(texts_in(frame.f_locals) for frame in own[-_MOST_FRAMES:]))


def print_traceback(error: BaseException) -> None:
    seen, waiting = set(), [error]
    while waiting:
        if id(cause := waiting.pop()) not in seen:
            seen.add(id(cause))
            drop_our_frames(cause)
            waiting += filter(None, (cause.__cause__, cause.__context__))
    sys.last_type, sys.last_value = type(error), error
    sys.excepthook(type(error), error, error.__traceback__)


def _summary(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        if isinstance(error.code, int):
            return f"The script ended with exit status {error.code:d}."
        return str(error.code).strip() or "The script ended with exit status 1."
    try:
        text = str(error)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _links(error: BaseException) -> list[TracebackType]:
    links, link = [], error.__traceback__
    while link:
        links.append(link)
        link = link.tb_next
    return links


def drop_our_frames(error: BaseException) -> None:
    rest, is_ours = None, False
    for link in reversed(_links(error)):
        file = link.tb_frame.f_code.co_filename
        # Python hides its import machinery, unless a frame of ours stands in the middle of it.
        hidden = is_ours and file.startswith("<frozen importlib")
        is_ours = hidden or file.startswith(OUR_FOLDER)
        if not is_ours:
            link.tb_next, rest = rest, link
    error.__traceback__ = rest
