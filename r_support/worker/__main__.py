"""Starts R as Rscript would, and runs the script in it."""

from __future__ import annotations

import os
import sys

from unwrangle.tracer.worker.files import Files
from unwrangle.tracer.worker.link import Link

_FROM_THE_LAUNCHER = ("R_HOME", "R_SHARE_DIR", "R_INCLUDE_DIR", "R_DOC_DIR", "R_ARCH", "SED")
_FROM_THE_GUARD = ("TMPDIR", "PWD")


def main() -> None:
    link = Link.from_environment()
    start = link.receive()
    if not start:
        return
    try:
        from unwrangle.r_support.worker import api
    except (ImportError, OSError, AttributeError) as error:
        link.send({"kind": "refusal", "message": _cannot_embed(error)})
        return
    _restore(start["environment"])
    api.start(start["arguments"], link.settings["temporary"])

    from unwrangle.r_support.worker.console import Console
    from unwrangle.r_support.worker.hooks import Hooks
    from unwrangle.r_support.worker.recorder import Recorder

    api.load("code.R", "tables.R", "values.R", "hooks.R", "console.R", "document.R")
    api.expose("replace_body", api.replace_body)
    api.expose("replace_parts", api.replace_parts)
    api.call("leave_uncompiled")
    files = Files(link)
    recorder = Recorder(link, files, start["switch_prefix"])
    Hooks(link, files, recorder)
    if run := link.receive():
        console = Console(link, recorder, run)
        if start["keeps_steps"]:
            from unwrangle.r_support.worker.rerun import Reruns

            console.afterwards = Reruns(link, recorder.steps).serve
        console.run()


def _restore(environment: dict[str, str]) -> None:
    """Take back what `R CMD` and Python have set and Rscript would not."""
    for name in list(os.environ):
        if name in (*_FROM_THE_LAUNCHER, *_FROM_THE_GUARD) or name.endswith("LIBRARY_PATH"):
            environment[name] = os.environ[name]
    os.environ.clear()
    os.environ.update(environment)


def _cannot_embed(error: Exception) -> str:
    home = os.environ.get("R_HOME")
    if isinstance(error, OSError):
        return (
            f"rpy2 cannot load the R in {home}: {error}\n"
            "It needs an R that was built as a shared library (--enable-R-shlib), as those of "
            "CRAN, conda-forge and Linux distributions are. Name one with --r."
        )
    return (
        f"The rpy2 in {sys.prefix} does not fit the R in {home}: {error}\n"
        "Install the one that was tested (pip install 'unwrangle[r]'), and use R 4.2 or later."
    )


if __name__ == "__main__":
    main()
    # Python's own shutdown would free objects that R still refers to.
    os._exit(0)
