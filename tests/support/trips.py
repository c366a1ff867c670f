"""Two months of awkward data for ports, and running a script on either."""

import csv
import datetime
import os
import random
import subprocess
import sys

from unwrangle.api.port import port

CITIES = (["Oslo", "bergen", "Ås", "Bodø", None], ["Oslo", "Alta", "bergen", "None", "", None])


def lay_out(folder, month=0):
    """The second month has other groups, other missing values and fewer rows."""
    chance = random.Random(month)
    folder.mkdir(parents=True, exist_ok=True)
    trips = [
        {
            "id": number,
            "city": chance.choice(CITIES[month]),
            "mode": chance.choice(["bus", "tram", "boat", "Taxi"][month:]),
            "day": datetime.date(2025, 1 + month, 1) + datetime.timedelta(chance.randrange(25)),
            "km": chance.choice([1, 2, 2, 3, 5, 8, 13, None]),
            "fare": chance.choice([0.15, 2.5, 2.5, 10, 100000, -1, None]),
            "code": chance.choice(["a-1", "b-22", "c-3-x", "007", None]),
        }
        for number in range(1, 41 - 15 * month)
    ]
    cities = [{"city": city, "size": n} for n, city in enumerate(["Oslo", "Alta", "Ås", "Oslo"])]
    for name, rows in (("trips", trips), ("cities", cities)):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows({k: "NA" if v is None else v for k, v in r.items()} for r in rows)
    return folder


def ported(folder, code, suffix=".R", output="port.py", **options):
    script = lay_out(folder) / f"script{suffix}"
    script.write_text(code, "utf-8")
    with open(os.devnull, "w") as nowhere:
        quiet = {"stdout": nowhere.fileno(), "stderr": nowhere.fileno()}
        return port(script, folder / output, cwd=folder, **quiet, **options)


def run_in(folder, script):
    program = "Rscript" if script.suffix == ".R" else sys.executable
    return subprocess.run([program, script], cwd=folder, capture_output=True, text=True)


def failures(result):
    failing = [s for s in result.steps if s.verdict in ("differs", "not_ported")]
    return [*(f"{step.r}: {step.reason}" for step in failing), *result.faults]
