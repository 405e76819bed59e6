"""A batch of graphs as one graph, in tensors on the device in use."""

import logging
import warnings
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dpbench import Array, on_gpu, thread_count
from dpbench_graphs.graphs import Graphs
from dpbench_graphs.inputs import Kind, node_inputs


def device() -> torch.device:
    """The run's. Also holds PyTorch to the run's threads."""
    torch.set_num_threads(thread_count())
    return torch.device("cuda" if on_gpu() and _has_cuda() else "cpu")


@cache
def _has_cuda() -> bool:
    if not (available := torch.cuda.is_available()):
        logging.getLogger("dpbench").warning("networks run on the CPU, as PyTorch finds no GPU")
    return available


class Union:
    """Every node is also its own neighbour."""

    def __init__(self, graphs: Graphs, inputs: tuple[Kind, ...], double: bool = False) -> None:
        self.graphs, self.device = graphs, device()
        self._real: Any = np.float64 if double else np.float32
        self.inputs = self._tensor(node_inputs(graphs, inputs).astype(self._real, copy=False))
        degrees = graphs.degrees[graphs.exists]
        nodes = np.arange(len(degrees))
        others = graphs.neighbours + np.repeat(graphs.firsts, 2 * graphs.edge_counts)
        before = np.bincount(owners := np.repeat(nodes, degrees), others < owners, len(nodes))
        places = np.cumsum(degrees) - degrees + before.astype(np.int64)
        self.senders = np.insert(others, places, nodes).astype(np.int32)
        self.bounds = np.append(0, np.cumsum(degrees + 1)).astype(np.int32)

    def total(self, features: Tensor) -> Tensor:
        """(A + I) X."""
        return _Symmetric.apply(self._adjacency, features)

    def smooth(self, features: Tensor) -> Tensor:
        """The same, normalised by the square roots of the degrees at both ends."""
        return _Symmetric.apply(self._smoothing, features)

    @cached_property
    def ends(self) -> tuple[Tensor, Tensor]:
        """The receiver and the sender of each message."""
        receivers = np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))
        return self._tensor(receivers), self._tensor(self.senders.astype(np.int64))

    @cached_property
    def _adjacency(self) -> Tensor:
        return self._matrix(np.ones(len(self.senders), self._real))

    @cached_property
    def _smoothing(self) -> Tensor:
        sizes = np.diff(self.bounds)
        scale = sizes.astype(self._real) ** -0.5
        return self._matrix(np.repeat(scale, sizes) * scale[self.senders])

    def _matrix(self, values: Array) -> Tensor:
        bounds, senders, entries = map(self._tensor, (self.bounds, self.senders, values))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            size = [len(self.inputs)] * 2
            return torch.sparse_csr_tensor(bounds, senders, entries, size, check_invariants=False)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)


class _Symmetric(torch.autograd.Function):
    """A product with a symmetric sparse matrix, which PyTorch would transpose for each gradient."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, features: Tensor) -> Tensor:
        context.matrix = matrix
        return matrix @ features

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix @ gradients[0].contiguous()
