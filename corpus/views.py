"""The ways in which the model may meet a step. It is trained on all of them."""

from __future__ import annotations

import random
import string
from typing import NamedTuple

from corpus.examples import Example
from corpus.idioms import Idiom
from corpus.tables import OWN_WORDS
from unwrangle.api.languages import read_unrun
from unwrangle.inference.ranking.features import (
    Features,
    code_features,
    step_outline,
    table_features,
)
from unwrangle.inference.ranking.outline import Tree
from unwrangle.inference.ranking.sketch import Sketch

_FEW_ROWS = 6
"""A sample that cuts the corpus's tables as the real sample cuts large ones."""


class Views(NamedTuple):
    idiom: Idiom
    whole: Features
    sampled: Features
    """Of tables too large to read whole."""
    unfamiliar: Features
    """The step's own function has a name that means nothing."""
    nameless: Features
    """So has every function in it."""
    tables_only: Features
    """As `diff` has it."""
    code_only: Features
    """As `similar` has it."""


def views_of(example: Example) -> Views:
    ran, chance = example.ran, random.Random(example.idiom.seed + example.variant)
    outline = step_outline(ran.inputs, ran.outputs, ran.site.node, ran.values)
    observed = table_features(ran.inputs, ran.outputs, outline.constants)
    whole = code_features(outline.root)._replace(observed=observed)
    sampled = table_features(ran.inputs, ran.outputs, outline.constants, _FEW_ROWS)
    unfamiliar, nameless = (
        code_features(_renamed(outline.root, chance, depth))._replace(observed=observed)
        for depth in (1, 99)
    )
    code_only = Sketch(
        ran.site, read_unrun(ran.site, lambda word: word not in OWN_WORDS)
    ).features()
    return Views(
        example.idiom,
        whole,
        whole._replace(observed=sampled),
        unfamiliar,
        nameless,
        Features(table_features(ran.inputs, ran.outputs, ())),
        code_only,
    )


def _renamed(part: Tree, chance: random.Random, calls: int) -> Tree:
    """With made-up names for its functions, down through so many calls."""
    if part.is_function and calls >= 0:
        return part._replace(label="".join(chance.choices(string.ascii_lowercase, k=7)))
    calls -= part.label == "call"
    return part._replace(parts=tuple(_renamed(inner, chance, calls) for inner in part.parts))
