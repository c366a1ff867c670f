"""What `doctor` says of R: which one was found, and whether a script can be traced in it."""

from __future__ import annotations

import subprocess
import tempfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from unwrangle.core.errors import Refusal
from unwrangle.core.event import Finished, RunOptions, StepRan
from unwrangle.r_support.installation import find_rscript
from unwrangle.r_support.trace import RTrace
from unwrangle.tracer.documents import read_script


class FoundR(NamedTuple):
    rscript: str | None = None
    rpy2: str | None = None
    version: str | None = None
    libraries: tuple[str, ...] = ()
    """Where it looks for packages when it starts in the current folder."""
    problem: str | None = None
    """Why R scripts cannot be run, and how to mend that."""
    losses: tuple[str, ...] = ()
    """What cannot be traced in this R."""


def check_r(r: str | None = None) -> FoundR:
    """Trace one small step with this R, and report what was found on the way."""
    found = FoundR(rpy2=next((one.version for one in metadata.distributions(name="rpy2")), None))
    path = Path(__file__).with_suffix(".R")
    try:
        found = found._replace(rscript=find_rscript(r))
        script = read_script(path)
        with tempfile.TemporaryFile() as output:
            options = RunOptions(r=r, stdout=output.fileno(), stderr=output.fileno(), time_limit=60)
            with RTrace(script, options) as running:
                events = list(running)
            output.seek(0)
            printed = output.read().decode(errors="replace").strip()
    except Refusal as refusal:
        return found._replace(problem=str(refusal))
    match events:
        case [StepRan(outputs=(table,)), Finished(status=0) as end]:
            return found._replace(
                version=table["version"].values[0].as_py(),
                libraries=tuple(table["library"].values.to_pylist()),
                losses=tuple(part.message for part in end.unexamined),
            )
        case [Finished(status=0, unexamined=(first, *_))]:
            return found._replace(problem=f"{first.message}\nUpdate unwrangle, or use --r.")
    failure = getattr(events[-1], "failure", None)
    said = printed or (failure.message if failure else "no step was reported")
    if _fails_alone(find_rscript(r), path):
        remedy = "Look in .Rprofile and .Renviron, here and in your home folder."
        return found._replace(problem=f"R fails as it starts, under Rscript too: {said}\n{remedy}")
    return found._replace(
        problem=f"Rscript works, but not tracing: {said}\nTry another R with --r."
    )


def _fails_alone(rscript: str, path: Path) -> bool:
    try:
        subprocess.run([rscript, path], input=b"", capture_output=True, timeout=60, check=True)
    except subprocess.SubprocessError:
        return True
    return False
