"""Conversations and GitHub threads as text for people."""

import re
import textwrap

from kit.github.state import Issue, Pull, Writing
from kit.messages import Json
from kit.model.conversation import text_of


def message_text(message: Json) -> str:
    heading = " ".join(filter(None, [message["role"], message.get("tool_call_id")]))
    calls = [f"{call['id']}: {call['function']['name']} {call['function']['arguments']}"
             for call in message.get("tool_calls") or []]
    return "\n".join(filter(None, [f"=== {heading}", text_of(message), *calls]))


def writing_text(writing: Writing, where: str = "") -> str:
    """As GitHub shows it: without HTML comments, and with its reactions."""
    shown = re.sub(r"<!--.*?-->", "", writing.text, flags=re.DOTALL).strip()
    reactions = "".join(f"  [{each.content.replace('eyes', '👀')} {each.user.login}]"
                        for each in writing.reactions)
    return f"  {writing.author}{where}:{reactions}\n{textwrap.indent(shown, '    ')}"


def thread_text(issue: Issue) -> str:
    parts = [f"#{issue.number} {issue.title} ({issue.state})",
             *map(writing_text, [issue, *issue.comments])]
    if isinstance(issue, Pull):
        parts += [writing_text(each, f" ({each.state})") for each in issue.reviews if each.body]
        parts += [writing_text(each, f" on {each.place.path}:{each.place.line}")
                  for each in issue.review_comments]
        parts += ["", issue.diff()]
    return "\n".join(parts)
