"""Makes the OpenAPI document from the endpoint table."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NotRequired

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode
from typing_extensions import TypedDict

from hub.api.admission import Access
from hub.api.endpoints import IDEMPOTENCY_KEY_LIMIT, Endpoint
from hub.api.replies import JSON

PARAMETER = re.compile(r"\{(\w+)(?::\w+)?\}")
COMPONENTS = "#/components/schemas/"


class Refusal(TypedDict):
    error: str
    code: str
    field: NotRequired[str]


def document(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    models: set[tuple[type, JsonSchemaMode]] = {(Refusal, "serialization")}
    for endpoint in endpoints:
        models.add((endpoint.takes, "validation"))
        if not isinstance(endpoint.gives, str):
            models.add((endpoint.gives, "serialization"))
    references, definitions = TypeAdapter.json_schemas(
        [(model, mode, TypeAdapter(model)) for model, mode in models], ref_template=COMPONENTS + "{model}"
    )
    schemas = {model: schema for (model, _), schema in references.items()}

    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        operations = paths.setdefault(PARAMETER.sub(r"{\1}", endpoint.path), {})
        operations[endpoint.method.lower()] = _operation(endpoint, schemas, definitions["$defs"])
    return {
        "openapi": "3.1.0",
        "info": {"title": "Bureau", "version": version("bureau")},
        "security": [{"token": []}],
        "paths": dict(sorted(paths.items())),
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": definitions["$defs"],
        },
    }


def _operation(endpoint: Endpoint, schemas: dict[type, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    success = {endpoint.gives: {}} if isinstance(endpoint.gives, str) else {JSON: {"schema": schemas[endpoint.gives]}}
    is_page = endpoint.access is Access.LINK
    refused = success if is_page else {JSON: {"schema": schemas[Refusal]}}
    parameters: list[dict[str, Any]] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in PARAMETER.findall(endpoint.path)
    ]
    operation: dict[str, Any] = {
        "operationId": f"{endpoint.method.lower()}_{endpoint.handler.__name__}",
        "summary": endpoint.handler.__doc__,
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done.", "content": success},
            "default": {"description": "Refused.", "content": refused},
        },
    }
    if endpoint.access in (Access.OPEN, Access.LINK, Access.MCP, Access.SEAT):
        operation["security"] = []

    takes = definitions[schemas[endpoint.takes]["$ref"].removeprefix(COMPONENTS)]
    if endpoint.method in ("GET", "DELETE"):
        parameters += (
            {"name": name, "in": "query", "required": name in takes.get("required", ()), "schema": schema}
            for name, schema in takes["properties"].items()
        )
    else:
        body = {"application/x-www-form-urlencoded": {}} if is_page else {JSON: {"schema": schemas[endpoint.takes]}}
        if endpoint.access is Access.MCP:
            body = {JSON: {"schema": {"type": "object"}}}
        operation["requestBody"] = {"required": "required" in takes, "content": body}
    if endpoint.method != "GET":
        key = {"type": "string", "maxLength": IDEMPOTENCY_KEY_LIMIT}
        parameters.append({"name": "Idempotency-Key", "in": "header", "schema": key})
    return operation
