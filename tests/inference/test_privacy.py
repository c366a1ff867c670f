"""Values that would reach the output by a side door: errors, names of files and findings."""

import pytest

from support.running import explain_code
from unwrangle.core.event import Failure
from unwrangle.inference.privacy import with_masked_paths, without_message
from unwrangle.report.json import to_json

CODE = """
    import pandas as pd
    who = "ecilA"[::-1]
    d = pd.DataFrame({"day": [1, 2, 3], "who": [who, who, "Bob"], "pay": [1, 2, 3]})
    wide = d.pivot(index="day", columns="who", values="pay")
    own, other = wide[wide[who] > 1], wide[wide["Bob"] > 1]
    own.to_csv(f"pay_{who}.csv")
    int(who)
"""


def test_without_data_an_error_and_a_file_do_not_name_a_value():
    explanation = with_masked_paths(explain_code(CODE, ".py", data=False))
    assert "Alice" not in to_json(explanation)
    assert [file.path for file in explanation.files] == ["pay_*.csv"]
    assert explanation.error.message.startswith("ValueError")
    assert explanation.error.place.line == 7


def test_a_finding_names_a_column_made_of_a_value_only_if_the_code_does():
    steps = explain_code(CODE, ".py").steps
    first, second = (f.message for s in steps for f in s.findings if f.kind == "missing_dropped")
    assert "<from data> is missing" in first
    assert "Bob is missing" in second


@pytest.mark.parametrize(
    ("message", "stays"), [("The script ended with exit status 4.", True), ("Error: Alice", False)]
)
def test_only_our_own_account_of_a_failure_stays(message, stays):
    assert (without_message(Failure(message)).message == message) == stays
