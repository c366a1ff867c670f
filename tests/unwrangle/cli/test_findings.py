"""Findings and `follow` at the command line."""

import json

import pytest

from support.running import command, write_script

SCRIPT = """
    import pandas as pd
    jars = pd.read_csv("jars.csv")
    big = jars[jars.grams > 100]
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "jars.csv").write_text("jar,fruit,grams\n1,fig,90\n2,sloe,\n3,quince,300\n")
    write_script(tmp_path / "code", SCRIPT, ".py")
    return lambda *words: command(*words, cwd=tmp_path)


def test_fail_on_gives_status_3_and_still_the_report(run):
    done = run("explain", "code/script.py", "--fail-on", "no_effect,missing_dropped")
    assert (done.returncode, done.stderr) == (3, "unwrangle: --fail-on found 1 missing_dropped.\n")
    assert "[missing_dropped, row 2]" in done.stdout
    assert "sloe" not in done.stdout


def test_an_ignored_kind_does_not_fail(run):
    done = run("explain", "code/script.py", "--fail-on", "any", "--ignore", "missing_dropped")
    assert (done.returncode, "missing_dropped" in done.stdout) == (0, False)


def test_rows_are_shown_on_request_and_other_kinds_pass(run):
    done = run("explain", "code/script.py", "--rows", "--fail-on", "join_fanout")
    assert (done.returncode, "sloe" in done.stdout) == (0, True)


def test_a_folder_fails_too(run):
    assert run("explain", "code", "--yes", "--fail-on", "any").returncode == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["explain", "code/script.py", "--fail-on", "fanout"], "join_fanout, join_unmatched"),
        (["explain", "code/script.py", "--rows", "--no-data"], "--rows or --no-data"),
        (["explain", "code", "--line", "2"], "for one script"),
        (["follow", "code/script.py", "--where", "jar"], "COLUMN=VALUE"),
    ],
)
def test_a_wrong_call_is_refused(run, words, message):
    done = run(*words)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_follow_as_json(run):
    done = run("follow", "code/script.py", "--where", "fruit=sloe", "--format", "json")
    hops = json.loads(done.stdout)["forward"]
    assert [(hop["line"], hop["fate"]) for hop in hops] == [(2, "found"), (3, "removed")]
    assert hops[1]["before"][0]["values"] == [{"fruit": "sloe", "grams": None, "jar": "2"}]


def test_the_page_has_the_rows_of_a_finding_unless_data_is_to_stay_out(run):
    pages = (
        run("explain", "code/script.py", "--format", "html", "--line", "3", *more).stdout
        for more in ([], ["--no-data"])
    )
    assert [("missing_dropped" in page, "sloe" in page) for page in pages] == [
        (True, True), (True, False),
    ]  # fmt: skip
