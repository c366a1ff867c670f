"""The Siamese convolutional network, in torch."""

from __future__ import annotations

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unwrangle.inference.ranking.vectors import DIMENSIONS

_CHANNELS = (DIMENSIONS, 128, 128, 128, 96, 64)
_WIDTHS = (2, 2, 1, 1, 1)
"""The kernels run along the three inputs, whose 300 dimensions are the channels."""
_MARGIN = 1.4
_TEMPERATURE = 0.15


class Network(nn.Module):  # type: ignore[misc]
    """Both arms share these weights."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(*shape) for shape in zip(_CHANNELS, _CHANNELS[1:], _WIDTHS, strict=False)
        )
        for convolution in self.convolutions:
            nn.init.kaiming_normal_(convolution.weight)
            nn.init.zeros_(convolution.bias)
        self.dropout = nn.Dropout(0.1)

    def forward(self, texts: Tensor) -> Tensor:
        """`texts` is (steps, 3, 300)."""
        signal = texts.transpose(1, 2)
        for convolution in self.convolutions[:-1]:
            signal = self.dropout(torch.relu(convolution(signal)))
        return nn.functional.normalize(self.convolutions[-1](signal).flatten(1))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The weights as `Model` reads them."""
        tensors = {}
        for layer, convolution in enumerate(self.convolutions):
            tensors[f"kernel{layer}"] = convolution.weight.permute(2, 1, 0).flatten(0, 1)
            tensors[f"bias{layer}"] = convolution.bias
        return {name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()}


def contrastive_loss(points: Tensor, labels: Tensor) -> Tensor:
    """Over every pair of the batch: steps of one type attract, and the others repel."""
    cosines = points @ points.T
    same = labels[:, None] == labels[None, :]
    return _by_margin(cosines, same) + _by_contest(cosines, same) / 2


def _by_margin(cosines: Tensor, same: Tensor) -> Tensor:
    """Hadsell et al., as in Comantics."""
    squares = (2 - 2 * cosines).clamp(min=1e-6)
    repelled = (_MARGIN - squares.sqrt()).clamp(min=0).square()
    return (squares * same).sum() / same.sum() + 10 * (repelled * ~same).sum() / (~same).sum()


def _by_contest(cosines: Tensor, same: Tensor) -> Tensor:
    """Khosla et al. A step's nearest rivals weigh most, which parts the types that are alike."""
    itself = torch.eye(len(cosines), dtype=torch.bool)
    chances = (cosines / _TEMPERATURE).masked_fill(itself, -1e4).log_softmax(dim=1)
    partners = same & ~itself
    return -((chances * partners).sum(dim=1) / partners.sum(dim=1).clamp(min=1)).mean()
