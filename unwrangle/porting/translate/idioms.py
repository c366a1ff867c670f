"""The pandas idioms that are nearest to a step which was not ported."""

from __future__ import annotations

from functools import cache

from unwrangle.core.event import Site
from unwrangle.r_support.read.unrun import read_unrun


@cache
def nearest_idioms(site: Site) -> tuple[str, ...]:
    from unwrangle.inference.ranking.similar import shipped_index

    found = shipped_index().like_code(site, read_unrun, "python", 3)
    return tuple(match.code.splitlines()[-1] for match in found.matches)
