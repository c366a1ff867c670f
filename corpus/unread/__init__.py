"""Calls that no reader knows, where only the tables and the ranking can give the type.

A line is `function | type | code`, with the idioms' placeholders. The functions are those of real
packages, and the verbs in `corpus/preludes/packages.*`, which stand for a package of one's own.
"""

from __future__ import annotations

import re
import zlib
from pathlib import Path

from corpus.idioms import Idiom, read_idioms

_FILES = {"R packages": "r.txt", "pandas packages": "python.txt"}


def read_calls(*, held_out: bool) -> list[Idiom]:
    """About half of the functions are held out, by a hash of the name. No idiom calls those."""
    taught = {name for idiom in read_idioms() for name in re.findall(r"[\w.]+", idiom.text)}
    taught |= {name.rpartition(".")[2] for name in taught}
    calls = []
    for dialect, file in _FILES.items():
        for line in Path(__file__).with_name(file).read_text("utf-8").splitlines():
            function, step_type, text = line.split(" | ", 2)
            if held_out == (zlib.crc32(function.encode()) % 2 == 0 and function not in taught):
                calls.append(Idiom(step_type, dialect, text))
    return calls
