"""The OpenRPC document that `rpc.discover` returns."""

from functools import cache
from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from irisd_protocol import __version__
from irisd_protocol.events import Event, Progress
from irisd_protocol.operation import Caller
from irisd_protocol.operations import ALL

_REQUEST: JsonSchemaMode = "validation"
_REPLY: JsonSchemaMode = "serialization"


@cache
def document() -> dict[str, Any]:
    operations = [operation for operation in ALL if not operation.local]
    models: list[tuple[Any, JsonSchemaMode]] = [
        (Caller, _REQUEST),
        (Event, _REPLY),
        (Progress, _REPLY),
    ]
    for operation in operations:
        models += [(operation.params, _REQUEST), (operation.result, _REPLY)]
    references, definitions = models_json_schema(
        list(dict.fromkeys(models)), ref_template="#/components/schemas/{model}"
    )
    schemas = definitions["$defs"]
    methods = []
    for operation in operations:
        params = schemas[references[operation.params, _REQUEST]["$ref"].rpartition("/")[2]]
        fields = {**params.get("properties", {}), "caller": references[Caller, _REQUEST]}
        required = params.get("required", [])
        methods.append(
            {
                "name": operation.name,
                "summary": operation.summary,
                "paramStructure": "by-name",
                # OpenRPC wants the required parameters first.
                "params": [
                    {"name": name, "required": name in required, "schema": fields[name]}
                    for name in sorted(fields, key=lambda name: name not in required)
                ],
                "result": {"name": "result", "schema": references[operation.result, _REPLY]},
            }
        )
    return {
        "openrpc": "1.3.2",
        "info": {"title": "IRIS", "version": __version__},
        "methods": methods,
        "components": {"schemas": schemas},
    }
