"""The public API. Names load on first use, so that the command line starts quickly."""

# ruff: noqa: F401
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dpbench.api import Result, features, fit, load_model, read, run, solve
    from dpbench.chance import random_below, random_bits, random_fraction, random_states
    from dpbench.compilation import jit
    from dpbench.devices import (
        array_module,
        current_gpu,
        launch,
        on_gpu,
        to_device,
        to_host,
        use_device,
    )
    from dpbench.dp.circuit import ONE, Circuit, Semiring, Terms, weight
    from dpbench.dp.reservoir import CircuitReservoir
    from dpbench.errors import InputError, InvalidSolution, TooLarge, Unsupported
    from dpbench.files.array import read_array
    from dpbench.files.table import Table, read_table
    from dpbench.files.text import read_text
    from dpbench.helpers import idle_workers
    from dpbench.hookspecs import hookimpl
    from dpbench.interfaces.component import Component
    from dpbench.interfaces.decoder import Decoder, Oracle
    from dpbench.interfaces.drawing import Drawing
    from dpbench.interfaces.fittable import Fittable
    from dpbench.interfaces.instances import Array, Instances
    from dpbench.interfaces.measure import Measure, Sample
    from dpbench.interfaces.reader import Reader
    from dpbench.interfaces.readout import Examples, Linear, Predictor, Readout
    from dpbench.interfaces.relaxed import Head, RelaxedTarget, Rounder
    from dpbench.interfaces.reservoir import Reservoir
    from dpbench.interfaces.sequential import Question, SequentialTarget
    from dpbench.interfaces.solver import Attempt, Solver
    from dpbench.interfaces.source import Adaptation, Draws, Source
    from dpbench.interfaces.target import Target
    from dpbench.memory import chunk_bytes, require_memory
    from dpbench.tables import tabulate
    from dpbench.threads import limit_threads, parallel, thread_count
    from dpbench.transformer import ReservoirTransformer

_EXPORTS = {
    "api": "Result features fit load_model read run solve",
    "chance": "random_below random_bits random_fraction random_states",
    "compilation": "jit",
    "devices": "array_module current_gpu launch on_gpu to_device to_host use_device",
    "dp.circuit": "ONE Circuit Semiring Terms weight",
    "dp.reservoir": "CircuitReservoir",
    "errors": "InputError InvalidSolution TooLarge Unsupported",
    "files.array": "read_array",
    "files.table": "Table read_table",
    "files.text": "read_text",
    "helpers": "idle_workers",
    "hookspecs": "hookimpl",
    "interfaces.component": "Component",
    "interfaces.decoder": "Decoder Oracle",
    "interfaces.drawing": "Drawing",
    "interfaces.fittable": "Fittable",
    "interfaces.instances": "Array Instances",
    "interfaces.measure": "Measure Sample",
    "interfaces.reader": "Reader",
    "interfaces.readout": "Examples Linear Predictor Readout",
    "interfaces.relaxed": "Head RelaxedTarget Rounder",
    "interfaces.reservoir": "Reservoir",
    "interfaces.sequential": "Question SequentialTarget",
    "interfaces.solver": "Attempt Solver",
    "interfaces.source": "Adaptation Draws Source",
    "interfaces.target": "Target",
    "memory": "chunk_bytes require_memory",
    "tables": "tabulate",
    "threads": "limit_threads parallel thread_count",
    "transformer": "ReservoirTransformer",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dpbench' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"dpbench.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
