"""The words of a plan are the shipped model's input, so renaming one needs `make model`."""

import pytest

from unwrangle.api.languages import parse, read_unrun
from unwrangle.core.event import Site
from unwrangle.core.source import Source
from unwrangle.inference.ranking.model import shipped, unpack
from unwrangle.inference.ranking.sketch import Sketch


@pytest.mark.parametrize(
    ("language", "code", "word"),
    [
        ("r", "head(loans, 3)", "Head:"),
        ("r", "count(loans, shelf, sort = TRUE)", "Summarise:"),
        ("r", "separate_rows(loans, tags, sep = ';')", "SplitText:"),
        ("r", "bind_rows(loans, loans, .id = 'origin')", "Stack:"),
        ("python", "loans.copy()", "Copy:"),
        ("python", "loans[~(loans.days > 3)]", "has:not"),
        ("python", "loans.merge(shelves, how='left')", "Join:left"),
    ],
)
def test_the_model_knows_the_words_of_a_plan(language, code, word):
    (node,) = parse([Source("code", code, language)])[0].body.statements
    site, model = Site(node, node.span, node), shipped()
    observed = Sketch(site, read_unrun(site, model.encoder.vectors.knows)).features().observed
    assert word in observed
    assert set(observed) <= set(unpack(model.arrays["observed"]))
