"""The one hook that a plugin implements."""

from collections.abc import Iterable

import pluggy

from dpbench.interfaces.component import Component

hookspec = pluggy.HookspecMarker("dpbench")
hookimpl = pluggy.HookimplMarker("dpbench")


@hookspec
def dpbench_components() -> Iterable[type[Component]]:
    """The plugin's sources, readers, reservoirs, targets, readouts, decoders and solvers."""
    return ()
