"""Checks the scripted agent's log against the published schemas of ACP and MCP."""

import json
from importlib import import_module
from pathlib import Path

from kit.messages import Json

DATA = Path(__file__).resolve().parents[4] / "shared/data"
SCHEMAS = {"acp": DATA / "acp/v1/schema.json", "mcp": DATA / "mcp/2025-11-25/schema.json"}
MCP_RESULTS = {"initialize": "InitializeResult", "tools/list": "ListToolsResult",
               "tools/call": "CallToolResult"}


def _acp_type(types: Json, method: str, is_result: bool) -> str:
    return next(name for name, schema in types.items()
                if schema.get("x-method") == method and name.endswith("Response") == is_result)


def problems_in(log: Path) -> list[str]:
    types = {name: json.loads(file.read_text())["$defs"] for name, file in SCHEMAS.items()}
    asked: dict[tuple[str, bool, int], str] = {}
    problems = []
    for protocol, sender, message in map(json.loads, log.read_text().splitlines()):
        is_result, from_agent = "method" not in message, sender == "agent"
        if is_result:
            method, value = asked[protocol, not from_agent, message["id"]], message["result"]
        else:
            method, value = message["method"], message.get("params")
            asked[protocol, from_agent, message.get("id")] = method
        if protocol == "acp":
            name = _acp_type(types["acp"], method, is_result)
        elif is_result:
            name = MCP_RESULTS[method]
        else:
            name, value = "ClientRequest" if "id" in message else "ClientNotification", message
        validator = import_module("jsonschema").Draft202012Validator(
            {"$ref": f"#/$defs/{name}", "$defs": types[protocol]})
        problems += [f"{sender}, {method}: {each.message}" for each in validator.iter_errors(value)]
    return problems
