"""Checks logged requests and replies against GitHub's OpenAPI description. Needs jsonschema."""

import json
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from kit.github.routing import is_routed
from kit.github.server import FakeGitHub
from kit.messages import Json, Request

DATA = Path(__file__).resolve().parents[4] / "shared/data/github"
SUBSET = DATA / "openapi-subset.json"


@cache
def _description() -> Json:
    """Both excerpts as one document. They were cut from the same one."""
    subset, more = (json.loads(each.read_text()) for each in (SUBSET, DATA / "openapi-more.json"))
    for part, addition in ((subset[key], more[key]) for key in ("paths", "components")):
        for name, entries in addition.items():
            part.setdefault(name, {}).update(entries)
    document: Json = _as_json_schema(subset)
    return document


def _as_json_schema(node: Any) -> Any:
    """OpenAPI 3.0 says `nullable` where JSON Schema wants a union."""
    if isinstance(node, list):
        return [_as_json_schema(each) for each in node]
    if not isinstance(node, dict):
        return node
    converted = {key: _as_json_schema(value) for key, value in node.items()}
    return {"anyOf": [{"type": "null"}, converted]} if node.get("nullable") is True else converted


class OpenApi:
    """Knows only the operations of the excerpts; `covers` tells which requests those are."""

    def __init__(self, github: FakeGitHub) -> None:
        self._github = github
        self._document = _description()

    def covers(self, request: Request) -> bool:
        return self._operation(request) is not None

    def untried(self) -> list[str]:
        """The operations that the fake serves too, and of which its log has no request."""
        tried = [self._operation(each) for each in self._github.log]
        return [f"{method} {template}" for template, operations in self._document["paths"].items()
                for method, operation in operations.items()
                if operation not in tried and is_routed(method.upper(), re.sub(
                    r"\{\w+\}", "1", template.replace("/repos/{owner}/{repo}", "~")))]

    def shape_problems(self, schema: str, value: Json) -> list[str]:
        """For a reply whose operation is not in the excerpts, though its schema is."""
        return self._mismatches({"$ref": f"#/components/schemas/{schema}"}, value)

    def request_problems(self, request: Request) -> list[str]:
        operation = self._operation(request)
        if not operation:
            return []
        parameters = {each["name"]: each["schema"]
                      for each in map(self._resolve, operation.get("parameters", []))
                      if each["in"] == "query"}
        problems = [f"unknown parameter {name}" for name in request.query.keys() - parameters]
        for name in request.query.keys() & parameters:
            text = request.query[name]
            problems += self._mismatches(parameters[name], int(text) if text.isdigit() else text)
        if schema := self._schema(operation.get("requestBody", {})):
            problems += self._mismatches(schema, request.json)
            forms = [schema, *schema.get("anyOf", []), *schema.get("oneOf", [])]
            known = {name for form in forms for name in form.get("properties", {})}
            problems += [f"unknown field {name}" for name in request.json.keys() - known]
        return [f"{request}: {problem}" for problem in problems]

    def reply_problems(self, request: Request) -> list[str]:
        operation, response = self._operation(request), request.response
        if not operation or not response or response.status == 304:
            return []
        declared = operation["responses"].get(str(response.status))
        if not declared:
            return [f"{request}: undeclared status"] if response.status < 300 else []
        schema = self._schema(self._resolve(declared))
        assert isinstance(response.body, bytes)
        problems = self._mismatches(schema, json.loads(response.body)) if schema else []
        return [f"{request}: {problem}" for problem in problems]

    def _operation(self, request: Request) -> Json | None:
        path = re.sub(r"^/repositories/\d+", "/repos/a/b", self._github.rest_path(request) or "")
        for template, operations in self._document["paths"].items():
            pattern = re.sub(r"\{\w+_(id|number)\}", r"\\d+", template)
            pattern = re.sub(r"\{(ref|branch|basehead)\}", ".+", pattern)
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path):
                operation: Json | None = operations.get(request.method.lower())
                return operation
        return None

    def _resolve(self, node: Json) -> Json:
        if "$ref" not in node:
            return node
        *_, section, name = node["$ref"].split("/")
        return self._resolve(self._document["components"][section][name])

    def _schema(self, carrier: Json) -> Json:
        return self._resolve(carrier.get("content", {}).get("application/json", {})
                             .get("schema", {}))

    def _mismatches(self, schema: Json, value: Any) -> list[str]:
        jsonschema = import_module("jsonschema")
        validator = jsonschema.Draft4Validator({**schema,
                                                "components": self._document["components"]})
        errors = (jsonschema.exceptions.best_match([each]) for each in validator.iter_errors(value))
        return [f"{error.json_path}: {error.message[-300:]}" for error in errors]
