from dpbench import Component, hookimpl


@hookimpl
def dpbench_components() -> list[type[Component]]:
    return []
