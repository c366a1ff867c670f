"""Sato's three parts in numpy: a network over each column, the table's topics, and a CRF."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwrangle.inference.context.meanings.features import ColumnFeatures

Weights = Mapping[str, NDArray[Any]]
Floats = NDArray[np.floating[Any]]

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
TOPIC_PRIOR = 0.05


@cache
def shipped_weights() -> Weights:
    with np.load(WEIGHTS_FILE) as file:
        return dict(file)


def topic_vector(word_topics: Floats, columns: Sequence[ColumnFeatures]) -> Floats:
    """The table's share of each LDA topic, by EM with the topics fixed, as square roots."""
    document = np.array([word for column in columns for word in column.words], np.int64)
    words, counts = np.unique(document, return_counts=True)
    likelihood = word_topics[words].astype(np.float32) + 1e-9
    shares = np.ones(word_topics.shape[1])
    for _ in range(12):
        shares = TOPIC_PRIOR + shares * ((counts / (likelihood @ shares)) @ likelihood)
    return np.asarray(np.sqrt(shares / shares.sum()), np.float32)


def state_scores(weights: Weights, columns: Sequence[ColumnFeatures]) -> Floats:
    """Each column's score for each state, before the CRF weighs its neighbours' states."""
    bags = np.array([column.weights @ weights["terms"][column.terms] for column in columns])
    hidden = bags * weights["term_scale"]
    hidden += np.array([column.statistics for column in columns]) @ weights["statistics"]
    hidden += topic_vector(weights["word_topics"], columns) @ weights["topics"]
    hidden = np.maximum(hidden + weights["first_bias"], 0)
    beside = np.pad(hidden, ((1, 1), (0, 0)))
    table = np.broadcast_to(hidden.mean(axis=0), hidden.shape)
    context = np.hstack([beside[:-2], beside[2:], table]) @ weights["surroundings"]
    hidden = np.maximum(hidden @ weights["second"] + context + weights["second_bias"], 0)
    return np.asarray(hidden @ weights["output"] + weights["output_bias"], np.float64)


def marginals(weights: Weights, scores: Floats) -> Floats:
    """Each column's probability of each state in the linear-chain CRF, by forward-backward."""
    evidence = np.exp(scores - scores.max(axis=1, keepdims=True))
    evidence[0] *= np.exp(weights["start"])
    evidence[-1] *= np.exp(weights["end"])
    transitions = np.exp(weights["transitions"], dtype=np.float64)
    forward, backward = evidence.copy(), np.ones_like(evidence)
    for left in range(1, len(scores)):
        forward[left] *= forward[left - 1] @ transitions
        forward[left] /= forward[left].sum()
        right = len(scores) - left
        backward[right - 1] = transitions @ (evidence[right] * backward[right])
        backward[right - 1] /= backward[right - 1].sum()
    joint = forward * backward
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def best_types(
    weights: Weights, columns: Sequence[ColumnFeatures]
) -> tuple[NDArray[np.intp], Floats]:
    """Each column's likeliest type, and the log odds that it has that type.

    The states after the types stand for columns that have none of them. They never give the
    answer, but what they take of the probability lowers the odds.
    """
    typed = marginals(weights, state_scores(weights, columns))[:, : len(weights["types"])]
    probability = typed.max(axis=1).clip(1e-9, 1 - 1e-9)
    return typed.argmax(axis=1), np.log(probability / (1 - probability))


def confidences(weights: Weights, types: NDArray[np.intp], log_odds: Floats) -> Floats:
    """Platt scaling, with an offset for each type."""
    calibrated = weights["odds_slope"] * log_odds + weights["odds_offsets"][types]
    return np.asarray(1 / (1 + np.exp(-calibrated)))
