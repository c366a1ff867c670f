"""What the process that runs a port is told of R's run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from unwrangle.core.event import Value
from unwrangle.core.table import Table


class Expected(NamedTuple):
    """One pass of R through a step."""

    number: int
    values: Mapping[str, Value]
    inputs: tuple[Table, ...]
    outputs: tuple[Table, ...]
    by_chance: bool
    file: str | None = None
    """The path of what a save wrote, where it wrote to scratch."""


class Check(NamedTuple):
    """One translation of a step. The fields are those of `translation.Step`, with final names."""

    site: int
    code: str
    tables: Mapping[str, str]
    variables: Mapping[str, tuple[str, str]]
    unreproducible: tuple[str, ...]
    has_row_names: tuple[str, ...]
    shape: str
    gives_index: bool
    is_stub: bool
    is_repeated: bool
    is_varied: bool
    """Its probes stand on another pass than the first, whose variables may differ."""
    has_effects: bool
    """It is not known to be harmless, so it runs only where the script itself reaches it."""
    serves: frozenset[int]
    rehearsal: Expected | None
    probes: tuple[tuple[str, Expected], ...]


class Job(NamedTuple):
    sources: Mapping[str, str]
    checks: Mapping[int, Check]
    passes: Mapping[int, tuple[Expected, ...]]
    tables: Mapping[str, Table]
    """The top-level tables at the end."""
    files: Mapping[str, tuple[str, str]]
    """For each data file that R wrote: where the port is to write it, and R's version."""
    home: str
    """Stands for the folder of the port."""
    cells: int
    """The size of the whole job, by which a step's time and memory are bounded."""
    arguments: tuple[str, ...]
