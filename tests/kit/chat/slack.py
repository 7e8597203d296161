"""Slack's Socket Mode and the Web API methods that a bot needs."""

import json
import secrets
from html import escape
from typing import Callable
from urllib.parse import parse_qsl

from kit.chat.fake import FakeChat, Said, page_of
from kit.chat.sockets import Link
from kit.messages import Json, Request, Response, json_response

TEAM_ID, APP_ID, BOT_ID = "T0ACME1", "A0AGENT1", "B0AGENT1"


class _Refusal(Exception):
    pass


class FakeSlack(FakeChat):
    name = "slack"
    agent, maya, stranger, robot = "U0AGENT1", "U0MAYA1", "U0STRANGER1", "U0ROBOT1"
    team, elsewhere = "C0TEAM1", "C0ELSEWHERE1"
    emphasis = "_"
    POST = "chat.postMessage"
    HISTORY = "conversations.(history|replies)"

    def __init__(self) -> None:
        self.app_token = f"xapp-1-{secrets.token_hex(16)}"
        self.bot_token = f"xoxb-{secrets.token_hex(16)}"
        self.unknown_methods: set[str] = set()
        self.keeps_markers = True
        self.may_read_files = True
        super().__init__()

    def config(self) -> Json:
        return {"api_url": f"{self.url}/api", "channels": [self.team], "allow": [self.maya]}

    def environment(self) -> dict[str, str]:
        return {"SLACK_APP_TOKEN": self.app_token, "SLACK_BOT_TOKEN": self.bot_token}

    def direct_chat(self, person: str) -> str:
        return "D" + person[1:]

    def permalink(self, said: Said) -> str:
        return f"https://acme.slack.com/archives/{said.chat}/p{said.id.replace('.', '')}"

    def throttle(self, match: str, seconds: int) -> None:
        self.faults.fail(match, 429, body={"ok": False, "error": "ratelimited"},
                         headers={"Retry-After": str(seconds)})

    def disconnect(self, reason: str) -> None:
        for link in list(self.sockets.links):
            link.send(json.dumps({"type": "disconnect", "reason": reason}))

    def edit(self, said: Said, text: str) -> None:
        before = self._shape(said)
        said.text = text
        said.extra["edited"] = {"user": said.author, "ts": self.new_id(self.now())}
        self.send_event({"type": "message", "subtype": "message_changed", "hidden": True,
                         "channel": said.chat, "ts": self.new_id(self.now()),
                         "message": self._shape(said), "previous_message": before})

    def new_id(self, at: float) -> str:
        return f"{at:.6f}"

    def announce(self, said: Said) -> None:
        event = self._shape(said) | {"channel": said.chat, "event_ts": said.id}
        direct = self.is_direct(said.chat)
        self.send_event(event | {"channel_type": "im" if direct else "channel"})
        if f"<@{self.agent}>" in event["text"] and not direct:
            self.send_event(event | {"type": "app_mention"})

    def greet(self, link: Link) -> None:
        link.send(json.dumps({"type": "hello", "num_connections": len(self.sockets.links),
                              "connection_info": {"app_id": APP_ID}}))

    def deliver(self, link: Link, delivery: str, event: Json, retry: int) -> None:
        payload = {"type": "event_callback", "team_id": TEAM_ID, "api_app_id": APP_ID,
                   "event_id": f"Ev{id(event)}", "event_time": int(self.now()), "event": event,
                   "authorizations": [{"team_id": TEAM_ID, "user_id": self.agent, "is_bot": True}]}
        link.send(json.dumps({"envelope_id": delivery, "type": "events_api", "payload": payload,
                              "accepts_response_payload": False, "retry_attempt": retry,
                              "retry_reason": "timeout" if retry else ""}))

    def hear(self, link: Link, message: bytes) -> None:
        with self.lock:
            self.unacknowledged.pop(json.loads(message)["envelope_id"], None)

    def _download(self, request: Request) -> Response:
        file = next((each.file for each in self.said if each.id in request.path), None)
        if (not file or not self.may_read_files
                or request.headers.get("Authorization") != f"Bearer {self.bot_token}"):
            return Response(200, b"<html>Sign in</html>", {"Content-Type": "text/html"})
        return Response(200, file[1], {"Content-Type": "application/force-download"})

    def route(self, request: Request) -> Response:
        if request.path.startswith("/files-pri/"):
            return self._download(request)
        methods: dict[str, Callable[[Json], Json]] = {
            "apps.connections.open": lambda _: {"url": self.sockets.offer(f"app_id={APP_ID}")},
            "auth.test": lambda _: {"url": "https://acme.slack.com/", "team": "Acme",
                                    "user": "agent", "team_id": TEAM_ID, "user_id": self.agent,
                                    "bot_id": BOT_ID},
            "chat.postMessage": self._post, "chat.update": self._update,
            "conversations.history": self._history, "conversations.replies": self._replies,
            "reactions.add": self._react, "users.conversations": self._conversations,
            "users.info": lambda given: {"user": {
                "id": given["user"], "real_name": given["user"][2:-1].title(),
                "profile": {"display_name": ""}}}}
        method = request.path.removeprefix("/api/")
        is_json = request.headers.get_content_type() == "application/json"
        given = request.query | (request.json if is_json
                                 else dict(parse_qsl(request.body.decode())))
        try:
            if method not in methods or method in self.unknown_methods:
                raise _Refusal("unknown_method")
            self._check_token(method, request.headers.get("Authorization", ""))
            if given.get("channel", self.team) not in (self.team, self.elsewhere) \
                    and not self.is_direct(given["channel"]):
                raise _Refusal("channel_not_found")
            return json_response({"ok": True} | methods[method](given))
        except _Refusal as refusal:
            return json_response({"ok": False, "error": str(refusal)})

    def _check_token(self, method: str, authorization: str) -> None:
        token = authorization.removeprefix("Bearer ")
        if token not in (self.app_token, self.bot_token):
            raise _Refusal("invalid_auth" if token else "not_authed")
        if (token == self.app_token) != method.startswith("apps."):
            raise _Refusal("not_allowed_token_type")
        if self.is_revoked:
            raise _Refusal("token_revoked")

    def _shape(self, said: Said, with_metadata: bool = False) -> Json:
        text = said.text if said.author == self.agent else \
            escape(said.text, quote=False).replace("@agent", f"<@{self.agent}>") \
            .replace("@stranger", f"<@{self.stranger}>")
        shape = {"type": "message", "user": said.author, "ts": said.id, "text": text,
                 "team": TEAM_ID} | said.extra
        if said.file:
            name, content = said.file
            shape |= {"subtype": "file_share", "files": [{
                "id": "F0FILE1", "name": name, "size": len(content), "mode": "hosted",
                "url_private": f"{self.url}/files-pri/{TEAM_ID}-{said.id}/{name}"}]}
        if not with_metadata:
            shape.pop("metadata", None)
        if said.author in (self.agent, self.robot):
            shape["bot_id"] = "B" + said.author[1:]
        if replies := [each.id for each in self.said if each.root == said.id]:
            shape |= {"thread_ts": said.id, "reply_count": len(replies),
                      "latest_reply": replies[-1]}
        return shape | ({"thread_ts": said.root} if said.root else {})

    def _find(self, channel: str, ts: str, error: str) -> Said:
        for each in self.said:
            if (each.chat, each.id) == (channel, ts):
                return each
        raise _Refusal(error)

    def _page(self, messages: list[Said], given: Json) -> Json:
        with_metadata = given.get("include_all_metadata") in ("true", "1")
        page, cursor = page_of([self._shape(each, with_metadata) for each in messages],
                               given.get("cursor", ""))
        return {"messages": page, "has_more": bool(cursor),
                "response_metadata": {"next_cursor": cursor}}

    def _since(self, given: Json, root: str) -> list[Said]:
        return [each for each in self.said if (each.chat, each.root) == (given["channel"], root)
                and each.at > float(given.get("oldest", 0))]

    def _history(self, given: Json) -> Json:
        return self._page(self._since(given, "")[::-1], given)

    def _replies(self, given: Json) -> Json:
        root = self._find(given["channel"], given["ts"], "thread_not_found")
        return self._page([root, *self._since(given, root.id)], given)

    def _conversations(self, given: Json) -> Json:
        ids = sorted({each.chat for each in self.said if self.is_direct(each.chat)})
        direct = [{"id": id, "is_im": True, "user": "U" + id[1:]} for id in ids]
        return {"channels": direct if given.get("types") == "im" else [{"id": self.team}]}

    def _content(self, given: Json) -> Json:
        if not given.get("text"):
            raise _Refusal("no_text")
        # Slack refuses such an edit, and splits such a post so that its marker is of no use.
        if len(given["text"]) > 4000:
            raise _Refusal("msg_too_long")
        if any(len(block["text"]["text"]) > 3000 for block in given.get("blocks", [])):
            raise _Refusal("invalid_blocks")
        return {key: given[key] for key in ("blocks", "metadata")
                if key in given and self.keeps_markers}

    def _post(self, given: Json) -> Json:
        content = self._content(given)
        said = self.add(given["channel"], given.get("thread_ts", ""), self.agent, given["text"])
        said.extra = content
        self.announce(said)
        return {"channel": said.chat, "ts": said.id, "message": self._shape(said)}

    def _update(self, given: Json) -> Json:
        said = self._find(given["channel"], given["ts"], "message_not_found")
        if said.author != self.agent:
            raise _Refusal("cant_update_message")
        said.extra |= self._content(given)
        self.edit(said, given["text"])
        return {"channel": said.chat, "ts": said.id, "text": said.text}

    def _react(self, given: Json) -> Json:
        said = self._find(given["channel"], given["timestamp"], "message_not_found")
        if given["name"] in said.reactions:
            raise _Refusal("already_reacted")
        said.reactions.append(given["name"])
        return {}
