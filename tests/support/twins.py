"""A step of every type in both languages, traced once for all the tests that use them."""

from functools import cache
from pathlib import Path

from support.running import trace_code
from unwrangle.api.languages import read_step
from unwrangle.core.event import StepRan
from unwrangle.core.table import Table
from unwrangle.inference.examine import examine
from unwrangle.inference.types.catalogue import TYPES

FOLDER = Path(__file__).parent.parent / "inference" / "twins"
SCRIPTS = {"r": ("steps.R", ".R"), "python": ("steps.py.txt", ".py")}


@cache
def twin_steps(language):
    """By type, the last step of the line that names it."""
    file, suffix = SCRIPTS[language]
    code = (FOLDER / file).read_text("utf-8")
    labels = [line.rpartition("# ")[2] for line in code.splitlines()]
    steps = [event for event in trace_code(code, suffix) if isinstance(event, StepRan)]
    found = {labels[step.site.span.place.line - 1]: step for step in steps}
    return {name: found[name] for name in TYPES}


def reading_of(ran, read=read_step, outputs=None):
    names = {value.id: name for name, value in ran.values.items() if isinstance(value, Table)}
    names = {key: name for key, name in names.items() if name.isidentifier()}
    return examine(ran.inputs, ran.outputs if outputs is None else outputs, ran, read, names=names)
