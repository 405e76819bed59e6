"""The kinds of message passing. Each maps features, (nodes, channels), to as many."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dpbench_graphs.network.attention import attend
from dpbench_graphs.network.union import Union


def _weights(*shape: int) -> nn.Parameter:
    """Xavier's initialisation of the last two axes."""
    limit = (6 / (shape[-2] + shape[-1])) ** 0.5
    return nn.Parameter(torch.empty(shape).uniform_(-limit, limit))


class Gcon(nn.Module):
    """Attends, node by node, over a bank of smoothing filters and one of their differences."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.filters = _weights(6, channels, channels)
        self.scores = _weights(2, channels, 1)
        self.mix = _weights(2 * channels, channels)

    def forward(self, union: Union, features: Tensor) -> Tensor:
        once = union.smooth(features)
        twice = union.smooth(once)
        fourfold = union.smooth(union.smooth(twice))
        banks = [once, twice, fourfold, features - once, once - twice, twice - fourfold]
        responses = functional.elu(torch.stack(banks) @ self.filters).unflatten(0, (2, 3))
        scores = functional.elu(responses.flatten(1, 2) @ self.scores).unflatten(1, (3, -1))
        attended = (scores.softmax(dim=1) * responses).sum(dim=(0, 1))
        return torch.cat([features, fourfold + attended], dim=1) @ self.mix


class Gcn(nn.Module):
    """Kipf and Welling's convolution."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = _weights(channels, channels)

    def forward(self, union: Union, features: Tensor) -> Tensor:
        return union.smooth(features) @ self.mix


class Gin(nn.Module):
    """Xu et al.'s sum over neighbours, through two dense layers."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.epsilon = nn.Parameter(torch.zeros(()))
        self.first, self.second = nn.Linear(channels, channels), nn.Linear(channels, channels)

    def forward(self, union: Union, features: Tensor) -> Tensor:
        return self.second(self.first(union.total(features) + self.epsilon * features).relu())


class Gatv2(nn.Module):
    """Brody et al.'s attention over neighbours, with one head."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.receive, self.send = nn.Linear(channels, channels), nn.Linear(channels, channels)
        self.score = _weights(1, channels)

    def forward(self, union: Union, features: Tensor) -> Tensor:
        return attend(union, self.receive(features), self.send(features), self.score[0])


LAYERS = {"gcon": Gcon, "gcn": Gcn, "gin": Gin, "gatv2": Gatv2}
