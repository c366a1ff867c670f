"""Pipelines composed at random give R's tables, on the data and on its probes."""

import os
import random

from support.trips import failures, ported

SEED = int(os.environ.get("UNWRANGLE_SEED", 1))
NUMBERS = (
    "{n} + {m}", "{n} / {m}", "{n} %/% 2", "{n} %% 3", "round({n}, 1)", "abs({n}) * -2",
    "lag({n})", "cumsum({n})", "min_rank({n})", "row_number()", "coalesce({n}, {m}, 0)",
    "ifelse({test}, {n}, 0)", "pmin({n}, {m})", "{n} - {total}", "nchar({t})",
)  # fmt: skip
TEXTS = (
    "toupper({t})", "paste({t}, {n})", "substr({t}, 1, 2)", 'if_else({test}, {t}, "other")',
    'case_when({test} ~ "yes", {n} > 2 ~ "big")', 'sub("[aeo]", "_", {t})', "lead({t})",
)  # fmt: skip
TESTS = (
    "{n} > 2", "!({n} <= {m})", '{t} != "Oslo"', "is.na({n})", '{t} %in% c("bus", "Oslo", NA)',
    '{n} > 1 | {t} == "tram"', 'grepl("o", {t})', "between({n}, 2, 8)",
)  # fmt: skip
TOTALS = (
    "sum({n})", "mean({n}, na.rm = TRUE)", "median({n})", "n()", "n_distinct({t})", "first({n})",
    "sd({n}, na.rm = TRUE)", "sum(is.na({t}))", "last({n})",
)  # fmt: skip


class Pipeline:
    def __init__(self, chance):
        self.chance = chance
        self.numbers, self.texts = ["id", "km", "fare"], ["city", "mode", "code"]
        self.made = 0

    def __getitem__(self, hole):
        forms = {"test": TESTS, "total": TOTALS, "number": NUMBERS, "text": TEXTS}.get(hole)
        if forms:
            return self.chance.choice(forms).format_map(self)
        return self.chance.choice(self.texts if hole == "t" else self.numbers)

    def stage(self):
        self.made += 1
        new, key, kind = f"v{self.made}", self["t"], self.chance.randrange(9)
        if kind < 3:
            code = f"mutate({new} = {self['text' if kind == 0 else 'number']})"
            (self.texts if kind == 0 else self.numbers).append(new)
        elif kind == 3:
            code = f"group_by({key}) %>% summarise({new} = {self['total']}, n{new} = n())"
            self.numbers, self.texts = [new, f"n{new}"], [key]
        else:
            code = self.chance.choice((
                "filter({test})", "filter({test})", "arrange(desc({n}), {t})", "arrange({t})",
                "group_by({t})", "group_by({t})", "ungroup()", "slice_max({n}, n = 3)",
                "distinct({t}, .keep_all = TRUE)", "slice_head(n = 9)", "drop_na({n})",
                'fill({n}, .direction = "downup")', "relocate({t})",
            )).format_map(self)  # fmt: skip
        return code


def test_random_pipelines_agree_with_r(tmp_path):
    chance = random.Random(SEED)
    lines = ["library(dplyr); library(tidyr)", 'trips <- readr::read_csv("trips.csv")']
    for number in range(25):
        pipeline = Pipeline(chance)
        lines.append(" %>% ".join([f"t{number} <- trips", *(pipeline.stage() for _ in range(5))]))
    result = ported(tmp_path, "\n".join(lines))
    assert result.error is None
    assert failures(result) == []
    assert sum(step.probes for step in result.steps) > 250
