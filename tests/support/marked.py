"""Data whose every value can be recognised in an output, and scripts that spread it about."""

import random
import re
from pathlib import Path

MARK = re.compile(r"zq|[57],?731|187\d-\d\d|\b187[0-3]\b", re.IGNORECASE)
"""Texts hold `zq`, numbers begin with 7731 or 5731, and dates lie in the 1870s."""


def write_data(folder, seed):
    chance = random.Random(seed)

    def word():
        return "Zq" + "".join(chance.choices("abcdefgh", k=4))

    clinics, codes = [word() for _ in range(3)], [f"5731{n}" for n in chance.sample(range(99), 3)]
    rows = [
        f"{word().upper()}{n},{clinics[n % 3]},{chance.choice(codes)},"
        + ("" if n % 9 == 3 else f"7731{chance.uniform(10, 99):.2f}")
        + f",187{chance.randrange(4)}-0{chance.randint(1, 9)}-1{chance.randint(3, 9)}\n"
        for n in range(30)
    ]
    for name in ("out", "parts"):
        Path(folder, name).mkdir(exist_ok=True)
    header = "pid,clinic,code,fee,seen\n"
    Path(folder, "pat.csv").write_text(header + "".join(rows))
    Path(folder, "bare.csv").write_text("".join(rows))
    for clinic in clinics:
        Path(folder, "parts", f"{clinic}.csv").write_text(header + "".join(rows[:4]))


def marked_script(suffix, seed):
    """Every idiom of a language, in an order that the seed gives."""
    idioms = Path(__file__).with_name("marked_r.txt" if suffix == ".R" else "marked_python.txt")
    head, rest = idioms.read_text().split("\n\n")
    lines = rest.splitlines()
    return "\n".join([head, *random.Random(seed).sample(lines, len(lines)), ""])


def assert_unmarked(text):
    found = MARK.search(text)
    assert not found, text[max(found.start() - 200, 0) : found.end() + 100]
