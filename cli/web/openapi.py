"""The OpenAPI description of the endpoints."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from cli.web import messages as m
from cli.web.endpoints import MAX_UPLOAD_BYTES, Endpoint
from cli.web.errors import Error

Schema = dict[str, Any]
_REFERENCE = "#/components/schemas/{model}"
_BYTES: Schema = {"schema": {"type": "string", "format": "binary"}}


def description(endpoints: Sequence[Endpoint], open_to_all: Sequence[Endpoint]) -> Schema:
    components: Schema = {}

    def content(kind: Any) -> Schema:
        if kind is m.File:
            return {"image/jpeg": _BYTES, "application/octet-stream": _BYTES}
        # In a list, since a dataclass takes the naming only from a type around it.
        listed = TypeAdapter(list[kind], config=m.NAMING).json_schema(ref_template=_REFERENCE)
        components.update(listed.get("$defs", {}))
        return {"application/json": {"schema": listed["items"]}}

    def operation(endpoint: Endpoint) -> Schema:
        fields: Schema = {
            "operationId": endpoint.handler.__name__,
            "summary": endpoint.handler.__doc__,
            "responses": {
                "200": {"description": "Success.", "content": content(endpoint.reply)},
                "default": {"description": "A failure.", "content": content(Error)},
            },
        }
        if endpoint in open_to_all:
            fields["security"] = []
        if endpoint.takes_json:
            return fields | {"requestBody": {"required": True, "content": content(endpoint.ask)}}
        if endpoint.upload:
            fields["requestBody"] = {
                "description": f"An image file of at most {MAX_UPLOAD_BYTES // 2**20} MiB.",
                "required": True,
                "content": {"application/octet-stream": _BYTES},
            }
        ask = endpoint.ask.model_json_schema(ref_template=_REFERENCE)
        components.update(ask.get("$defs", {}))
        return fields | {"parameters": _parameters(ask, endpoint.path)}

    paths: Schema = {}
    for each in (*endpoints, *open_to_all):
        paths.setdefault(each.path, {})[each.method.lower()] = operation(each)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Pictolex", "version": version("pictolex")},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _parameters(ask: Schema, path: str) -> list[Schema]:
    return [
        {
            "name": name,
            "in": "path" if f"{{{name}}}" in path else "query",
            "required": name in ask.get("required", ()),
            "schema": schema,
        }
        for name, schema in ask["properties"].items()
    ]
