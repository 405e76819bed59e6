"""Graphs and their solutions in files."""

from dpbench_graphs.files.edge_list import BareEdgeList, EdgeList
from dpbench_graphs.files.numbered import Dimacs, Gset

READERS = Dimacs, Gset, EdgeList, BareEdgeList
