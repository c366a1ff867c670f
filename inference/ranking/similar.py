"""The idioms of the corpus that lie nearest to a piece of code."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from unwrangle.core.event import Site
from unwrangle.core.source import Language
from unwrangle.inference.ranking.features import code_features
from unwrangle.inference.ranking.model import Arrays, Model, shipped
from unwrangle.inference.ranking.outline import Tree
from unwrangle.inference.ranking.sketch import Sketch
from unwrangle.inference.ranking.vectors import Floats
from unwrangle.plan.scope import UnrunReader

INDEX = Path(__file__).with_name("idioms.npz")
_WORDS, _PLAINNESS = 1, 0.15
"""The embedding puts all idioms of a type together. Shared words, then plainness, order those."""


@dataclass(frozen=True)
class Preview:
    """A tiny table, as text."""

    name: str
    columns: tuple[str, ...]
    values: tuple[tuple[str | None, ...], ...]
    """The first rows. None is a missing value."""
    rows: int


@dataclass(frozen=True)
class Match:
    code: str
    """One statement a line. The last is the idiom, and any before it prepare the tables."""
    language: Language
    dialect: str
    type: str
    nearness: float
    """The cosine between the two embeddings."""
    before: tuple[Preview, ...]
    after: tuple[Preview, ...]


@dataclass(frozen=True)
class Similar:
    code: str
    matches: tuple[Match, ...]
    """Nearest first."""
    familiar: bool
    """False where the function is not a known one, so that the matches are a guess."""


def called_names(root: Tree) -> list[str]:
    return [part.label for part in root.walk() if part.is_function]


class IdiomIndex:
    """For each idiom: its embedding, its words, and what to show of it."""

    def __init__(self, arrays: Arrays, model: Model) -> None:
        self._model = model
        self._entries: list[dict[str, Any]] = json.loads(arrays["entries"].tobytes())
        points = arrays["points"].astype(np.float32)
        self._points = points / np.linalg.norm(points, axis=1, keepdims=True)
        self._uses = Counter(word for entry in self._entries for word in entry["words"])

    def language_of(self, function: str) -> Language | None:
        """The language whose idioms call the function most."""
        languages = Counter(self._entries[at]["language"] for at in self._calling(function))
        return languages.most_common(1)[0][0] if languages else None

    def like_code(self, site: Site, read: UnrunReader, language: Language, count: int) -> Similar:
        unrun = read(site, self._model.encoder.vectors.knows)
        sketch = Sketch(site, unrun)
        matches = self._nearest(self._model.embed(sketch.features()), sketch.words(), language)
        familiar = bool(unrun.plan) or all(map(self._calling, called_names(sketch.root)[:1]))
        return Similar(site.node.span.text, tuple(islice(matches, count)), familiar)

    def like_function(self, name: str, language: Language, count: int) -> Similar:
        """A name stands for its plainest idiom, of the type that it is most used for."""
        if using := [(self._entries[at], at) for at in self._calling(name)]:
            ((usual, _),) = Counter(entry["type"] for entry, _ in using).most_common(1)
            entry, at = max(using, key=lambda use: (use[0]["type"] == usual, use[0]["plainness"]))
            point, words = self._points[at], entry["words"]
        else:
            features = code_features(Tree("call", (Tree(name, is_function=True), Tree("TABLE"))))
            point, words = self._model.embed(features), features.name
        return Similar(
            name, tuple(islice(self._nearest(point, words, language), count)), bool(using)
        )

    def _calling(self, function: str) -> list[int]:
        return [at for at, entry in enumerate(self._entries) if function in entry["functions"]]

    def _nearest(self, point: Floats, words: Iterable[str], language: Language) -> Iterator[Match]:
        nearness, own = (self._points @ point).tolist(), set(words)

        def score(at: int) -> float:
            entry = self._entries[at]
            shared = self._likeness(own, set(entry["words"]))
            return float(nearness[at] + _WORDS * shared + _PLAINNESS * entry["plainness"])

        places = (at for at, entry in enumerate(self._entries) if entry["language"] == language)
        return (_match(self._entries[at], nearness[at]) for at in sorted(places, key=score)[::-1])

    def _likeness(self, first: set[str], second: set[str]) -> float:
        """The cosine of two sets of words, in which a rare word weighs more."""
        both, one, other = (
            math.fsum(math.log(len(self._entries) / (self._uses[word] + 1)) for word in words)
            for words in (first & second, first, second)
        )
        return both / math.sqrt(one * other) if both > 0 else 0


def _match(entry: dict[str, Any], nearness: float) -> Match:
    before, after = (
        tuple(
            Preview(name, tuple(columns), tuple(map(tuple, values)), rows)
            for name, columns, values, rows in entry[side]
        )
        for side in ("before", "after")
    )
    about = {field: entry[field] for field in ("code", "language", "dialect", "type")}
    return Match(**about, nearness=round(nearness, 3), before=before, after=after)


@cache
def shipped_index() -> IdiomIndex:
    with np.load(INDEX, allow_pickle=False) as arrays:
        return IdiomIndex(dict(arrays), shipped())
