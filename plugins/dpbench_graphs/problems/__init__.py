"""The six targets."""

from dpbench_graphs.problems.partitions import Coloring, MaxCut
from dpbench_graphs.problems.subsets import Clique, DominatingSet, IndependentSet, VertexCover

TARGETS = IndependentSet, VertexCover, Clique, MaxCut, DominatingSet, Coloring
