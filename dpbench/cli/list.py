"""`dpbench list`."""

import inspect
import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dpbench.cli.console import print_table

if TYPE_CHECKING:
    from dpbench.interfaces.component import Component

KINDS = ("source", "reader", "reservoir", "target", "readout", "decoder", "solver")


def list_components(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with descriptions.")] = False,
) -> None:
    """List the installed components and their parameters."""
    from dpbench.registry import installed

    components = installed(computing=False).components
    entries = [_entry(cls) | {"plugin": plugin} for cls, plugin in components.items()]
    entries.sort(key=lambda entry: (KINDS.index(entry["kind"]), entry["family"] or ""))
    if as_json:
        print(json.dumps(entries, indent=2, default=str))
        return
    rows = [
        [entry["kind"], entry["name"], entry["family"] or "any", _defaults(entry), entry["summary"]]
        for entry in entries
    ]
    print_table(["Kind", "Name", "Family", "Parameters", "Summary"], rows)


def _entry(cls: "type[Component]") -> dict[str, Any]:
    parameters = {}
    for key, field in cls.parameters().items():
        info = cls.model_fields[field]
        default = (
            {} if info.is_required() else {"default": info.get_default(call_default_factory=True)}
        )
        parameters[key] = default | {"description": " ".join((info.description or "").split())}
    summary = inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]
    identity = {"kind": cls.kind, "name": cls.name, "family": cls.family}
    return identity | {"summary": summary, "parameters": parameters}


def _defaults(entry: dict[str, Any]) -> str:
    return ", ".join(
        f"{key}={json.dumps(facts['default'], default=str)}" if "default" in facts else key
        for key, facts in entry["parameters"].items()
    )
