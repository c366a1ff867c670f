"""`explain`: run a script and say what each step did."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from unwrangle.api.running import HowToRun, PathLike, run_and_infer, run_options
from unwrangle.tracer.documents import read_script

if TYPE_CHECKING:
    from unwrangle.core.explanation import Explanation
    from unwrangle.inference.examine import Examined


def explain(
    path: PathLike,
    *,
    data: bool = True,
    watchers: Sequence[Callable[[Examined], None]] = (),
    **how: Unpack[HowToRun],
) -> Explanation:
    """Run a script, R Markdown file or notebook once, and say what each step did to its tables.

    With `data=False` the result holds no value from the data. Each of `watchers` is called as
    a step is explained. If the script fails, the result has the steps so far and its `error`.
    """
    return run_and_infer(read_script(Path(path)), run_options(how), data=data, watchers=watchers)
