"""A step is read by the reader for its table's library."""

import sys
from types import SimpleNamespace

import pytest

from unwrangle.api import languages
from unwrangle.core.event import Site
from unwrangle.core.source import Source
from unwrangle.core.table import Table
from unwrangle.plan.operation import Plan
from unwrangle.plan.scope import Scope

OTHER_PLAN = Plan(None, ())


@pytest.mark.parametrize(("library", "is_other"), [("other", True), ("pandas", False), ("", False)])
def test_another_library_needs_one_entry(monkeypatch, library, is_other):
    reader = SimpleNamespace(read_step=lambda site, scope: OTHER_PLAN)
    monkeypatch.setitem(sys.modules, "other_reader", reader)
    monkeypatch.setitem(languages._READERS["python"], "other", "other_reader")
    (program,) = languages.parse([Source("", "d.head(2)", "python")])
    (node,) = program.body.statements
    scope = Scope({"d": Table((), 0, library=library)})
    assert (languages.read_step(Site(node, node.span, node), scope) is OTHER_PLAN) == is_other
