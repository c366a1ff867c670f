import ast
import random

import pytest

from unwrangle.core.errors import Refusal
from unwrangle.core.source import Source
from unwrangle.core.syntax import Attribute, Call, Constant, Index, Name, Opaque, walk
from unwrangle.tracer.python.parse import assure_syntax, parse
from unwrangle.tracer.python.sites import find_sites

AWKWARD = """\
from . import (a as b, c,)  # one
import os.path; x: int = (yield)
@deco(1)
async def f[T](a, /, b: "x" = (1), *, c=lambda *k, **o: k, **d) -> t.x[1]:
\tasync with (g(a) as h, i(b)): del h.a, (h[0]), h
\treturn [await z async for z, in (a).b if z if not z for y in z]
class C(B, metaclass=M): "doc"; pass
try: (a).b(*c, **d)[1:, ::2, :][:-1, :]
except* (A, B) as e: raise X(e) from None
finally: assert a is not b, "#"  # two
match x(1):
    case {"a": [1, *_]} | P(x=":") if g(x): pass
    case _: y = 1,
while a < b <= c: a **= -b ** 2 if (n := f(x for x in y)) else {**a, 1: {2}}
else: print(f"{a!r:>{w}} {{ {b = } #" "x", b"y", 1j, ..., é.ü \\
    ("ß"))  # three
if a: pass
elif (b): pass
"""


def program(text, **details):
    return parse([Source("s.py", text, "python", **details)])[0]


def assert_spans_agree_with_ast(text):
    kinds = {ast.Call: Call, ast.Attribute: Attribute, ast.Subscript: Index}
    found = {(type(node), node.span.text) for node in walk(program(text).body)}
    expected = {
        (kinds[type(node)], ast.get_source_segment(text, node))
        for node in ast.walk(ast.parse(text))
        if type(node) in kinds
    }
    annotations = {(Index, "t.x[1]"), (Attribute, "t.x")}
    assert {pair for pair in found if pair[0] in kinds.values()} == expected - annotations


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("trimmed", [False, True])
def test_spans_and_comments_are_exact(ending, trimmed):
    text = AWKWARD.replace("\n", ending)
    text = text.rstrip() if trimmed else text
    assert_spans_agree_with_ast(text)
    assert [comment.text for comment in program(text).comments] == ["# one", "# two", "# three"]


def test_mangled_code_is_parsed_or_refused():
    chance = random.Random(1)
    parsed = 0
    for _ in range(300):
        at = chance.randrange(len(AWKWARD))
        piece = chance.choice(["", " ", "(", ",", "\\\n", "\n", "\f", "#", ";", "'", ":", "\r"])
        try:
            find_sites(program(AWKWARD[:at] + piece + AWKWARD[at + chance.randrange(3) :]))
            parsed += 1
        except Refusal as refusal:
            assert "syntax error" in str(refusal)
    assert parsed > 30


def test_parentheses_lie_outside_what_they_enclose():
    (call,) = program("((a + b)).sum()").body.statements
    assert (call.span.text, call.function.owner.span.text) == ("((a + b)).sum()", "a + b")


def test_constants_have_their_values():
    (items,) = program(r"""0x10, 1_0.5, 'a' "\n", r'\d', '\d', None, True, ''""").body.statements
    assert [item.value for item in items.items] == [16, 10.5, "a\n", r"\d", r"\d", None, True, ""]


def test_an_fstring_has_its_text_and_expressions():
    (text,) = program(r'f"é\t{{{name}_{n:02}"').body.statements
    assert [type(part) for part in text.parts] == [Constant, Name, Constant, Opaque]
    assert text.parts[0].value == "é\t{"


def test_a_syntax_error_shows_its_place():
    with pytest.raises(Refusal) as refusal:
        assure_syntax([Source("n.ipynb", "a = 1\nb = (2 3)\n", "python", cell=4)])
    first, excerpt, caret = str(refusal.value).splitlines()
    assert first.startswith("n.ipynb, cell 4, line 2:6: syntax error")
    assert (excerpt, caret) == ("  b = (2 3)", "       ^")


def test_broken_code_that_a_document_does_not_run_is_no_error():
    assert program("a b c", runs=False).body.statements[0].kind == "invalid"


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000 + ")" * 5000,
        "x" + ".f()" * 20_000,
        "1" + "+1" * 50_000,
        "-" * 50_000 + "1",
        "x = " + "'a' " * 20_000,
        "x = " + "a or " * 20_000 + "a",
        "x" + ".f()" * 20_000 + " $",
        "if a: pass\n" + "elif a: pass\n" * 5000,
    ],
    ids=lambda text: text[:12],
)
def test_code_that_nests_too_deep_is_refused(text):
    with pytest.raises(Refusal, match=r"nests code more than|syntax error"):
        program(text)


def test_a_chain_of_150_steps_is_within_the_limit():
    assert len(find_sites(program("df" + ".dropna()" * 150))) == 150
    assert program("'a' " * 700).body.statements[0].value == "a" * 700
    assert len(find_sites(program("x = " + "a or " * 700 + "a"))) == 1


def test_magics_are_opaque_and_move_nothing():
    text = "%matplotlib inline\nif a:\n    !ls {a}\nx = !ls\n%time df.head()\ndf?\ny = (a\n% b)\n"
    nodes = list(walk(program(text, cell=1).body))
    magics = [node.span.text for node in nodes if getattr(node, "kind", "") == "magic"]
    assert magics == ["%matplotlib inline", "!ls {a}", "x = !ls", "%time ", "df?"]
    assert [node.span.text for node in nodes if isinstance(node, Call)] == ["df.head()"]
