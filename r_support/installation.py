"""Finding the user's R."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from unwrangle.core.errors import Refusal


def find_rscript(r: str | None = None) -> str:
    """The Rscript that belongs to `r`, which may name R, Rscript or the folder R is installed in.

    By default it is the one on PATH, then the one in R_HOME, then the one beside this Python.
    """
    if r is None:
        homes = [home for home in (os.environ.get("R_HOME"), sys.prefix) if home]
        if found := shutil.which("Rscript") or _rscript_in([Path(home, "bin") for home in homes]):
            return found
        raise Refusal(
            "R code needs R, and there is no Rscript on PATH. Install R 4.2 or later "
            "(https://cran.r-project.org), or name yours with --r."
        )
    folders = []
    if (named := Path(r).expanduser()).is_dir():
        folders = [named / "bin", named]
    elif (program := shutil.which(named)) and Path(program).name.lower().startswith("rscript"):
        return os.path.abspath(program)
    elif program and Path(program).resolve().stem == "R":
        folders = [Path(program).resolve().parent]
    if found := _rscript_in(folders):
        return found
    raise Refusal(f"{r} is not R. Give --r the path of R, of Rscript or of R's home folder.")


def _rscript_in(folders: list[Path]) -> str | None:
    found = shutil.which("Rscript", path=os.pathsep.join(map(str, folders)))
    return found and os.path.abspath(found)


def find_r(r: str | None = None) -> str:
    """The launcher that stands beside Rscript, and sets the variables that R needs."""
    rscript = Path(find_rscript(r))
    for folder in (rscript.parent, rscript.resolve().parent):
        if found := shutil.which("R", path=folder):
            return found
    raise Refusal(f"There is no R beside {rscript}. Give --r the path of R's home folder.")
