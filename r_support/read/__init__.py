"""R code as operations and expressions."""

from __future__ import annotations

from unwrangle.core.event import Site
from unwrangle.plan.operation import Plan
from unwrangle.plan.scope import Scope


def read_step(site: Site, scope: Scope) -> Plan:
    """What a step does to its table. Raises `Unreadable` for an unknown function or argument."""
    # The verbs stand on the readers of expressions, which are part of this package.
    from unwrangle.r_support.read.verbs import read_plan

    return read_plan(site.node, scope)
