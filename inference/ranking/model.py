"""One arm of the Siamese network, in numpy. `corpus.network` is the same in torch."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwrangle.inference.ranking.features import Features
from unwrangle.inference.ranking.vectors import Floats, WordVectors, product, unit

WEIGHTS = Path(__file__).with_name("weights.npz")
CONVOLUTIONS = 5

Arrays = Mapping[str, NDArray[Any]]


def pack(words: list[str]) -> NDArray[np.uint8]:
    """Words as an array that loads without pickle."""
    return np.frombuffer("\0".join(words).encode(), np.uint8)


def unpack(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\0")


class Encoder:
    """Turns features into the numbers that the network takes."""

    def __init__(self, arrays: Arrays) -> None:
        self.vectors = WordVectors(unpack(arrays["words"]), arrays["table"], arrays["scales"])
        self._sentences = arrays["sentences"]
        self._observed = {word: row for row, word in enumerate(unpack(arrays["observed"]))}

    def texts(self, features: Features) -> Floats:
        """A fastText vector each for the characteristics, the name and the arguments."""
        rows = map(self._observed.get, features.observed)
        observed = self._sentences[[row for row in rows if row is not None]].sum(axis=0)
        code = (self.vectors.text(words) for words in (features.name, features.arguments))
        return np.array([observed, *code], np.float32)


class Model:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.encoder = Encoder(arrays)
        self.types = unpack(arrays["types"])

    def embed(self, features: Features) -> Floats:
        """A point of length 1. Steps of one type lie close together."""
        signal = self.encoder.texts(features)
        for layer in range(CONVOLUTIONS):
            # A kernel is stored with one row for each position and channel that it covers.
            kernel = self.arrays[f"kernel{layer}"]
            if len(kernel) > signal.shape[1]:
                signal = np.hstack([signal[:-1], signal[1:]])
            signal = product(signal, kernel) + self.arrays[f"bias{layer}"]
            if layer < CONVOLUTIONS - 1:
                signal = np.maximum(signal, 0)
        return unit(signal.ravel())

    def rank(self, features: Features) -> list[str]:
        """All the types, by the distance from the middle of each one's examples."""
        nearness = product(self.embed(features), self.arrays["prototypes"].T)
        return [self.types[at] for at in np.argsort(-nearness, kind="stable")]


@cache
def shipped() -> Model:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return Model(dict(arrays))
