"""Puts the docstring under each field of a model into the model's JSON schema.

Pydantic's `use_attribute_docstrings` reads the same docstrings, but it parses the source while a model is defined,
which slows the start of every process, and it misses the fields that a TypedDict inherits. This parses a module only
when a schema is asked for.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema


class WithDescriptions(GenerateJsonSchema):
    """A field that is declared again without a docstring keeps the description that it inherits."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        model = schema["cls"]
        aliases = {name: field.alias for name, field in model.model_fields.items() if field.alias}
        return _described(super().model_schema(schema), model, aliases)

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> JsonSchemaValue:
        return _described(super().typed_dict_schema(schema), schema["cls"], {})


def _described(schema: JsonSchemaValue, model: type, aliases: dict[str, str]) -> JsonSchemaValue:
    for name, text in _docstrings(model).items():
        if (field := schema["properties"].get(aliases.get(name, name))) is not None:
            field.setdefault("description", text)
    return schema


def _docstrings(model: type) -> dict[str, str]:
    found: dict[str, str] = {}
    # A TypedDict's real base is always `dict`. The bases that it was declared with are in `__orig_bases__`.
    for base in reversed(vars(model).get("__orig_bases__", model.__bases__)):
        if isinstance(base, type) and base.__module__.startswith("hub."):
            found |= _docstrings(base)
    return found | _classes_in(model.__module__).get(model.__name__, {})


@cache
def _classes_in(module: str) -> dict[str, dict[str, str]]:
    statements = ast.parse(inspect.getsource(sys.modules[module])).body
    return {each.name: _fields_of(each) for each in statements if isinstance(each, ast.ClassDef)}


def _fields_of(definition: ast.ClassDef) -> dict[str, str]:
    found = {}
    for neighbours in pairwise(definition.body):
        match neighbours:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = " ".join(text.split())
    return found
