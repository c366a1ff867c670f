"""Templates are texts, which neither mypy nor the import checks."""

import pytest

from unwrangle.core.source import Source, Span
from unwrangle.core.syntax import Argument, Name
from unwrangle.plan.scope import Scope
from unwrangle.r_support.read.functions import PACKAGES
from unwrangle.r_support.read.functions.entry import FunctionCall
from unwrangle.r_support.read.reader import script_mask
from unwrangle.r_support.read.signature import signature

NOWHERE = Span(Source("call.R", "", "r"), 0, 0)
TEMPLATES = [
    (name, entry)
    for entries in PACKAGES.values()
    for name, entry in entries.items()
    if isinstance(entry.to, str)
]


@pytest.mark.parametrize(("name", "entry"), TEMPLATES, ids=[name for name, _ in TEMPLATES])
def test_a_template_fits_its_parameters_and_the_table_of_functions(name, entry):
    mask = script_mask(Scope({}))
    names, _, refused = signature(entry.signature)
    labels = [each for each in names if each not in (*refused, "...")]
    labels += [None, None] * ("dots" in entry.to)
    arguments = [(Argument(NOWHERE, Name(NOWHERE, "a"), label), mask) for label in labels]
    entry.read(FunctionCall(name, entry.signature, arguments, mask))
