"""Fit the topics, then the network and the CRF together."""

import random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation
from torch.nn import functional

from corpus.meanings.tables import TYPES, Table, target_states
from unwrangle.inference.context.meanings.features import TERM_BUCKETS, WORD_BUCKETS
from unwrangle.inference.context.meanings.model import TOPIC_PRIOR, Floats, topic_vector

PARTS = ("topics", "crf", "surroundings")
TOPICS = 96
WIDTH = 112
HIDDEN = 256
COMMON_HEADERS = 120
STATES = len(TYPES) + COMMON_HEADERS + 1
EPOCHS = 28
COLUMNS_PER_BATCH = 512
LEARNING_RATE = 0.008
TYPE_LOSS = 0.5
TERM_DROPOUT = 0.85
DROPOUT = 0.1
WEIGHT_DECAY = 0.25


def fit_topics(tables: list[Table]) -> Floats:
    """LDA with a table as the document. Each word's row is scaled to suit half precision."""
    cells = [(row, word) for row, t in enumerate(tables) for c in t.columns for word in c.words]
    rows, words = np.array(cells, np.int32).T
    counts = csr_array((np.ones(len(cells)), (rows, words)), (len(tables), WORD_BUCKETS))
    lda = LatentDirichletAllocation(
        TOPICS,
        doc_topic_prior=TOPIC_PRIOR,
        learning_method="online",
        batch_size=512,
        learning_offset=2,
        max_iter=3,
        max_doc_update_iter=25,
        random_state=0,
    ).fit(counts)
    word_topics = lda.components_.T / lda.components_.sum(axis=1)
    return np.asarray(word_topics / word_topics.max(axis=1, keepdims=True), np.float16)


def fit(tables: list[Table], word_topics: Floats, parts: tuple[str, ...]) -> dict[str, Any]:
    """The weights for `unwrangle.inference.context.meanings.model`. Parts left out stay zero."""
    torch.manual_seed(0)
    shuffle = random.Random(0).shuffle
    batches = _batches(tables, word_topics)
    parameters = _initial_parameters(len(tables[0].columns[0].statistics))
    parameters["topics"].requires_grad_("topics" in parts)
    parameters["surroundings"].requires_grad_("surroundings" in parts)
    for name in ("start", "transitions", "end"):
        parameters[name].requires_grad_("crf" in parts)
    optimiser = torch.optim.AdamW(parameters.values(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=EPOCHS * len(batches), pct_start=0.1
    )
    for _ in range(EPOCHS):
        shuffle(batches)
        for batch in batches:
            optimiser.zero_grad()
            _loss(parameters, batch).backward()
            optimiser.step()
            schedule.step()
    weights = {name: tensor.detach().numpy() for name, tensor in parameters.items()}
    scale = np.abs(weights["terms"]).max(axis=0).clip(1e-9) / 127
    return weights | {
        "terms": np.round(weights["terms"] / scale).astype(np.int8),
        "term_scale": scale,
        **{name: weights[name].astype(np.float16) for name in ("second", "surroundings", "output")},
        "word_topics": word_topics,
        "types": np.array(TYPES),
    }


def _initial_parameters(statistics: int) -> dict[str, torch.Tensor]:
    initial = {
        "terms": torch.zeros(TERM_BUCKETS, WIDTH),
        "statistics": torch.randn(statistics, WIDTH) / statistics**0.5,
        "topics": torch.zeros(TOPICS, WIDTH),
        "first_bias": torch.zeros(WIDTH),
        "second": torch.randn(WIDTH, HIDDEN) / WIDTH**0.5,
        "surroundings": torch.zeros(3 * WIDTH, HIDDEN),
        "second_bias": torch.zeros(HIDDEN),
        "output": torch.randn(HIDDEN, STATES) / HIDDEN,
        "output_bias": torch.zeros(STATES),
        "start": torch.zeros(STATES),
        "transitions": torch.zeros(STATES, STATES),
        "end": torch.zeros(STATES),
    }
    return {name: tensor.requires_grad_() for name, tensor in initial.items()}


def _batches(tables: list[Table], word_topics: Floats) -> list[dict[str, torch.Tensor]]:
    """Batches of tables in random order, each batch's columns laid end to end."""
    labelled = list(zip(tables, target_states(tables, COMMON_HEADERS), strict=True))
    random.Random(0).shuffle(labelled)
    count = sum(len(table.columns) for table in tables) // COLUMNS_PER_BATCH + 1
    return [_batch(labelled[start::count], word_topics) for start in range(count)]


def _batch(labelled: list[tuple[Table, list[int]]], word_topics: Floats) -> dict[str, torch.Tensor]:
    columns = [column for table, _ in labelled for column in table.columns]
    widths = np.array([len(states) for _, states in labelled])
    topics = [topic_vector(word_topics, table.columns) for table, _ in labelled]
    arrays: dict[str, NDArray[Any]] = {
        "terms": np.concatenate([column.terms for column in columns]),
        "weights": np.concatenate([column.weights for column in columns]),
        "offsets": np.cumsum([0] + [len(column.terms) for column in columns[:-1]]),
        "statistics": np.array([column.statistics for column in columns]),
        "topics": np.repeat(topics, widths, axis=0),
        "states": np.concatenate([states for _, states in labelled]),
        "first": widths.cumsum() - widths,
        "last": widths.cumsum() - 1,
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _loss(parameters: dict[str, torch.Tensor], batch: dict[str, torch.Tensor]) -> torch.Tensor:
    kept = functional.dropout(batch["weights"], TERM_DROPOUT)
    hidden = functional.embedding_bag(
        batch["terms"], parameters["terms"], batch["offsets"], mode="sum", per_sample_weights=kept
    )
    hidden = hidden + batch["statistics"] @ parameters["statistics"]
    hidden = hidden + batch["topics"] @ parameters["topics"] + parameters["first_bias"]
    hidden = functional.dropout(hidden.relu(), DROPOUT)
    context = _surroundings(hidden, batch) @ parameters["surroundings"]
    hidden = (hidden @ parameters["second"] + context + parameters["second_bias"]).relu()
    scores = functional.dropout(hidden, DROPOUT) @ parameters["output"] + parameters["output_bias"]
    # Only one column in four has a type, so telling the types apart gets a loss of its own.
    typed = batch["states"] < len(TYPES)
    type_loss = functional.cross_entropy(scores[typed, : len(TYPES)], batch["states"][typed])
    return _chain_loss(parameters, scores, batch) + TYPE_LOSS * type_loss


def _surroundings(hidden: torch.Tensor, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """For each column, the first layer of its two neighbours and the mean of its table's."""
    widths = batch["last"] - batch["first"] + 1
    table = torch.repeat_interleave(widths)
    means = torch.zeros(len(widths), WIDTH).index_add(0, table, hidden) / widths[:, None]
    left = hidden.roll(1, 0).index_fill(0, batch["first"], 0)
    right = hidden.roll(-1, 0).index_fill(0, batch["last"], 0)
    return torch.cat([left, right, means[table]], dim=1)


def _chain_loss(
    parameters: dict[str, torch.Tensor], scores: torch.Tensor, batch: dict[str, torch.Tensor]
) -> torch.Tensor:
    """The CRF's negative log likelihood per column, by the forward algorithm."""
    states, first, last = batch["states"], batch["first"], batch["last"]
    scores = scores.index_add(0, first, parameters["start"].expand(len(first), -1))
    scores = scores.index_add(0, last, parameters["end"].expand(len(last), -1)).log_softmax(1)
    transitions = parameters["transitions"]
    arrivals = transitions[states.roll(1), states].index_fill(0, first, 0)
    loss = functional.nll_loss(scores, states, reduction="sum") - arrivals.sum()
    evidence, moves = scores.exp(), transitions.exp()
    forward = evidence[first]
    for place in range(1, int((last - first).max()) + 1):
        goes_on = first + place <= last
        first, last = first[goes_on], last[goes_on]
        forward = (forward[goes_on] @ moves) * evidence[first + place]
        total = forward.sum(1, keepdim=True)
        forward, loss = forward / total, loss + total.log().sum()
    return loss / len(states)
