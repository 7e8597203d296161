"""Checks the fields that a query selects against an excerpt of GitHub's GraphQL schema."""

import re
from functools import cache

from kit.github.openapi import DATA

ARGUMENTS = re.compile(r"\([^()]*\)")


@cache
def _types() -> dict[str, dict[str, str]]:
    """Each type's fields, with their own types."""
    text = re.sub(r'(?s)""".*?"""', "", (DATA / "graphql-subset.graphql").read_text())
    return {name: dict(re.findall(r"(\w+): \[?(\w+)", body)) for name, body in
            re.findall(r"(?m)^(?:type|interface) (\w+)[^{]*\{([^}]*)\}", ARGUMENTS.sub("", text))}


def unknown_fields(query: str) -> list[str]:
    head, _, selection = ARGUMENTS.sub("", query).partition("{")
    within, entered = ["Mutation" if head.strip().startswith("mutation") else "Query"], ""
    unknown = []
    for fragment, word in re.findall(r"\.\.\. on (\w+)|(\w+|[{}])", selection):
        if fragment:
            entered = fragment
        elif word == "{":
            within.append(entered)
        elif word == "}":
            within.pop()
        elif not (entered := _types().get(within[-1], {}).get(word, "")):
            unknown.append(f"{within[-1]}.{word}")
    return unknown
