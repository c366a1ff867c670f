"""Describe a column by its values alone. Training and prediction share this code."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

TERM_BUCKETS = 40960
WORD_BUCKETS = 8192
LONGEST_VALUE = 80

_MISSING = frozenset({"", "na", "nan", "n/a", "null"})
_SPACED_MARK = re.compile(r"\s*([^\w\s])\s*")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


class ColumnFeatures(NamedTuple):
    terms: NDArray[np.int64]
    """Hashed words, letter groups, shapes and magnitudes."""
    weights: NDArray[np.float32]
    """How much each term counts."""
    statistics: NDArray[np.float32]
    words: list[int]
    """What the column adds to its table's document, for the topic model."""


def describe(values: Sequence[str]) -> ColumnFeatures:
    # Most training tables are lower-cased and have spaces around their punctuation.
    cells = [_SPACED_MARK.sub(r"\1", value[:LONGEST_VALUE].lower()).strip() for value in values]
    present = [cell for cell in cells if cell not in _MISSING]
    numbers = [
        float(found[0]) for cell in present if (found := _NUMBER.match(_THOUSANDS.sub("", cell)))
    ]
    shapes = Counter(_DIGIT.sub("9", _LETTERS.sub("a", cell))[:12] for cell in present)
    words = Counter(word for cell in present for word in _WORD.findall(cell))
    spellings = Counter(
        f"<{word}>"[start : start + 4]
        for word in words
        if not word.isdigit()
        for start in range(len(word) - 1)
    )
    families = {
        "word": words,
        "shape": shapes,
        "spelling": spellings,
        "value": Counter(cell for cell in present if len(cell) <= 16),
        "size": Counter(_magnitude(number) for number in numbers),
    }
    terms: list[int] = []
    weights: list[float] = []
    for family, counts in families.items():
        seed, total = crc32(family.encode()), counts.total()
        terms += [_hash(term, seed) % TERM_BUCKETS for term in counts]
        weights += [math.sqrt(count / total) for count in counts.values()]
    document = [word for word in words if not word.isdigit()] + [f"#{shape}" for shape in shapes]
    return ColumnFeatures(
        np.array(terms, np.int64),
        np.array(weights, np.float32),
        np.array(_text_statistics(cells, present) + _number_statistics(numbers), np.float32),
        [_hash(word, 0) % WORD_BUCKETS for word in document],
    )


def _hash(term: str, seed: int) -> int:
    return crc32(term.encode(errors="replace"), seed)


def _magnitude(number: float) -> str:
    if 1500 <= number <= 2100 and number.is_integer():
        return "year"
    return str(round(4 * math.asinh(number)))


def _text_statistics(cells: list[str], present: list[str]) -> list[float]:
    present = present or [""]
    count, text = len(present), " ".join(present)
    lengths = [len(cell) for cell in present]
    frequencies = Counter(present).values()
    return [
        math.log1p(len(cells)) / 3,
        sum(cell in _MISSING for cell in cells) / max(len(cells), 1),
        len(frequencies) / count,
        math.log(len(frequencies)) / 3,
        float(len(frequencies) == 1),
        float(len(frequencies) == 2),
        float(len(frequencies) == count),
        max(frequencies) / count,
        math.log1p(min(lengths)) / 3,
        math.log1p(max(lengths)) / 3,
        math.log1p(sum(lengths) / count) / 3,
        math.log1p((text.count(" ") + 1) / count),
        sum(map(str.isdigit, text)) / max(sum(lengths), 1),
        sum(map(str.isalpha, text)) / max(sum(lengths), 1),
        min(len(numbers := _NUMBER.findall(text)) / count, 3),
        sum("." in number for number in numbers) / max(len(numbers), 1),
        *_trend(present),
    ]


def _number_statistics(numbers: list[float]) -> list[float]:
    ordered = sorted(numbers) or [0.0]
    low, middle, high = ordered[0], ordered[len(ordered) // 2], ordered[-1]
    steps = [after - before for before, after in pairwise(numbers)] or [0.0]
    return [
        *(min(math.asinh(abs(x)) / 4, 6) for x in (low, middle, high, high - low)),
        (high - low) / (abs(high) + abs(low) or 1),
        (middle - low) / (high - low or 1),
        float(low < 0),
        float(low == 1),
        float(numbers[:1] == [1]),
        sum(step == 1 for step in steps) / len(steps),
        *_trend(numbers),
    ]


def _trend(values: Sequence[Any]) -> list[float]:
    """The shares of neighbouring values that rise, repeat and fall."""
    pairs = list(pairwise(values))
    rises, repeats = sum(a < b for a, b in pairs), sum(a == b for a, b in pairs)
    return [count / (len(pairs) or 1) for count in (rises, repeats, len(pairs) - rises - repeats)]
