"""The page that links the reports of many scripts."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from unwrangle.core.outcome import Outcome, handovers
from unwrangle.report import wording
from unwrangle.report.html.pages import page


def to_index(outcomes: Sequence[Outcome], top: Path) -> str:
    """Paths are shown from the folder `top`."""
    return page(
        "index.html",
        top.resolve().name,
        outcomes=outcomes,
        handovers=handovers(outcomes),
        reports={outcome.script: outcome.report for outcome in outcomes},
        shown=lambda path: os.path.relpath(path.resolve(), top.resolve()),
        tally=lambda kinds: Counter(kinds).most_common(),
        counted=wording.counted,
    )
