"""How well a model, and the pipeline around it, do on examples that the model has not seen."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from corpus.examples import Example
from corpus.index import index_arrays
from corpus.tables import COLUMNS, VALUES, placeholders
from corpus.views import Views
from unwrangle.api.languages import read_step, read_unrun
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.examine import Inferred, allowed_types, examine
from unwrangle.inference.ranking.model import Model
from unwrangle.inference.ranking.similar import IdiomIndex
from unwrangle.plan.scope import Reader


class Case(NamedTuple):
    example: Example
    views: Views

    @property
    def type(self) -> str:
        return self.example.idiom.type


class Accuracy(NamedTuple):
    first: float
    in_three: float

    def __str__(self) -> str:
        return f"{self.first:.1%} / {self.in_three:.1%}".replace("%", "")


def accuracy(cases: Sequence[Case], rankings: Iterable[Sequence[str]]) -> Accuracy:
    pairs = list(zip(cases, rankings, strict=True))
    return Accuracy(*(fmean(case.type in ranked[:n] for case, ranked in pairs) for n in (1, 3)))


def by_conditions(taught: Sequence[Case], cases: Sequence[Case]) -> Accuracy:
    """The candidate conditions with no model: the commonest type that they allow comes first."""
    counts = Counter(case.type for case in taught)
    steps = (case.example.ran for case in cases)
    allowed = (allowed_types(Characteristics(ran.inputs, ran.outputs)) for ran in steps)
    return accuracy(cases, (sorted(names, key=lambda name: -counts[name]) for names in allowed))


def explained(case: Case, ranked: list[str], read: Reader | None) -> Inferred:
    ran = case.example.ran
    return examine(ran.inputs, ran.outputs, ran, read, rank=lambda *_: ranked)


def whole_pipeline(cases: Sequence[Case], model: Model) -> list[Inferred]:
    return [explained(case, model.rank(case.views.whole), read_step) for case in cases]


def names_hidden(cases: Sequence[Case], model: Model) -> list[Inferred]:
    """No reader knows the functions, and the model sees made-up names for all of them."""
    return [explained(case, model.rank(case.views.nameless), None) for case in cases]


def pipeline_accuracy(cases: Sequence[Case], readings: Sequence[Inferred]) -> Accuracy:
    """A step that comes out as unknown is a miss, whatever its candidates."""
    return accuracy(cases, (list(dict.fromkeys([r.type, *r.candidates])) for r in readings))


def has_right_parameters(case: Case, reading: Inferred) -> bool:
    """The type is right, and the parameters hold each column and value that the step names."""
    words, code = case.example.filling.words, case.example.ran.site.span.text
    named = set(placeholders(case.example.idiom.statements[-1])) & {*COLUMNS, *VALUES}
    patterns = [rf"(?<![^\W_]){re.escape(words[name])}(?![^\W_])" for name in named]
    found = json.dumps(dict(reading.parameters), default=str)
    return reading.type == case.type and all(
        re.search(pattern, found) for pattern in patterns if re.search(pattern, code)
    )


def similar_accuracy(taught: Sequence[Case], cases: Sequence[Case], model: Model) -> Accuracy:
    """From the code alone, among the taught idioms of the other language."""
    index = IdiomIndex(index_arrays([case.example for case in taught], model), model)
    found = (
        index.like_code(ran.site, read_unrun, "r" if idiom.language == "python" else "python", 3)
        for idiom, _, ran in (case.example for case in cases)
    )
    return accuracy(cases, ([match.type for match in each.matches] for each in found))
