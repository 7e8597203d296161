"""Writing the daemon's config from nested dictionaries."""

import json
import re
from typing import Any

from kit.messages import Json


def merged(base: Json, changes: Json) -> Json:
    """Tables are merged key by key; a value of None removes its key."""
    result = dict(base)
    for key, value in changes.items():
        result[key] = merged(base.get(key, {}), value) if isinstance(value, dict) else value
    return {key: value for key, value in result.items() if value is not None}


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(k)} = {_value(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def to_toml(table: Json, name: str = "") -> str:
    lines = [f"{_key(key)} = {_value(value)}\n" for key, value in table.items()
             if not isinstance(value, dict)]
    header = f"\n[{name}]\n" if name and (lines or not table) else ""
    tables = [to_toml(value, f"{name}.{_key(key)}" if name else _key(key))
              for key, value in table.items() if isinstance(value, dict)]
    return "".join([header, *lines, *tables])
