"""The strings that a script's variables and environment hold, among which secrets are sought."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from unwrangle.r_support.worker import api, variables
from unwrangle.r_support.worker.api import Sexp, rlib
from unwrangle.tracer.worker.texts import DEEPEST, MOST_ITEMS, texts_message


def global_texts() -> dict[str, Any]:
    # os.environ does not see what Sys.setenv() and .Renviron set.
    settings = api.call("Sys.getenv")
    own = sorted(
        variables.variables(rlib.R_GlobalEnv), key=lambda pair: api.type_of(pair[1]) == api.LIST
    )
    found = (text for name, value in own for text in _texts(name, value, DEEPEST))
    return texts_message(
        zip(api.names(settings.value), api.strings(settings.value), strict=True), found
    )


def _texts(path: str, value: Sexp, depth: int) -> Iterator[tuple[str, str | None]]:
    yield path, None
    kind = api.type_of(value)
    if kind not in (api.CHARACTER, api.LIST) or api.length(value) > MOST_ITEMS:
        return
    paths = [f"{path}.{name}" for name in api.names(value)]
    if kind == api.CHARACTER and (paths or api.length(value) == 1):
        yield from zip(paths or [path], api.strings(value), strict=True)
    elif kind == api.LIST and depth and not api.inherits(value, b"data.frame"):
        for inner, item in zip(paths, api.items(value), strict=False):
            yield from _texts(inner, item, depth - 1)
