"""Without data, no marked value reaches any output of any command."""

import datetime
import pickle
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.marked import MARK, assert_unmarked, marked_script, write_data
from support.running import command, explain_code
from unwrangle import Refusal, Report, annotate, compare, explain, explain_folder
from unwrangle.core.event import Failure
from unwrangle.core.source import Place, Source
from unwrangle.privacy import Privacy, unredacted
from unwrangle.report.compare import comparison_to_json, comparison_to_text
from unwrangle.report.html.compare import comparison_to_html

FORMATS = ("text", "markdown", "json")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", "/".join([str(tmp_path), "cache"]))
    write_data(tmp_path, 1)


def script(name, code):
    Path(name).write_text(code)
    return name


def outputs(path, **options):
    page = Report("html", data=options["data"])
    told = explain(path, watchers=[page], as_pandas=True, **options)
    assert told.error is None
    forms = [Report(form, fold=False).write(told) for form in FORMATS]
    # The folder of kept copies has random digits in its name.
    kept = [
        file.old_version.split("/kept/")[1].split("/")[0] for file in told.files if file.old_version
    ]
    text = "\n".join([page.write(told), *forms, repr(told)]).replace(str(Path.cwd()), "")
    return text.replace(kept[0], "") if kept else text


@pytest.mark.parametrize(("suffix", "seed"), [(".py", 1), (".R", 2)])
def test_explain_and_annotate_show_no_marked_value(suffix, seed):
    write_data(".", seed)
    path = script(f"a{suffix}", marked_script(suffix, seed))
    assert len(MARK.findall(outputs(path, data=True))) > 500
    write_data(".", seed + 10)  # so that files are overwritten, and old versions kept
    text = outputs(path, data=False)
    assert_unmarked(text)
    assert "Load pat.csv (30 rows, 5 columns)" in text
    assert "fee ≥ most" in text
    comments = annotate(path).text
    assert_unmarked(comments)
    assert "Sort by <column " in comments


WIDE = "import pandas as pd\nd = pd.read_csv('pat.csv')\n"
WIDE += "w = d.pivot_table(index='code', columns='clinic', values='fee', aggfunc='max')\n"


def test_one_result_and_a_wrong_name_for_it_show_none():
    path = script("a.py", WIDE + "w['all'] = w.sum(axis=1)\n")
    assert_unmarked(outputs(path, data=False, column="all", line=4))
    clinic = Path("pat.csv").read_text().splitlines()[1].split(",")[1]
    with pytest.raises(Refusal, match="Did you mean <column") as refusal:
        explain(path, data=False, column=clinic[:-1])
    assert_unmarked(str(refusal.value))


def test_compare_shows_none():
    ending = "for k in w: globals()[k] = w[[k]]; w[[k]].to_csv(f'out/{k}.csv')\n"
    ending += "print(d.pid[0], w.max().max())\nprint(w)\n"
    first = script("a.py", WIDE + ending)
    second = script("b.py", WIDE.replace("'max')", "'min').iloc[:, 1:]") + ending)
    found = compare(first, second, data=False)
    assert found.verdict == "differ"
    for write in (comparison_to_text, comparison_to_json, comparison_to_html, repr):
        assert_unmarked(write(found))


def test_a_folder_s_index_tells_files_apart_without_their_names():
    Path("code").mkdir()
    script("code/a.py", WIDE + "for k in w: w[[k]].to_csv(f'out/{k}.csv')\n")
    script(
        "code/b.R", "a <- lapply(dir('out', full.names = TRUE), read.csv)\nstop(names(a[[1]]))\n"
    )
    outcomes = explain_folder("code", "reports", report=Report(data=False))
    assert_unmarked("".join(file.read_text() for file in Path("reports").iterdir()))
    assert_unmarked(outcomes[1].error)
    index = Path("reports/index.html").read_text()
    assert all(f"../out/&lt;name {n}&gt;.csv" in index for n in (1, 2, 3))


def test_a_file_whose_name_is_hidden_is_still_not_overwritten():
    script("a.py", "import glob, pandas as pd\nd = pd.read_csv(min(glob.glob('parts/*')))\n")
    used = min(Path("parts").iterdir())
    before = used.read_text()
    assert command("explain", "a.py", "--no-data", "-o", used, cwd=".").returncode == 2
    assert used.read_text() == before


def test_a_value_that_is_also_a_word_of_ours_or_of_a_library_is_hidden():
    Path("hands.csv").write_text("id,hand,missing\n1,left,3\n2,right,4\n")
    code = """
        import pandas as pd
        d = pd.read_csv("hands.csv")
        sizes = d.groupby("hand").id.describe()
        wide = d.pivot(index="id", columns="hand", values="id")
        some = d.query(f"hand == '{d.hand[0]}'")
        wide.to_csv(f"{d.hand[0]}.csv")
    """
    told = explain_code(code, ".py", data=False, cwd=".")
    names = [[column.name for column in table.columns] for table in told.tables.values()]
    assert names[0] == ["id", "hand", "<column 1>"]
    assert ["id", "<column 2>", "<column 3>"] in names
    assert any("mean" in some for some in names)
    assert "left" not in repr((told.steps, told.files))


def test_by_default_a_finding_names_a_column_made_of_a_value_only_if_the_code_does():
    code = """
        import pandas as pd
        who = "ecilA"[::-1]
        d = pd.DataFrame({"day": [1, 2, 3], "who": [who, who, "Bob"], "pay": [1, 2, 3]})
        wide = d.pivot(index="day", columns="who", values="pay")
        own, other = wide[wide[who] > 1], wide[wide["Bob"] > 1]
    """
    steps = explain_code(code, ".py").steps
    first, second = (f.message for s in steps for f in s.findings if f.kind == "missing_dropped")
    assert "<from data> is missing" in first
    assert "Bob is missing" in second


def without_data(result):
    privacy = Privacy(data=False)
    privacy.read([Source("a.R", 'd[d$kg > 2.50, ]; stop("no rows")\n# [unwrangle] Zq', "r")])
    return privacy.redact(result)


@dataclass(frozen=True)
class NewKind:
    count: int
    message: str
    more: object


def test_a_field_that_the_filter_has_never_met_is_covered():
    more = {"Zq": [7731.5, 57311, 2.5, datetime.date(1871, 1, 2), Path("Zq"), ("42",)]}
    message = "1,200 rows of kg, from line 1200, are Zq, 7731.5, 57311, 1871-01-02, Zq or 2.5"
    shown = without_data(NewKind(1200, message, more))
    assert shown == NewKind(
        1200,
        "1,200 rows of kg, from line 1200, are <value 1>, <value 2>, <value 3>, <value 4>, "
        "<value 1> or 2.5",
        {"<value 1>": ["<value>", "<value>", 2.5, "<value>", "<value 1>", ("<value 5>",)]},
    )
    assert unredacted(shown.message) == message
    assert b"Zq" not in pickle.dumps(shown)


@pytest.mark.parametrize(
    ("message", "line", "shown"),
    [
        ("The script ended with exit status 4.", None, "The script ended with exit status 4."),
        ("Error: no rows", 1, "Error: no rows"),
        ("Error: left", 1, "An error, whose message may quote the data and is left out"),
        ("KeyError: 42", 1, "KeyError, whose message may quote the data and is left out"),
    ],
)
def test_an_error_s_message_stays_only_if_we_or_the_code_wrote_it(message, line, shown):
    assert without_data(Failure(message, line and Place("a.R", line, line))).message == shown


def test_code_that_a_document_computes_is_not_taken_for_the_author_s():
    chunks = [
        "{r}\nd <- read.csv('pat.csv')\n"
        "more <- sprintf('%s <- subset(d, clinic == \"%s\" & code > %d)', "
        "d$pid[1], d$clinic[1], d$code[1])",
        "{r, code = more}",
    ]
    path = script("a.Rmd", "".join(f"```{chunk}\n```\n" for chunk in chunks))
    text = outputs(path, data=False)
    assert 'subset(d, clinic == "<value ' in text
    assert_unmarked(text)
