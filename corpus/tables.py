"""Filling an idiom's placeholders with the names, values and small tables of one subject.

Tables
    DF      records, with the columns that the idiom names and some more
    MORE    other records with the same columns; DUPS has repeated rows
    REF     GROUP, LABEL, RATE, a row for each group; KEYS is the same with KEY for GROUP
    BYID    ID, RATE, for some of DF's records and some others
    SIDE    LABEL, RATE, as long as DF
    WIDE    NAME, Y1, Y2, Y3          LONG  GROUP, KIND, NUM          NUMS  NUM, COUNT, GAP
Columns of DF
    ID, NAME (two words), GROUP and KIND (few values), NUM, COUNT, GAP (numbers, some missing),
    NOTE (text, some missing), CODE (AB-123), DAY (a date as text), WHEN (a date), TAGS (a;b),
    SIZE (12 kg)
Values
    G1, G2 of GROUP; K1, K2 of KIND; MID, a middling NUM; WORD, a text that no table holds
Others
    OUT, a new table; NEW and NEW2, new columns; FILE, a file that holds DF
"""

from __future__ import annotations

import datetime
import itertools
import random
import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

from corpus.idioms import Idiom

TABLES = ("DF", "MORE", "DUPS", "REF", "BYID", "KEYS", "SIDE", "WIDE", "LONG", "NUMS")
RECORD = ("ID", "NAME", "GROUP", "KIND", "NUM", "COUNT", "GAP", "NOTE", "CODE", "DAY", "WHEN",
          "TAGS", "SIZE")  # fmt: skip
COLUMNS = (*RECORD, "LABEL", "RATE", "KEY", "Y1", "Y2", "Y3", "NEW", "NEW2")
PLACEHOLDERS = (*TABLES, "OUT", *COLUMNS, "WORD")
VALUES = ("G1", "G2", "K1", "K2", "MID", "WORD")
SUBJECTS = list(tomllib.loads(Path(__file__).with_name("subjects.toml").read_text()).values())

OWN_WORDS = {
    word
    for subject in SUBJECTS
    for word in (*subject["names"].split(), *subject["groups"], *subject["kinds"])
}
"""The word vectors leave these out. They would give types away: `revenue` is always new."""
TINY = len(SUBJECTS)
"""The variant whose tables are small enough to show whole."""
VARIANTS = range(TINY + 1)

_PLACEHOLDER = re.compile(rf"\b({'|'.join((*PLACEHOLDERS, *VALUES, 'FILE'))})\b")
_JOINED_ON = {"REF": {"GROUP"}, "KEYS": {"GROUP"}, "BYID": {"ID"}, "LONG": {"GROUP", "KIND"}}
_FIRST_NAMES = ("Ana", "Bo", "Chen", "Dara", "Emeka", "Farid", "Greta", "Hiro", "Ines", "Jonas")
_LAST_NAMES = ("Abara", "Berg", "Costa", "Dube", "Eriksen", "Fontaine", "Gill", "Haddad", "Ito")

Row = dict[str, Any]


def placeholders(text: str) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(text)))


class Filling:
    """One variant of an idiom. The same idiom and variant always give the same tables."""

    def __init__(self, idiom: Idiom, variant: int) -> None:
        self.idiom, self.variant = idiom, variant
        self.subject = subject = SUBJECTS[variant % len(SUBJECTS)]
        self.stem = f"t{idiom.seed:08x}_{variant}"
        self.words: dict[str, str] = {
            **dict(zip(PLACEHOLDERS, subject["names"].split(), strict=True)),
            **dict(zip(("G1", "G2"), subject["groups"], strict=False)),
            **dict(zip(("K1", "K2"), subject["kinds"], strict=False)),
            "MID": str(subject["middle"]),
            "FILE": self.stem,
        }
        self._random = random.Random(idiom.seed + variant)

    def fill(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self.words[found[0]], text)

    @cached_property
    def tables(self) -> dict[str, list[Row]]:
        """The tables that the idiom names, with placeholders for the names of their columns."""
        chance, named = self._random, set(placeholders(self.idiom.text))
        wanted = set(RECORD) & named.union(*(_JOINED_ON.get(name, ()) for name in named))
        if tiny := self.variant == TINY:
            spare = [name for name in ("ID", "GROUP", "NUM", "COUNT") if name not in wanted]
            wanted |= set(spare[: max(0, 4 - len(wanted))])
        else:
            wanted |= set(chance.sample(RECORD, chance.choice((5, 5, 7, 10))))
        columns = [name for name in RECORD if name in wanted]
        if not tiny and chance.random() < 0.5:
            chance.shuffle(columns)
        records = self._records(6 if tiny else chance.choice((8, 10, 14, 20, 30)), first=1)
        groups = self.subject["groups"]
        groups = groups[:4] if not tiny and chance.random() < 0.3 else [*groups[:2], *groups[3:]]
        others = self._records(2 if tiny else chance.randint(3, 12), first=101)
        matched = records if chance.random() < 0.3 else records[2:] + others[:2]
        crossed = list(itertools.product(groups[: 2 if tiny else 4], self.subject["kinds"]))
        crossed = crossed[: chance.choice((-1, None))]

        def only(rows: list[Row], names: list[str]) -> list[Row]:
            return [{name: row[name] for name in names} for row in rows]

        tables = {
            "DF": only(records, columns),
            "MORE": only(others, columns),
            "DUPS": only([*records[:4], records[1], *records[4:], *records[3:5]], columns),
            "REF": [{"GROUP": group, **self._extras()} for group in groups],
            "KEYS": [{"KEY": group, **self._extras()} for group in groups],
            "BYID": [{"ID": row["ID"], "RATE": self._extras()["RATE"]} for row in matched],
            "SIDE": [self._extras() for _ in records],
            "WIDE": [
                {"NAME": row["NAME"], **{year: self._number() for year in ("Y1", "Y2", "Y3")}}
                for row in records[: 2 if tiny else chance.randint(4, 9)]
            ],
            "LONG": [{"GROUP": g, "KIND": k, "NUM": self._number()} for g, k in crossed],
            "NUMS": only(records[:12], ["NUM", "COUNT", "GAP"]),
        }
        return {name: rows for name, rows in tables.items() if name in named or name == "DF"}

    def _number(self) -> float:
        return round(self._random.uniform(0.2, 1.8) * float(self.subject["middle"]), 2)

    def _extras(self) -> Row:
        chance = self._random
        return {"LABEL": chance.choice(_LAST_NAMES), "RATE": round(chance.uniform(0.01, 0.99), 3)}

    def _records(self, count: int, first: int) -> list[Row]:
        chance, subject = self._random, self.subject

        def each_of(values: list[str]) -> list[str]:
            drawn = (values + chance.choices(values, k=count))[:count]
            return chance.sample(drawn, count)

        def day() -> datetime.date:
            return datetime.date(2019, 1, 1) + datetime.timedelta(chance.randrange(1000))

        people = chance.sample(list(itertools.product(_FIRST_NAMES, _LAST_NAMES)), count)
        groups, kinds = each_of(subject["groups"][:4]), each_of(subject["kinds"])
        gaps, blanks = (chance.sample(range(1, count), max(1, count // 5)) for _ in range(2))
        return [
            {
                "ID": first + at,
                "NAME": " ".join(people[at]),
                "GROUP": groups[at],
                "KIND": kinds[at],
                "NUM": self._number(),
                "COUNT": chance.randint(1, 9),
                "GAP": None if at in gaps else self._number(),
                "NOTE": None if at in blanks else chance.choice(subject["words"]),
                "CODE": f"{''.join(chance.sample('ABKMRTX', 2))}-{chance.randint(100, 999)}",
                "DAY": f"{day():%Y/%m/%d}",
                "WHEN": day(),
                "TAGS": ";".join(
                    chance.sample(subject["words"], chance.randint(1, 3) if at else 2)
                ),
                "SIZE": f"{chance.randint(2, 250)} {subject['unit']}",
            }
            for at in range(count)
        ]
