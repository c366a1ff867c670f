import pytest

from unwrangle.api.languages import parse
from unwrangle.core.source import Source
from unwrangle.core.table import Table
from unwrangle.inference.ranking.features import code_features
from unwrangle.inference.ranking.outline import Outline

TABLE = Table((), 0)


def outline(code, language="python", **values):
    (program,) = parse([Source("code", code, language)])
    return Outline(program.body.statements[0], {"d": TABLE, **values}, {"x", "y", "z"})


def shown(part):
    return f"{part.label}({', '.join(map(shown, part.parts))})" if part.parts else part.label


@pytest.mark.parametrize(
    ("in_r", "in_python", "expected"),
    [
        ("d$z <- d$x * 2", "d['z'] = d.x / 3", "assign(COLUMN, arithmetic(COLUMN, NUMBER))"),
        ("d[['x']] = -d$x", "d.x = -d['x']", "assign(COLUMN, minus(COLUMNAGAIN))"),
        ("head(d, n = T)", "d.head(n=True)", "call(head, TABLE, keyword(n, TRUE))"),
        ("d[!(d$x > 1)]", "d[~(d.x < 1)]", "index(TABLE, not(compare(COLUMN, NUMBER)))"),
        ("d[c('x', 'y')]", "d[['x', 'y']]", "index(TABLE, list(COLUMN, COLUMN))"),
        ("log(NA_real_)", "np.log(np.nan)", "call(log, MISSING)"),
    ],
)
def test_twins_have_one_outline(in_r, in_python, expected):
    assert shown(outline(in_r, "r").root) == shown(outline(in_python).root) == expected


def test_an_earlier_stage_of_a_chain_is_just_a_table():
    assert shown(outline("d.dropna().head()", **{"d.dropna()": TABLE}).root) == "call(head, TABLE)"


def test_a_variable_stands_for_its_value():
    found = outline("d.f(names, limit)", names=["x", "y"], limit=7)
    assert shown(found.root) == "call(f, TABLE, list(COLUMN, COLUMN), NUMBER)"
    assert found.constants == [7]


def test_the_name_is_the_last_call_and_options_go_with_their_keywords():
    features = code_features(outline("d.x = d.x.fill_gaps(how='left', axis=1)").root)
    assert features.name == ["assign", "fill_gaps", "fill", "gaps"]
    assert {"how=left", "axis=1"} <= set(features.arguments)


@pytest.mark.parametrize(
    "code", ["f(" + "g(a, b, c), " * 500 + ")", "+".join("x" * 90), "d" + ".f(x)" * 90]
)
def test_long_code_gives_a_bounded_outline(code):
    root = outline(code).root
    assert len(list(root.walk())) < 120
