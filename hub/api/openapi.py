"""Makes the OpenAPI document from the endpoint table."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NotRequired

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode
from typing_extensions import TypedDict

from hub.api.admission import Access
from hub.api.descriptions import WithDescriptions
from hub.api.endpoints import IDEMPOTENCY_KEY_LIMIT, Endpoint
from hub.api.refusal_codes import PUBLIC
from hub.api.replies import JSON

PARAMETER = re.compile(r"\{(\w+)(?::\w+)?\}")
COMPONENTS = "#/components/schemas/"

INTRODUCTION = """\
A hub where a fleet of AI agents gets its work. A mission is a piece of work, and paths and replies call it a task. The
boss is the person in charge, whose name is `human`. The brain is the hub's shared files, and a poke is a webhook.

Times are in UTC, such as `2026-08-20T09:15:02.481Z`. A JSON reply may also have `ignored`, which names the fields of
the request that had no effect.

## Refusal codes

A refusal has a sentence in `error`, and one of these words in `code`.

| Status | Code | Meaning |
|---|---|---|
"""
IDEMPOTENCY_KEY = "Any unique text. A retry with the same key gets the first outcome again, and writes nothing."


class Refusal(TypedDict):
    error: str
    """What is wrong and what to do, in words for a person."""
    code: str
    """A stable word for programs to match. This document's description lists them all."""
    field: NotRequired[str]
    """The field of the request that is at fault, if it is one field."""


def document(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    models: set[tuple[type, JsonSchemaMode]] = {(Refusal, "serialization")}
    for endpoint in endpoints:
        models.add((endpoint.takes, "validation"))
        if not isinstance(endpoint.gives, str):
            models.add((endpoint.gives, "serialization"))
    references, definitions = TypeAdapter.json_schemas(
        [(model, mode, TypeAdapter(model)) for model, mode in models],
        ref_template=COMPONENTS + "{model}",
        schema_generator=WithDescriptions,
    )
    schemas = {model: schema for (model, _), schema in references.items()}

    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        operations = paths.setdefault(PARAMETER.sub(r"{\1}", endpoint.path), {})
        operations[endpoint.method.lower()] = _operation(endpoint, schemas, definitions["$defs"])
    refusals = "".join(f"| {status} | `{code}` | {meaning} |\n" for (status, code), meaning in PUBLIC.items())
    return {
        "openapi": "3.1.0",
        "info": {"title": "Bureau", "version": version("bureau"), "description": INTRODUCTION + refusals},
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
        _parameter(name, "path", endpoint.path_parameters.get(name), {"type": "string"}, required=True)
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
            _parameter(name, "query", schema.get("description"), schema, required=name in takes.get("required", ()))
            for name, schema in takes["properties"].items()
        )
    else:
        body = {"application/x-www-form-urlencoded": {}} if is_page else {JSON: {"schema": schemas[endpoint.takes]}}
        if endpoint.access is Access.MCP:
            body = {JSON: {"schema": {"type": "object"}}}
        operation["requestBody"] = {"required": "required" in takes, "content": body}
    if endpoint.method != "GET":
        key = {"type": "string", "maxLength": IDEMPOTENCY_KEY_LIMIT}
        parameters.append(_parameter("Idempotency-Key", "header", IDEMPOTENCY_KEY, key, required=False))
    return operation


def _parameter(name: str, place: str, text: str | None, schema: dict[str, Any], *, required: bool) -> dict[str, Any]:
    return {"name": name, "in": place, "description": text or "", "required": required, "schema": schema}
