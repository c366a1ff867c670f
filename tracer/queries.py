"""The calls, in either language, that may run SQL. Only the run tells whether they do."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from unwrangle.core.syntax import Call, Constant, called_name, walk

if TYPE_CHECKING:
    from unwrangle.tracer.worker.untraced import Query

_MAY_QUERY = re.compile(r"sql|query|exec|statement|database|gbq|fetch", re.IGNORECASE)


def query_in(call: Call) -> Query | None:
    if not _MAY_QUERY.search(name := called_name(call) or ""):
        return None
    parts = (node for argument in call.arguments for node in walk(argument))
    constants = (node.value for node in parts if isinstance(node, Constant))
    return {"function": name, "texts": [value for value in constants if isinstance(value, str)]}
