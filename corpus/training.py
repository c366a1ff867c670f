"""Training the ranking model on examples."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from corpus.network import Network, contrastive_loss
from corpus.views import Views
from unwrangle.inference.ranking.features import Features
from unwrangle.inference.ranking.model import Arrays, Encoder, Model, pack, unpack
from unwrangle.inference.ranking.outline import MOST_PATHS

STEPS = 2000
LOST = 0.15
SWAP = 0.2
WD = 0.05
LR = 4e-3
SWAPALL = 0
NOISE = 0
_BATCH = 192
_SHARES = {
    "whole": 3, "sampled": 1.5, "unfamiliar": 1.5, "nameless": 1, "tables_only": 1, "code_only": 4,
}  # fmt: skip
"""How often each view is drawn."""
_FORGOTTEN = 0.1
"""The share of leaves and ways that training hides, so that it learns to do without them."""


def encode(encoder: Encoder, steps: Sequence[Features]) -> tuple[Tensor, Tensor]:
    paths = np.full((len(steps), MOST_PATHS, 3), -1, np.int16)
    for at, features in enumerate(steps):
        paths[at, : len(features.paths)] = encoder.paths(features)
    texts = np.array([encoder.texts(features) for features in steps])
    return torch.from_numpy(texts), torch.from_numpy(paths)


def new_network(arrays: Arrays) -> Network:
    return Network(len(unpack(arrays["leaves"])), len(unpack(arrays["ways"])))


def train(
    views: Sequence[Views], words: Arrays, *, trees: bool = True, steps: int = STEPS
) -> Model:
    """`words` are `encoder_arrays`. Without `trees`, the model never sees a path."""
    torch.manual_seed(0)
    types = sorted({seen.idiom.type for seen in views})
    texts, paths = encode(Encoder(words), [getattr(v, view) for view in _SHARES for v in views])
    if not trees:
        paths[:] = -1
    labels = torch.tensor([types.index(seen.idiom.type) for seen in views])
    # Rare types are drawn more often than their share of the idioms, but not as often as common ones.
    rarity = labels.bincount()[labels] ** -0.3
    chances = torch.cat([share * rarity for share in _SHARES.values()])
    network = new_network(words)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WD, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LR, total_steps=steps)
    for batch in chances.multinomial(steps * _BATCH, replacement=True).view(steps, _BATCH):
        drawn = paths[batch].long()
        drawn[(torch.rand(drawn.shape) < _FORGOTTEN) & (drawn > 0)] = 0
        given = texts[batch]
        other = batch.roll(1)
        swap = (torch.rand(_BATCH, 4) < SWAP) | (torch.rand(_BATCH, 1) < SWAPALL)
        swap[:, 0] = False
        swap &= (batch < 5 * len(views))[:, None]
        given = torch.where(swap[:, :3, None], texts[other], given)
        drawn[swap[:, 3]] = paths[other[swap[:, 3]]].long()
        lost = torch.rand(_BATCH, 4) < LOST
        lost[:, 0] = False
        given = given * ~lost[:, :3, None]
        given[:, 1:] += NOISE * torch.randn(_BATCH, 2, 300) / 17 * given[:, 1:].any(2, keepdim=True)
        drawn[lost[:, 3]] = -1
        loss = contrastive_loss(network(given, drawn), labels[batch % len(views)])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    network.eval()
    with torch.no_grad():
        if not trees:
            network.widen.weight.zero_()
        points = network(texts[: len(views)], paths[: len(views)].long())
        middles = torch.zeros(len(types), points.shape[1]).index_add(0, labels, points)
    prototypes = torch.nn.functional.normalize(middles).numpy()
    return Model({**words, **network.arrays(), "types": pack(types), "prototypes": prototypes})
