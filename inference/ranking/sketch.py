"""The features of code that has not run.

There are no characteristics to go by, so what a reader makes of the code takes their place.
"""

from __future__ import annotations

from collections.abc import Iterator

from unwrangle.core.event import Site
from unwrangle.inference.ranking.features import Features, code_features
from unwrangle.inference.ranking.outline import Outline
from unwrangle.plan.expression import Apply, Field, Term, terms
from unwrangle.plan.inspection import family
from unwrangle.plan.operation import Across, Operation, Output, Plan, Sample
from unwrangle.plan.scope import Unrun

_WORD_FIELDS = ("how", "names", "axis")


class Sketch:
    def __init__(self, site: Site, unrun: Unrun) -> None:
        self.root = Outline(site.node, unrun.values, unrun.columns).root
        self._plan = unrun.plan

    def features(self) -> Features:
        words = _plan_words(self._plan) if self._plan else ()
        return code_features(self.root)._replace(observed=list(dict.fromkeys(words)))

    def words(self) -> list[str]:
        """Everything that it is known by, down to which functions and options it means."""
        features = self.features()
        details = [word for term in terms(self._plan) for word in _details(term)]
        return sorted({*features.name, *features.arguments, *features.observed, *details})


def _plan_words(plan: Plan) -> Iterator[str]:
    for operation in (each for each in plan.operations if not each.incidental):
        kind = type(operation).__name__
        yield f"{kind}:"
        for name in _WORD_FIELDS:
            if isinstance(value := getattr(operation, name, None), str) and value.isalpha():
                yield f"{kind}:{value}"
        if getattr(operation, "where", None):
            yield f"{kind}:where"
        for term in terms(operation):
            yield from _term_words(term)


def _term_words(term: Term) -> Iterator[str]:
    match term:
        case Output(name, value):
            reads = any(isinstance(inner, Field) and inner.name == name for inner in terms(value))
            yield "Output:again" if reads else "Output:fresh"
            yield f"Output:{_kind(value)}"
        case Across(names=names, functions=functions):
            yield "Output:again" if names == "{column}" else "Output:fresh"
            yield from (f"Output:{_kind(value)}" for _, value in functions)
        case Field(of=other):
            yield "has:other" if other else "has:Field"
        case Apply(function="not" | "is_duplicate" as function):
            yield f"has:{function}"
        case _ if not isinstance(term, Operation):
            yield f"has:{_kind(term)}"


def _details(term: Term) -> Iterator[str]:
    if isinstance(term, Apply):
        yield f"{term.function}()"
    for name in ("descending", "by", "keep_sources", "share"):
        if getattr(term, name, None):
            yield f"{name}:"
    if isinstance(term, Sample) and term.size != "count":
        yield "share:"


def _kind(term: Term | None) -> str | None:
    return family(term) if isinstance(term, Apply) else type(term).__name__
