"""GATv2's messages. On a CPU one kernel does it, and never holds a row for each edge."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dpbench_graphs.kernels.attention import SLOPE, fill_gradients, fill_messages
from dpbench_graphs.network.union import Union


def attend(union: Union, queries: Tensor, values: Tensor, score: Tensor) -> Tensor:
    """Each node's mean of its neighbours' values, by softmax(score · LeakyReLU(query + value))."""
    fused = _Fused.apply if queries.device.type == "cpu" else attend_by_edges
    return fused(union, queries, values, score)


def attend_by_edges(union: Union, queries: Tensor, values: Tensor, score: Tensor) -> Tensor:
    receivers, senders = union.ends
    sent, zeros = values[senders], queries.new_zeros(len(queries))
    logits = functional.leaky_relu(queries[receivers] + sent, SLOPE) @ score
    highest = zeros.scatter_reduce(0, receivers, logits.detach(), "amax", include_self=False)
    weights = (logits - highest[receivers]).exp()
    weights = weights / zeros.index_add(0, receivers, weights)[receivers]
    return torch.zeros_like(values).index_add(0, receivers, weights[:, None] * sent)


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, union: Union, *tensors: Tensor) -> Tensor:
        given = [tensor.detach().contiguous().numpy() for tensor in tensors]
        weights, messages = np.empty(len(union.senders), given[1].dtype), np.zeros_like(given[1])
        context.arrays = union.bounds, union.senders.view(np.uint32), *given, weights
        fill_messages(*context.arrays, messages)
        return torch.from_numpy(messages)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        found = [np.zeros_like(given) for given in context.arrays[2:5]]
        fill_gradients(*context.arrays, gradients[0].contiguous().numpy(), *found)
        return None, *map(torch.from_numpy, found)
