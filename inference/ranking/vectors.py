"""fastText's word vectors, read with numpy alone."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 300
SHORTEST, LONGEST = 3, 5
"""The lengths of the pieces that make up a word."""
_MOST_REMEMBERED = 5000

Floats = NDArray[np.float32]


class WordVectors:
    """`table` has a row for each word, and after those one for each bucket of word pieces."""

    def __init__(self, words: Sequence[str], table: NDArray[np.int8], scales: Floats) -> None:
        self._rows = {word: row for row, word in enumerate(words)}
        self._table, self._scales = table, scales
        self._found: dict[str, Floats] = {}

    def knows(self, word: str) -> bool:
        return word in self._rows

    def word(self, word: str) -> Floats:
        """Of length 1. A word that training never saw is made from its pieces."""
        if word not in self._found:
            known = len(self._rows)
            if word in self._rows:
                rows = [self._rows[word]]
            else:
                buckets = len(self._table) - known
                rows = [known + _hash(piece) % buckets for piece in _pieces(word[:40])]
            if len(self._found) >= _MOST_REMEMBERED:
                self._found.clear()
            self._found[word] = unit(product(self._scales[rows], self._table[rows]))
        return self._found[word]

    def text(self, words: Sequence[str]) -> Floats:
        if not words:
            return np.zeros(DIMENSIONS, np.float32)
        return unit(np.add.reduce([self.word(word) for word in words]))


def product(rows: Floats, matrix: NDArray[np.int8] | Floats) -> Floats:
    """`rows @ matrix` without BLAS, whose idle threads spin on the core that the script needs."""
    result: Floats = np.einsum("...j,jk->...k", rows, matrix)
    return result


def unit(vector: Floats) -> Floats:
    return vector / max(math.sqrt(np.square(vector).sum()), 1e-9)


def _pieces(word: str) -> Iterator[str]:
    marked = f"<{word}>"
    for length in range(SHORTEST, LONGEST + 1):
        yield from (marked[at : at + length] for at in range(len(marked) - length + 1))


def _hash(piece: str) -> int:
    """FNV-1a, over bytes that are read as signed, as fastText does."""
    value = 2166136261
    for byte in piece.encode(errors="replace"):
        value = ((value ^ (byte if byte < 128 else byte | 0xFFFFFF00)) * 16777619) & 0xFFFFFFFF
    return value
