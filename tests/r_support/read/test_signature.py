import pytest

from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Argument, Name
from unwrangle.plan.scope import Unreadable
from unwrangle.r_support.read.signature import match_arguments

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


def test_names_are_matched_before_positions():
    assert matched("x, y, z", "a, x=b, c") == ({"x": "b", "y": "a", "z": "c"}, [])


def test_the_start_of_a_name_is_enough_only_before_the_dots():
    given, dots = matched("length.out, ..., sep=' '", "len=a, se=b")
    assert (given, dots) == ({"length.out": "a"}, [("se", "b")])


def test_an_empty_argument_keeps_its_place():
    assert matched("x, y, z", "a, , c")[0] == {"x": "a", "z": "c"}


def test_defaults_are_read():
    found = match_arguments("f", "x, sep=', ', n=-1, keep=TRUE, by=NULL", [])
    assert found.defaults == {"sep": ", ", "n": -1, "keep": True, "by": None}


@pytest.mark.parametrize(
    ("parameters", "call"), [("x", "a, trim=b"), ("x, !trim", "a, b"), ("x, !trim", "a, tr=b")]
)
def test_an_unknown_or_refused_argument_is_named(parameters, call):
    with pytest.raises(Unreadable, match=r"trim of f\(\)"):
        matched(parameters, call)
