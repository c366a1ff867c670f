"""Mangled code and documents get a tree or a refusal from our readers, and never a crash."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from unwrangle import Refusal
from unwrangle.core.source import Source
from unwrangle.core.syntax import Program, walk
from unwrangle.r_support.instrument import Instrumenter
from unwrangle.r_support.parse import parse_each as parse_r
from unwrangle.r_support.unchain.functions import installed_functions
from unwrangle.r_support.unchain.splitter import splitters as r_splitters
from unwrangle.tracer.documents import rewrite, script_of
from unwrangle.tracer.naming import Names, words_in
from unwrangle.tracer.python.instrument import instrument
from unwrangle.tracer.python.parse import parse as parse_python
from unwrangle.tracer.python.unchain.splitter import splitters as python_splitters

R = [
    "a <- d %>% f(x > 1) %>% # why\n  g(.$y, k = 'é') %T>% print %>% { .[1, ] }",
    "f <- function(d, ...) if (n) d |> head() |> merge(x = b, y = _) else (d %$% g(x))",
    "for (i in 1:3) d$x[i] %<>% g() %>% (\\(v) v + 1); d %>% t %>% h -> `b c`",
    "names(d)[2] <- r'(a)'\ndt[, `:=`(a = 1), by = .(g)][-1] %>% map(~ .x %>% g %>% h)",
    "while (a && d %>% f %>% g) { tryCatch(x@y %>% p::f() %>% g(), error = h) + 1 }",
]
PYTHON = [
    "a = (d  # why\n  .dropna()\n  .loc[lambda t: t.x > 1, 'é'].head(2)); b = a.T.T",
    "def f(d, *k, n=e.head().T): return d.groupby(k)['x'].sum().head(n)",
    "for k, v in d.dropna().groupby('a'):\n\tv.x += [t.head().T for t in v if t]\nelse: del d['a']",
    "with f(d.head().T) as a, b: print(f'{d.head().T!r:>{n}}', *a, x if y else (z := d.T.head()))",
    "try: d.loc[1:, 'a'] = (await e).head().T\nexcept E as e: raise F(d.head().T) from e",
    "%time d.head().T\nx = !ls\nif x:\n  !echo {x}\n  d.dropna().head()?",
]
DOCUMENT = (
    "---\nexecute:\n  eval: false\n---\n```{r a, eval=f(1, 'x')}\n#| error: true\nx <- 1\n```\n"
    "> ```{python}\n> y = 2\n> ```\n```{r ref.label='a'}\n```\n````{r}\n<<a>>\n````"
)
NOTEBOOK = json.dumps(
    {
        "cells": [{"cell_type": "code", "metadata": {"tags": []}, "source": ["x = 1\n", "x"]}],
        "metadata": {"kernelspec": {"language": "python"}},
        "nbformat": 4,
    }
)
_PIECE = re.compile(r"%[\w<>$]*%|\|>|<-|->|'[^'\n]*'|\w+|.", re.DOTALL)
_NOISE = ["\n", "\r\n", "\t", " # c\n", "\\\n", ";", "ü", "\f", "()", "[]", "1", "null"]


def mangled(seeds, count):
    draw = random.Random(0)
    everything = _PIECE.findall("".join(seeds))
    for _ in range(count):
        pieces = _PIECE.findall(draw.choice(seeds))
        for _ in range(draw.randint(1, 2)):
            at = draw.randrange(len(pieces))
            end = at + draw.randint(1, 6)
            match draw.randrange(4):
                case 0:
                    del pieces[at:end]
                case 1:
                    pieces.insert(at, draw.choice(_NOISE))
                case 2:
                    pieces[at] = draw.choice(everything)
                case 3:
                    pieces[at:end] = ["(", *pieces[at:end], ")"]
        yield "".join(pieces)


def each_python(sources):
    for source in sources:
        try:
            yield from parse_python([source])
        except Refusal as refusal:
            yield refusal


def comments(program):
    return sorted(comment.text.rstrip() for comment in program.comments)


def r_splitter(program, installed):
    return r_splitters([program], [], installed)[0]


def python_splitter(program, _):
    return python_splitters([program])[0]


@pytest.fixture
def installed():
    with installed_functions(None) as functions:
        for name in "fgh":
            functions.define(name, ["function(...) list(...)"])
        yield functions


@pytest.mark.parametrize(
    ("seeds", "language", "parse", "plan", "splitter"),
    [
        (R, "r", parse_r, Instrumenter([], []).instrument, r_splitter),
        (PYTHON, "python", each_python, lambda p: instrument(p, [], []), python_splitter),
    ],
    ids=["r", "python"],
)
def test_code_that_parses_can_be_traced_and_unchained(
    seeds, language, parse, plan, splitter, installed
):
    def sources(texts):
        return [Source("fuzz", text, language, cell=1) for text in texts]

    programs = [p for p in parse(sources(mangled(seeds, 1000))) if isinstance(p, Program)]
    assert len(programs) > 100
    texts = []
    for program in programs:
        text = program.source.text
        assert all(0 <= n.span.start <= n.span.end <= len(text) for n in walk(program.body)), text
        plan(program)
        texts.append(splitter(program, installed).rewritten(Names(words_in(text)), None))
    broken = [
        (old.source.text, text)
        for old, text, new in zip(programs, texts, parse(sources(texts)), strict=True)
        if not isinstance(new, Program) or comments(new) != comments(old)
    ]
    assert broken == []


@pytest.mark.parametrize(("name", "seed"), [("a.Rmd", DOCUMENT), ("a.ipynb", NOTEBOOK)])
def test_a_document_gives_back_the_code_that_is_put_into_it(name, seed):
    for text in mangled([seed], 1000):
        with suppress(Refusal):
            script = script_of(Path(name), text.encode())
            new = {source: f"z\n{source.text}" for source in script.sources if source.text}
            again = script_of(Path(name), rewrite(script, new))
            assert set(new.values()) <= {source.text for source in again.sources}, text
