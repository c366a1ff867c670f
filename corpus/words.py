"""The fastText vectors: all that `Encoder` needs."""

from __future__ import annotations

import random
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
from numpy.typing import NDArray

from corpus.tables import OWN_WORDS
from corpus.views import Views
from unwrangle.inference import characteristics
from unwrangle.inference.ranking import observations
from unwrangle.inference.ranking.model import pack
from unwrangle.inference.ranking.vectors import DIMENSIONS, LONGEST, SHORTEST, WordVectors, unit

SENTENCES = characteristics.SENTENCES | observations.SENTENCES
_BUCKETS = 4000
_THREADS = 11
"""Each thread fills a tenth of the matrix at the start, and what is left unfilled may be NaN."""


def train_fasttext(lines: Iterable[Sequence[str]], epochs: int = 12) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text")
        path.write_text("".join(" ".join(line) + "\n" for line in lines), "utf-8")
        return fasttext.train_unsupervised(
            str(path), dim=DIMENSIONS, minn=SHORTEST, maxn=LONGEST, bucket=_BUCKETS, minCount=1,
            epoch=epochs, t=1e-3, thread=_THREADS, verbose=0,
        )  # fmt: skip


def word_table(trained: Any) -> NDArray[np.float32]:
    """Each word's whole vector, then the buckets."""
    vectors = [trained.get_word_vector(word) for word in trained.words]
    return np.vstack([vectors, trained.get_input_matrix()[len(vectors) :]])


def quantised(table: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    scales = (np.abs(table).max(axis=1) / 127).astype(np.float32)
    return {"table": np.round(table / scales[:, None]).astype(np.int8), "scales": scales}


def _spread(table: NDArray[np.float32], words: int) -> NDArray[np.float32]:
    """From so little text the vectors crowd into a few directions. This half whitens them."""
    table = table - table[:words].mean(axis=0)
    _, sizes, directions = np.linalg.svd(table[:words], full_matrices=False)
    spread: NDArray[np.float32] = table @ directions.T / (sizes + np.median(sizes))
    return spread


def _lines(views: Sequence[Views]) -> list[list[str]]:
    """The sentences, and each idiom's words among those of its type and its characteristics."""
    chance = random.Random(0)
    lines = [[name, *sentence.split()] for name, sentence in SENTENCES.items()]
    for seen in {seen.idiom: seen for seen in views}.values():
        for features in (seen.whole, seen.code_only):
            observed = chance.sample(list(features.observed), min(6, len(features.observed)))
            line = [
                *features.name,
                *features.arguments,
                *observed,
                *seen.idiom.type.split("_"),
            ]
            line = [word for word in line if word not in OWN_WORDS]
            lines.append(chance.sample(line, len(line)))
    return chance.sample(lines, len(lines))


def encoder_arrays(views: Sequence[Views]) -> dict[str, NDArray[Any]]:
    trained = train_fasttext(_lines(views))
    words = list(trained.words)
    table = quantised(_spread(word_table(trained), len(words)))
    vectors = WordVectors(words, **table)
    # A sentence's own name counts as much as its words, which many sentences share.
    sentences = [
        unit(vectors.word(name) + vectors.text(text.split())) for name, text in SENTENCES.items()
    ]
    # As many as can stand at right angles to the sentences. A step has fewer, so they are longer.
    asked = Counter(word for _, word in {(v.idiom, w) for v in views for w in v.code_only.observed})
    readings = sorted(asked, key=lambda word: (-asked[word], word))[: DIMENSIONS - len(SENTENCES)]
    lengths = np.array([0.25] * len(SENTENCES) + [0.5] * len(readings), np.float32)
    return {
        **table,
        "words": pack(words),
        "observed": pack([*SENTENCES, *readings]),
        "sentences": _apart(np.array([*sentences, *map(vectors.word, readings)]))
        * lengths[:, None],
    }


def _apart(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """The nearest vectors that are at right angles, so that their sum loses none of them."""
    left, _, right = np.linalg.svd(vectors, full_matrices=False)
    apart: NDArray[np.float32] = left @ right
    return apart
