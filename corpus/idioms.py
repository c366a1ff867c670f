"""The idioms: a file for each type, a section for each dialect, and a line for each idiom.

Words in capitals are placeholders (see `corpus.tables`). The label is for the idiom's last step;
what stands before a `; ` prepares it. A comment names columns that the table must also have.
"""

from __future__ import annotations

import re
import zlib
from pathlib import Path
from typing import NamedTuple

from unwrangle.core.source import Language

FOLDER = Path(__file__).parent / "idioms"
DIALECTS: dict[str, Language] = {
    "tidyverse": "r",
    "base": "r",
    "data.table": "r",
    "pandas": "python",
    "pandas 1.5": "python",
    "R packages": "r",
    "pandas packages": "python",
}


class Idiom(NamedTuple):
    type: str
    dialect: str
    text: str

    @property
    def language(self) -> Language:
        return DIALECTS[self.dialect]

    @property
    def seed(self) -> int:
        return zlib.crc32(f"{self.dialect} {self.text}".encode())

    @property
    def statements(self) -> list[str]:
        return self.text.split("  # ")[0].split("; ")


def read_idioms() -> list[Idiom]:
    idioms = []
    for path in sorted(FOLDER.glob("*.txt")):
        dialect = ""
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if section := re.fullmatch(r"\[(.+)\]", line):
                dialect = section[1]
            else:
                idioms.append(Idiom(path.stem, dialect, line))
    return idioms
