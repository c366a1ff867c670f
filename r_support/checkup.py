"""What `doctor` says of R: which one was found, and whether a script can be traced in it."""

from __future__ import annotations

import tempfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from unwrangle.core.errors import Refusal
from unwrangle.core.event import Finished, RunOptions, StepRan
from unwrangle.r_support.installation import find_rscript
from unwrangle.r_support.trace import trace
from unwrangle.tracer.documents import read_script


class FoundR(NamedTuple):
    rscript: str | None = None
    rpy2: str | None = None
    version: str | None = None
    libraries: tuple[str, ...] = ()
    """Where it looks for packages when it starts in the current folder."""
    problem: str | None = None
    """Why R scripts cannot be run, and how to mend that."""


def check_r(r: str | None = None) -> FoundR:
    """Trace one small step with this R, and report what was found on the way."""
    found = FoundR(rpy2=next((one.version for one in metadata.distributions(name="rpy2")), None))
    try:
        found = found._replace(rscript=find_rscript(r))
        script = read_script(Path(__file__).with_suffix(".R"))
        with tempfile.TemporaryFile() as output:
            options = RunOptions(r=r, stdout=output.fileno(), stderr=output.fileno(), time_limit=60)
            with trace(script, options) as running:
                events = list(running)
            output.seek(0)
            printed = output.read().decode(errors="replace").strip()
    except Refusal as refusal:
        return found._replace(problem=str(refusal))
    match events:
        case [StepRan(outputs=(table,)), Finished(status=0)]:
            libraries = tuple(table["library"].values.to_pylist())
            return found._replace(version=table["version"].values[0].as_py(), libraries=libraries)
    said = printed or "no step was reported"
    return found._replace(problem=f"R does not run inside rpy2: {said}\nTry another R with --r.")
