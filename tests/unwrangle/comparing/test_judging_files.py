"""Each case writes a file of its own, and all of them run as one pair of scripts."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from unwrangle import compare

TABLE = pd.DataFrame({"id": range(1, 7), "shop": list("abcabc"), "kg": [1.5, 7, None, 2, 1, 3]})
OPENING = "import json, os, sqlite3, subprocess\nimport pandas as pd\nd = pd.read_csv('in.csv')\n"
BOOK = (
    "with pd.ExcelWriter(F) as w:\n"
    "    d.to_excel(w, sheet_name='all'); d.head({}).to_excel(w, sheet_name='top')"
)
VERSIONS = {
    "appended.csv": ("d.to_csv(F, mode='a')", "d.to_csv(F)", "differ"),
    "zero.csv": ("d.to_csv(F)", "d.to_csv(F, na_rep='0')", "differ"),
    "gap.csv": ("d.to_csv(F)", "d.to_csv(F, na_rep='NA', quoting=1)", "agree"),
    "headless.csv": ("d.to_csv(F)", "d.to_csv(F, header=False)", "differ"),
    "renamed.csv": ("d.to_csv(F)", "d.rename(columns=str.upper).to_csv(F)", "differ"),
    "turned.csv": ("d.to_csv(F)", "d.iloc[:, ::-1].to_csv(F)", "differ"),
    "separated.csv": ("d.to_csv(F)", "d.to_csv(F, sep=';')", "differ"),
    "id.csv": ("d.assign(n=2**53 + 1).to_csv(F)", "d.assign(n=2.0**53).to_csv(F)", "differ"),
    "late.parquet": (
        "for i in range(9): d.assign(x=i).to_parquet(F)",
        "for i in range(9): d.assign(x=min(i, 7)).to_parquet(F)",
        "differ",
    ),
    "typed.parquet": ("d.to_parquet(F)", "d.astype({'id': str}).to_parquet(F)", "differ"),
    "pieces": ("d.to_parquet(F, partition_cols=['shop'])",) * 2 + ("agree",),
    "fewer": (
        "d.to_parquet(F, partition_cols=['shop'])",
        "d[1:].to_parquet(F, partition_cols=['shop'])",
        "differ",
    ),
    "book.xlsx (top)": (BOOK.format(2), BOOK.format(3), "differ"),
    "history.db (t)": (
        "d.to_sql('t', sqlite3.connect(F), if_exists='append', index=False)",
        "d.to_sql('t', sqlite3.connect(F), if_exists='replace', index=False)",
        "differ",
    ),
    "laid_out.json": (
        "json.dump(dict(a=1, b=0.1 + 0.2), open(F, 'w'))",
        "json.dump(dict(b=0.3, a=1.0), open(F, 'w'), indent=2)",
        "agree",
    ),
    "value.json": ("json.dump([1, 2], open(F, 'w'))", "json.dump([1, 3], open(F, 'w'))", "differ"),
    "text.json": ("json.dump('1.10', open(F, 'w'))", "json.dump('1.1', open(F, 'w'))", "differ"),
    "packed.csv.gz": ("d.to_csv(F)", "d.to_csv(F, compression=None)", "differ"),
    "zone.parquet": (
        "d.assign(t=pd.Timestamp(0, tz='UTC')).to_parquet(F)",
        "d.assign(t=pd.Timestamp(0, tz='Asia/Tokyo')).to_parquet(F)",
        "differ",
    ),
    "child.txt": ("os.system(f'echo 5 > {F}')", "os.system(f'echo 6 > {F}')", "differ"),
    "list.pkl": ("pd.to_pickle([1], F)", "pd.to_pickle([2], F)", "not_compared"),
    "second_only.txt": ("", "open(F, 'w').close()", "differ"),
    "removed.txt": ("", "os.remove(F)", "differ"),
}
PORTS = {
    "labelled.csv": ("write.csv(d, F)", "d.to_csv(F, index=False)", "agree"),
    "spelt.tsv": (
        "write.table(cbind(d, x = d$id / 3, big = d$id > 3), F, sep = '\\t')",
        "d.assign(x=d.id / 3, big=d.id > 3).to_csv(F, sep='\\t')",
        "agree",
    ),
    "headless.csv": (
        "write.table(d[3:6, ], F, sep = ',', row.names = FALSE, col.names = FALSE)",
        "d[2:].to_csv(F, index=False, header=False)",
        "agree",
    ),
    "report.txt": (
        "cat(1 / 3, TRUE, NA, '\\n', file = F)",
        "open(F, 'w').write('0.3333333 True nan')",
        "agree",
    ),
    "namibia.csv": ("write.csv(cbind(d, c = 'NA'), F)", "d.assign(c=None).to_csv(F)", "differ"),
    "unsaved.csv": ("write.csv(d, F)", "", "differ"),
    "figure.pdf": ("pdf(F); plot(1); dev.off()", "open(F, 'w').write('%PDF')", "not_comparable"),
}


def verdicts(folder, cases, first, opening):
    TABLE.to_csv(folder / "in.csv", index=False)
    TABLE.to_csv(folder / "appended.csv")
    (folder / "removed.txt").write_text("old")
    with closing(sqlite3.connect(folder / "history.db")) as connection:
        TABLE.to_sql("t", connection, index=False)
    for side, (script, start) in enumerate(((first, opening), ("b.py", OPENING))):
        code = "".join(f"F = '{name.split()[0]}'\n{case[side]}\n" for name, case in cases.items())
        (folder / script).write_text(start + code)
    comparison = compare(folder / first, folder / "b.py", cwd=folder)
    return {result.name: result.verdict for result in comparison.results}


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    return verdicts(tmp_path_factory.mktemp("versions"), VERSIONS, "a.py", OPENING)


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    return verdicts(tmp_path_factory.mktemp("ports"), PORTS, "a.R", "d <- read.csv('in.csv')\n")


@pytest.mark.parametrize("name", VERSIONS)
def test_two_versions_of_a_script(versions, name):
    assert versions[name] == VERSIONS[name][2]


@pytest.mark.parametrize("name", PORTS)
def test_a_script_and_its_port(ports, name):
    assert ports[name] == PORTS[name][2]
