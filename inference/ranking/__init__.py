"""Which types of step a change and its code are likeliest to be, by a learnt model."""

from __future__ import annotations

from collections.abc import Mapping

from unwrangle.core.event import Value
from unwrangle.core.syntax import Node
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.ranking.features import step_features
from unwrangle.inference.ranking.model import shipped


def rank(
    characteristics: Characteristics, node: Node | None, values: Mapping[str, Value] | None = None
) -> list[str]:
    """All the types, best first. `values` are the step's captured ones.

    Only a sample of the tables is read, so the cost does not grow with them.
    """
    features = step_features(characteristics.inputs, characteristics.outputs, node, values or {})
    return shipped().rank(features)
