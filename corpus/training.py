"""Training the ranking model on examples."""

from __future__ import annotations

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from corpus.network import Network, contrastive_loss
from corpus.views import Views
from unwrangle.inference.ranking.features import Features
from unwrangle.inference.ranking.model import Arrays, Encoder, Model, pack

STEPS = 2000
_BATCH = 192
_SHARES = {
    "whole": 3, "sampled": 1.5, "unfamiliar": 1.5, "nameless": 1, "tables_only": 1, "code_only": 5,
}  # fmt: skip
"""How often each view is drawn."""

# Left alone, the network learns each idiom's code by heart and hardly looks at the tables.
_FORGOTTEN = 0.15
"""The share of words and whole inputs of the code that training hides."""
_MISLEADING = 0.2
"""The share of those inputs that it takes from another step, where something else is observed."""


def encode(encoder: Encoder, steps: Sequence[Features]) -> Tensor:
    """The steps as `Network` takes them."""
    return torch.from_numpy(np.array([encoder.texts(features) for features in steps]))


def train(views: Sequence[Views], words: Arrays, *, steps: int = STEPS) -> Model:
    """`words` are `encoder_arrays`."""
    torch.manual_seed(0)
    encoder, chance = Encoder(words), random.Random(0)
    types = sorted({seen.idiom.type for seen in views})
    labels = torch.tensor([types.index(seen.idiom.type) for seen in views])
    samples = [_thinned(getattr(seen, view), chance) for view in _SHARES for seen in views]
    texts = encode(encoder, samples)
    observed = torch.tensor([bool(sample.observed) for sample in samples])
    # Rare types are drawn more often than their share of the idioms.
    rarity = labels.bincount()[labels] ** -0.3
    chances = torch.cat([share * rarity for share in _SHARES.values()])

    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for batch in chances.multinomial(steps * _BATCH, replacement=True).view(steps, _BATCH):
        points = network(_disturbed(texts[batch], observed[batch]))
        optimiser.zero_grad()
        contrastive_loss(points, labels[batch % len(views)]).backward()
        optimiser.step()
        schedule.step()

    with torch.no_grad():
        points = network.eval()(encode(encoder, [seen.whole for seen in views]))
        middles = torch.zeros(len(types), points.shape[1]).index_add(0, labels, points)
    prototypes = torch.nn.functional.normalize(middles).numpy()
    return Model({**words, **network.arrays(), "types": pack(types), "prototypes": prototypes})


def _thinned(features: Features, chance: random.Random) -> Features:
    kept = [word for word in features.arguments if chance.random() > _FORGOTTEN]
    return features._replace(arguments=kept)


def _disturbed(texts: Tensor, observed: Tensor) -> Tensor:
    """The batch with some of its names and arguments hidden, and some misleading."""
    swapped = (torch.rand(len(texts), 2, 1) < _MISLEADING) & observed[:, None, None]
    hidden = torch.rand(len(texts), 2, 1) < _FORGOTTEN
    code = texts[:, 1:]
    texts[:, 1:] = torch.where(swapped, code.roll(1, 0), code) * ~hidden
    return texts
