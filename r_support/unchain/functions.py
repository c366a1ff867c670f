"""Asking the user's R how functions treat their arguments. It reads their code, in judge/."""

from __future__ import annotations

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

from unwrangle.r_support.installation import find_rscript

Timing = Literal["first", "maybe", "late", "unknown"]
Kind = Literal["table", "formula", ""]
"""What picks among methods: the argument is a table, or the call's first one is a formula."""

_SECONDS_FOR_AN_ANSWER = 60
_ANSWER = b"unwrangle:"


@dataclass(frozen=True)
class Treatment:
    """What a function does with one argument. The defaults assume the worst."""

    timing: Timing = "unknown"
    """`first`: it surely evaluates it, under no handler and before it has any effect."""
    sees_code: bool = True
    sees_caller: bool = True
    """It may read or change the environment that it is called from."""
    leads: bool = False
    """It evaluates it before its other arguments."""


class InstalledFunctions:
    """A callee is R code, as `filter`, `dplyr::filter` or `function(x) x`."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._answers: dict[tuple[str, ...], list[str]] = {}

    def attach(self, packages: Sequence[str]) -> None:
        self._ask("attach", *packages)

    def define(self, name: str, values: Sequence[str]) -> None:
        """Say what the script assigns to a name. `NA` is a function whose code is not known."""
        self._ask("define", name, *values)

    def packages(self, callee: str) -> list[str]:
        """Where it may come from. The script itself is `.`."""
        return self._ask("packages", callee)

    def acts(self, call: str) -> bool:
        """Whether the call itself may have an effect, whatever its arguments do."""
        return self._ask("acts", call) != ["FALSE"]

    def treatment(self, callee: str, names: Sequence[str], position: int, kind: Kind) -> Treatment:
        """`names` are those of the call's arguments, and `position` picks one of them."""
        answer = self._ask("treats", callee, str(position + 1), kind, *names)
        if not answer:
            return Treatment()
        return Treatment(cast("Timing", answer[0]), *(flag == "TRUE" for flag in answer[1:]))

    def _ask(self, *fields: str) -> list[str]:
        """No words if R cannot tell, as when a package fails to load, crashes or hangs."""
        if fields not in self._answers:
            watchdog = threading.Timer(_SECONDS_FOR_AN_ANSWER, self._process.kill)
            watchdog.start()
            try:
                self._answers[fields] = self._exchange(fields)
            finally:
                watchdog.cancel()
        return self._answers[fields]

    def _exchange(self, fields: Sequence[str]) -> list[str]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        line = " ".join("x" + field.encode(errors="replace").hex() for field in fields)
        with suppress(BrokenPipeError):
            requests.write(f"{line}\n".encode())
            requests.flush()
        answer = next((line for line in answers if line.startswith(_ANSWER)), b"")
        return answer.decode(errors="replace").split()[1:]


@contextmanager
def installed_functions(r: str | None) -> Iterator[InstalledFunctions]:
    """R starts with no profile and away from the user's folder, so none of their code runs."""
    judge = Path(__file__).absolute().with_name("judge")
    flags = ("--no-init-file", "--no-site-file", "--default-packages=NULL")
    with (
        tempfile.TemporaryDirectory(prefix="unwrangle-") as folder,
        suppress(BrokenPipeError),
        subprocess.Popen(
            [find_rscript(r), *flags, judge / "main.R", judge],
            cwd=folder,
            env={**os.environ, "LC_ALL": "C.UTF-8", "R_ENABLE_JIT": "0", "TMPDIR": folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):
        try:
            yield InstalledFunctions(process)
        finally:
            process.kill()
