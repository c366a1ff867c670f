"""The page that links the reports of many scripts."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from unwrangle.core.outcome import Outcome, handovers
from unwrangle.report.html.pages import page
from unwrangle.wording.counts import count


def to_index(outcomes: Sequence[Outcome], top: Path, file_name: Callable[[Path], str]) -> str:
    """Scripts are shown from the folder `top`, and data files by `file_name`."""
    return page(
        "index.html",
        top.resolve().name,
        outcomes=outcomes,
        handovers=handovers(outcomes),
        reports={outcome.script: outcome.report for outcome in outcomes},
        shown=lambda path: os.path.relpath(path.resolve(), top.resolve()),
        file_name=file_name,
        tally=lambda kinds: Counter(kinds).most_common(),
        count=count,
    )
