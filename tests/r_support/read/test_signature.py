import subprocess
from itertools import product
from pathlib import Path

import pytest

from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Argument, Call, Constant, Name
from unwrangle.plan.scope import Scope, Unreadable
from unwrangle.r_support.installation import find_rscript
from unwrangle.r_support.read.functions.entry import FunctionCall
from unwrangle.r_support.read.reader import script_mask
from unwrangle.r_support.read.signature import match_arguments
from unwrangle.r_support.read.verbs.entry import VerbCall

NOWHERE = Span(Source("call.R", "", "r"), 0, 0)


def matched(parameters, call):
    pairs = [part.rpartition("=") for part in call.split(", ")]
    arguments = [
        Argument(NOWHERE, Name(NOWHERE, value) if value else None, name or None)
        for name, _, value in pairs
    ]
    found = match_arguments("f", parameters, arguments)
    given = {name: node.id for name, node in found.given.items()}
    return given, [(dot.name, dot.value.id) for dot in found.dots]


def answers_of_r(questions):
    """What each call to a function of matching.R gives."""
    script = Path(__file__).with_name("matching.R")
    text = "\n".join(questions)
    run = subprocess.run([find_rscript(None), script], input=text, text=True, capture_output=True)
    return run.stdout.splitlines()


def test_arguments_are_matched_as_in_r():
    signatures = ["size, sep, s", "size, sep, ...", "size, ..., sep", "..., size"]
    labels = ["", "s=", "si=", "size=", "se=", "sep=", "other="]
    calls = [
        ", ".join(label + value for label, value in zip(written, values, strict=True))
        for values in ("ab", "abc")
        for written in product(labels, repeat=len(values))
    ]
    cases = list(product(signatures, [*calls, "a, , c", ", b", "size=, b", "si=, b, c"]))

    def answer(parameters, call):
        try:
            given, dots = matched(parameters, call)
        except Unreadable:
            return "error"
        return " ".join(given.get(name, "-") for name in ("size", "sep", "s")) + "".join(
            f" {name or ''}={value}" for name, value in dots
        )

    expected = answers_of_r(
        f"matched(function({each}) 0, quote(f({call})))" for each, call in cases
    )
    assert {case: answer(*case) for case in cases} == dict(zip(cases, expected, strict=True))


def test_functions_and_verbs_abbreviate_a_choice_as_match_arg_does():
    choices = {word: word for word in ("max", "min", "minor", "last")}
    starts = ["m", "ma", "mi", "min", "mino", "l", "last", "lasts", "L", ""]
    listed = ", ".join(map(repr, choices))
    expected = answers_of_r(f"match.arg({start!r}, c({listed}))" for start in starts)
    env = script_mask(Scope({}))
    for start, wanted in zip(starts, expected, strict=True):
        how = Argument(NOWHERE, Constant(NOWHERE, start), "how")
        for call in (
            FunctionCall("f", "x, how", [(how, env)], env),
            VerbCall("f", "x, how", Call(NOWHERE, Name(NOWHERE, "f"), (how,)), env),
        ):
            if wanted == "error":
                with pytest.raises(Unreadable, match="how = "):
                    call.match_arg("how", choices)
            else:
                assert call.match_arg("how", choices) == wanted


def test_defaults_are_read():
    found = match_arguments("f", "x, sep=', ', n=-1, keep=TRUE, by=NULL", [])
    assert found.defaults == {"sep": ", ", "n": -1, "keep": True, "by": None}


@pytest.mark.parametrize(
    ("parameters", "call"), [("x", "a, trim=b"), ("x, !trim", "a, b"), ("x, !trim", "a, tr=b")]
)
def test_an_unknown_or_refused_argument_is_named(parameters, call):
    with pytest.raises(Unreadable, match=r"trim of f\(\)"):
        matched(parameters, call)
