"""`follow`: where did my row go, and where did this one come from?"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from unwrangle.api.running import HowToRun, PathLike, Watchers, run_and_infer, run_options
from unwrangle.core.errors import Refusal
from unwrangle.inference.findings.kinds import KINDS
from unwrangle.inference.follow.journey import Journey
from unwrangle.inference.follow.watch import Follower
from unwrangle.inference.target import target_in
from unwrangle.privacy import Privacy
from unwrangle.tracer.documents import read_script


def follow(
    path: PathLike,
    where: Mapping[str, object],
    *,
    backward: bool = False,
    line: int | None = None,
    cell: int | None = None,
    watchers: Watchers = (),
    **how: Unpack[HowToRun],
) -> Journey:
    """Run a script once, and say what each step did with the rows that have these values.

    They are sought in the first table that has them, and followed both ways from there. With
    `backward` they are sought in the last such table, and with `line` (in a notebook, of `cell`) in
    the one that is made there, and followed back to their sources. None is the missing value.
    """
    if not where:
        raise Refusal("No row is named. Give at least one column with its value.")
    script, options = read_script(Path(path)), run_options(how)
    wanted = {str(name): "NA" if value is None else str(value) for name, value in where.items()}
    at = target_in(script, line, cell)
    privacy, ignore = Privacy(), set(KINDS) - {"unexamined"}
    with TemporaryDirectory(prefix="unwrangle-") as folder:
        follower = Follower(wanted, Path(folder), backward=backward, at=at)
        watchers = [follower, *watchers]
        told = run_and_infer(script, options, privacy=privacy, watchers=watchers, ignore=ignore)
        with privacy.refusals():
            return privacy.redact(follower.journey(told))
