"""The public API. Names load on first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dpbench.api import Result, features, load_model, read, run, solve  # noqa: F401
    from dpbench.compilation import jit  # noqa: F401
    from dpbench.dp.circuit import ONE, Circuit, Semiring, Terms, weight  # noqa: F401
    from dpbench.dp.reservoir import CircuitReservoir  # noqa: F401
    from dpbench.errors import InputError, InvalidSolution, TooLarge, Unsupported  # noqa: F401
    from dpbench.files.array import read_array  # noqa: F401
    from dpbench.files.table import Table, read_table  # noqa: F401
    from dpbench.files.text import read_text  # noqa: F401
    from dpbench.hookspecs import hookimpl  # noqa: F401
    from dpbench.interfaces.component import Component  # noqa: F401
    from dpbench.interfaces.decoder import Decoder, Oracle  # noqa: F401
    from dpbench.interfaces.drawing import Drawing  # noqa: F401
    from dpbench.interfaces.instances import Array, Instances  # noqa: F401
    from dpbench.interfaces.measure import Measure, Sample  # noqa: F401
    from dpbench.interfaces.reader import Reader  # noqa: F401
    from dpbench.interfaces.readout import Examples, Linear, Predictor, Readout  # noqa: F401
    from dpbench.interfaces.reservoir import Reservoir  # noqa: F401
    from dpbench.interfaces.sequential import Question, SequentialTarget  # noqa: F401
    from dpbench.interfaces.solver import Attempt, Solver  # noqa: F401
    from dpbench.interfaces.source import Adaptation, Draws, Source  # noqa: F401
    from dpbench.interfaces.target import Target  # noqa: F401
    from dpbench.memory import require_memory  # noqa: F401
    from dpbench.threads import limit_threads, parallel  # noqa: F401
    from dpbench.transformer import ReservoirTransformer  # noqa: F401

_EXPORTS = {
    "api": "Result features load_model read run solve",
    "compilation": "jit",
    "dp.circuit": "ONE Circuit Semiring Terms weight",
    "dp.reservoir": "CircuitReservoir",
    "errors": "InputError InvalidSolution TooLarge Unsupported",
    "files.array": "read_array",
    "files.table": "Table read_table",
    "files.text": "read_text",
    "hookspecs": "hookimpl",
    "interfaces.component": "Component",
    "interfaces.decoder": "Decoder Oracle",
    "interfaces.drawing": "Drawing",
    "interfaces.instances": "Array Instances",
    "interfaces.measure": "Measure Sample",
    "interfaces.reader": "Reader",
    "interfaces.readout": "Examples Linear Predictor Readout",
    "interfaces.reservoir": "Reservoir",
    "interfaces.sequential": "Question SequentialTarget",
    "interfaces.solver": "Attempt Solver",
    "interfaces.source": "Adaptation Draws Source",
    "interfaces.target": "Target",
    "memory": "require_memory",
    "threads": "limit_threads parallel",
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
