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
    file: bytes | None = None
    """What a save wrote, where it wrote to scratch."""


class Check(NamedTuple):
    """One translation of a step. The fields are those of `translation.Step`, with final names."""

    site: int
    code: str
    tables: Mapping[str, str]
    variables: Mapping[str, tuple[str, str]]
    borrowed: tuple[str, ...]
    indexed: tuple[str, ...]
    shape: str
    gives_index: bool
    is_stub: bool
    is_repeated: bool
    is_varied: bool
    """Its probes stand on another pass than the first, whose variables may differ."""
    serves: frozenset[int]
    rehearsal: Expected | None
    probes: tuple[tuple[str, Expected], ...]


class Job(NamedTuple):
    sources: Mapping[str, str]
    checks: Mapping[int, Check]
    passes: Mapping[int, tuple[Expected, ...]]
    tables: Mapping[str, Table]
    """The top-level tables at the end."""
    files: Mapping[str, str]
    """The full and the shown path of each data file that R wrote."""
    new_files: tuple[str, ...]
    folder: str
    home: str
    """Stands for the folder of the port."""
    sandbox: str
    arguments: tuple[str, ...]
