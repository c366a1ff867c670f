import random
import subprocess

import pytest

from unwrangle.core.errors import Refusal
from unwrangle.core.source import Source
from unwrangle.core.syntax import Assignment, Call, Constant, Index, Name, Opaque, Pipe, walk
from unwrangle.r_support.instrument import Instrumenter
from unwrangle.r_support.parse import assure_syntax, parse, parse_each
from unwrangle.r_support.pipes import as_calls, stage_call


def statements(text):
    return parse([Source("a.R", text, "r")])[0].body.statements


def test_spans_count_characters_whatever_the_layout_and_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    text = (
        'größe\t<- f("日本😀",\r\n\t\tb = \\(x) x) # é\r\n`a b` -> z; "' + "x" * 2000 + '\n"; end'
    )
    (program,) = parse([Source("a.R", text, "r")])
    names = [(node.id, node.span.text) for node in walk(program.body) if isinstance(node, Name)]
    assert names == [
        ("größe", "größe"), ("f", "f"), ("x", "x"), ("z", "z"), ("a b", "`a b`"), ("end", "end"),
    ]  # fmt: skip
    assert [comment.text for comment in program.comments] == ["# é"]
    assert program.body.statements[2].value == "x" * 2000 + "\n"


def test_strings_mean_what_they_mean_to_r():
    written = [r'"a\tb\\"', r"'\u00e9\U{1F600}'", r'r"--(a\)")--"', r'"\xc3\xa9\101\`"', "R'[x]'"]
    code = f"for (x in c({', '.join(written)})) cat(as.character(charToRaw(x)), '\\n')"
    said = subprocess.run(["Rscript", "-"], input=code, capture_output=True, text=True, check=True)
    expected = [bytes.fromhex(line).decode() for line in said.stdout.splitlines()]
    assert [node.value for node in statements("\n".join(written))] == expected
    escaped = ('"' + "".join(f"\\U{{{ord(c):x}}}" for c in text) + '"' for text in expected)
    assert [node.value for node in statements(";".join(escaped))] == expected


def test_constants():
    *numbers, missing, imaginary = statements("1; 1L; 0x1F; 1e3L; 1.5L; TRUE; NULL; Inf; NA; 2i")
    assert all(isinstance(node, Constant) for node in numbers)
    assert [repr(node.value) for node in numbers] == [
        "1.0", "1", "31.0", "1000", "1.5", "True", "None", "inf",
    ]  # fmt: skip
    assert isinstance(missing, Name)
    assert isinstance(imaginary, Opaque)


def test_arguments_keep_their_positions():
    index, assignment = statements('x[, "a" = 1, ]; "y" = pkg::f()')
    assert isinstance(index, Index)
    assert [(part.name, part.value is None) for part in index.arguments] == [
        (None, True), ("a", False), (None, True),
    ]  # fmt: skip
    assert isinstance(assignment, Assignment)
    assert assignment.targets[0].id == "y"
    assert (assignment.value.function.package, assignment.value.arguments) == ("pkg", ())


def spelt(node):
    if isinstance(node, Call):
        return f"{spelt(node.function)}({', '.join(spelt(part.value) for part in node.arguments)})"
    return node.id if isinstance(node, Name) else node.span.text


def test_stages_stand_for_calls():
    (pipe,) = statements("a %>% f %>% g(1, .) |> h(2) |> k(3, x = _) %>% m(n(.)) %$% p(q) %T>% r")
    assert isinstance(pipe, Pipe)
    assert [spelt(stage_call(stage)) for stage in pipe.stages] == [
        "f(.)", "g(1, .)", "h(_, 2)", "k(3, _)", "m(., n(.))", "with(., p(q))", "r(.)",
    ]  # fmt: skip
    assert spelt(as_calls(statements("a %>% f(~.) %T>% print |> g(y = _)")[0])) == "g(f(a, ~.))"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x <- 1\n\tf(é b)", "a.R:2:6: syntax error: unexpected symbol\n   f(é b)\n       ^"),
        ("f(1,\n", "a.R:1:4: syntax error: unexpected end of input"),
        ('x\ny <- "abc\n\n', "a.R:2:6: syntax error: a quotation mark is never closed"),
        ('x\n"\\q"', "a.R:2:3: syntax error: '\\q' is an unrecognized escape"),
        ("x <- “a”", "a.R:1:6: syntax error: unexpected"),
        ("x" + " + 1" * 3000, "a.R:1: this expression is nested more than"),
    ],
    ids=range(6),
)
def test_syntax_errors_say_where(text, said):
    with pytest.raises(Refusal) as refusal:
        statements(text)
    assert str(refusal.value).startswith(said)


def test_syntax_can_be_checked_alone():
    good, bad = Source("a.R", "f(1)", "r"), Source("b.R", "f(1 2)", "r")
    assure_syntax([good])
    with pytest.raises(Refusal, match=r"b\.R:1:5: syntax error"):
        assure_syntax([good, bad])


def test_random_tokens_parse_or_are_refused_and_marked_code_parses():
    tokens = [*"x(){}[],;~-$\n", "f(x)", "x[1, ]", "<-", "=", "->", "%>%", "|>", "%<>%", "'é'", "."]
    tokens += [
        "function(a)",
        "if (x)",
        "else",
        "for (i in x)",
        "#c\n",
        "\r\n",
        "x",
        "g(y = x)",
        "1",
    ]
    rng = random.Random(1)
    texts = [" ".join(rng.choices(tokens, k=rng.randint(1, 7))) for _ in range(1500)]
    outcomes = parse_each([Source("a.R", text, "r") for text in texts])
    programs = [outcome for outcome in outcomes if not isinstance(outcome, Refusal)]
    assert len(programs) > 50
    for program in programs:
        for node in walk(program.body):
            assert all(node.span.contains(child.span) for child in node.children())
    marked = [Instrumenter([], []).instrument(program)["statements"] for program in programs]
    parse([Source("a.R", statement["code"], "r") for each in marked for statement in each])


def test_a_broken_source_does_not_spoil_the_tree_of_the_next():
    broken = "for (i in 1:3) d$x[i] %<>% g() %>% (\\(v) v + 1); dü %>% t %>% h -> ``"
    sound = "f <- function(d, ...) if (n) d %>% head() |> merge(x = b, y = _) else (d %$% g(x))"
    alone, _, after = parse_each([Source("a", text, "r") for text in (sound, broken, sound)])
    spans = [[node.span.text for node in walk(program.body)] for program in (alone, after)]
    assert spans[0] == spans[1]
