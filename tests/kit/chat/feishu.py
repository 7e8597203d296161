"""Feishu's long connection and the server API that a bot needs."""

import json
import re
import secrets
from collections import defaultdict
from typing import Callable

from kit.chat import feishu_frames as frames
from kit.chat.fake import FakeChat, Said, page_of
from kit.chat.sockets import Link
from kit.messages import Json, Request, Response, json_response

APP_ID = "cli_a1b2c3d4e5f60718"
CLIENT_CONFIG = {"PingInterval": 90, "ReconnectCount": -1, "ReconnectInterval": 90,
                 "ReconnectNonce": 25}
PART_BYTES = 500  # Far below Feishu's, so that every event comes in parts.


class _Refusal(Exception):
    pass


class FakeFeishu(FakeChat):
    name = "feishu"
    agent, maya, stranger, robot = "ou_agent", "ou_maya", "ou_stranger", "cli_robot"
    team, elsewhere = "oc_team", "oc_elsewhere"
    POST = "^POST .*/messages(/.*/reply)?$"
    HISTORY = "^GET .*/messages"

    def __init__(self) -> None:
        self.app_secret = secrets.token_hex(16)
        self.token = ""
        self.pings = 0
        self.has_quota = True
        self.recalled: set[str] = set()
        self.topic_refusals: dict[str, int] = {}  # 230071 or 230072, by the message's id.
        self.edits: dict[str, int] = defaultdict(int)
        self._by_uuid: dict[str, Said] = {}
        super().__init__()

    def config(self) -> Json:
        return {"api_url": self.url, "app_id": APP_ID, "chats": [self.team], "allow": [self.maya]}

    def environment(self) -> dict[str, str]:
        return {"FEISHU_APP_SECRET": self.app_secret}

    def direct_chat(self, person: str) -> str:
        return f"oc_with_{person[3:]}"

    def throttle(self, match: str, seconds: int) -> None:
        self.faults.fail(match, 429, headers={"x-ogw-ratelimit-reset": str(seconds)},
                         body={"code": 99991400, "msg": "request trigger frequency limit"})

    def new_id(self, at: float) -> str:
        return f"om_{secrets.token_hex(16)}"

    def announce(self, said: Said) -> None:
        if said.author in (self.agent, self.robot):
            return  # Only people's messages are events.
        item = self._item(said)
        message = {key: value for key, value in item.items() if key in (
            "message_id", "root_id", "parent_id", "thread_id", "chat_id", "create_time")}
        message |= {"chat_type": "p2p" if self.is_direct(said.chat) else "group",
                    "message_type": item["msg_type"], "content": item["body"]["content"],
                    "mentions": [{"key": each["key"], "id": {"open_id": each["id"]},
                                  "name": each["name"]} for each in item["mentions"]]}
        self.send_event({
            "schema": "2.0",
            "header": {"event_id": secrets.token_hex(16), "event_type": "im.message.receive_v1",
                       "create_time": item["create_time"], "app_id": APP_ID, "token": ""},
            "event": {"sender": {"sender_id": {"open_id": said.author}, "sender_type": "user"},
                      "message": message}})

    def deliver(self, link: Link, delivery: str, event: Json, retry: int) -> None:
        payload = json.dumps(event, ensure_ascii=False).encode()
        parts = [payload[at:at + PART_BYTES] for at in range(0, len(payload), PART_BYTES)]
        for number, part in reversed(list(enumerate(parts))):
            link.send(frames.encode(True, {"type": "event", "message_id": delivery,
                                           "sum": str(len(parts)), "seq": str(number),
                                           "trace_id": delivery}, part))

    def hear(self, link: Link, message: bytes) -> None:
        headers, payload = frames.decode(message)
        if headers["type"] == "ping":
            self.pings += 1
            link.send(frames.encode(False, {"type": "pong"}, json.dumps(CLIENT_CONFIG).encode()))
        elif json.loads(payload)["code"] == 200:
            with self.lock:
                self.unacknowledged.pop(headers["message_id"], None)

    def route(self, request: Request) -> Response:
        if not self.has_quota and "/im/" in request.path:
            return json_response({"code": 99991403, "msg": "This month's API call quota has been "
                                  "exceeded"}, 429)
        for said in self.said:
            if (said.file and request.headers.get("Authorization") == f"Bearer {self.token}"
                    and request.target.endswith(f"/{said.id}/resources/file_v3_00ab-cd?type=file")):
                return Response(200, said.file[1])
        try:
            return json_response({"code": 0, "msg": "success"} | self._result(request))
        except _Refusal as refusal:
            code, text = refusal.args
            return json_response({"code": code, "msg": text}, 200 if code < 20000 else 400)

    def _result(self, request: Request) -> Json:
        call, given = f"{request.method} {request.path}", request.query | request.json
        if call == "POST /callback/ws/endpoint":
            self._check_secret(given["AppID"], given["AppSecret"])
            return {"data": {"URL": self.sockets.offer(f"device_id=7&service_id={frames.SERVICE}"),
                             "ClientConfig": CLIENT_CONFIG}}
        if call == "POST /open-apis/auth/v3/tenant_access_token/internal":
            self._check_secret(given["app_id"], given["app_secret"])
            self.token = self.token or f"t-{secrets.token_hex(16)}"
            return {"tenant_access_token": self.token, "expire": 7200}
        if self.is_revoked or request.headers.get("Authorization") != f"Bearer {self.token or 0}":
            raise _Refusal(99991663, "Invalid access token for authorization.")
        if call == "GET /open-apis/bot/v3/info":
            return {"bot": {"activate_status": 2, "app_name": "agent", "open_id": self.agent}}
        if call == "GET /open-apis/im/v1/messages":
            return {"data": self._list(given)}
        if call == "POST /open-apis/im/v1/messages" and given["receive_id_type"] == "chat_id":
            return {"data": self._post(given["receive_id"], "", given)}
        on_message: dict[str, Callable[[Said, Json], Json]] = {
            "GET": lambda said, _: {"items": [self._item(said)]}, "PUT": self._edit,
            "POST/reply": self._reply, "POST/reactions": self._react}
        found = re.fullmatch(r"(\w+) /open-apis/im/v1/messages/(\w+)(.*)", call)
        said = next((each for each in self.said if found and each.id == found[2]), None)
        if not found or not said:
            raise _Refusal(230001, "Your request contains an invalid request parameter.")
        if said.id in self.recalled:
            raise _Refusal(230011, "The message was withdrawn.")
        return {"data": on_message[found[1] + found[3]](said, given)}

    def _check_secret(self, app_id: str, secret: str) -> None:
        if self.is_revoked or (app_id, secret) != (APP_ID, self.app_secret):
            raise _Refusal(10014, "app secret invalid")

    def _check_chat(self, chat: str) -> None:
        if chat not in (self.team, self.elsewhere) and not self.is_direct(chat):
            raise _Refusal(230002, "Bot/User can NOT be out of the chat.")

    def _item(self, said: Said) -> Json:
        text, mentions = said.text, list[Json]()
        for name, id in ("agent", self.agent), ("Stranger", self.stranger):
            if f"@{name.lower()}" in text and said.author != self.agent:
                mentions.append({"key": f"@_user_{len(mentions) + 1}", "id": id,
                                 "id_type": "open_id", "name": name})
                text = text.replace(f"@{name.lower()}", mentions[-1]["key"])
        is_app = said.author in (self.agent, self.robot)
        item = {"message_id": said.id, "chat_id": said.chat, "mentions": mentions,
                "create_time": str(int(said.at * 1000)), "deleted": False, "updated": False,
                "msg_type": "post" if said.extra else "text",
                "body": {"content": json.dumps(said.extra or {"text": text}, ensure_ascii=False)},
                "sender": {"id": APP_ID if said.author == self.agent else said.author,
                           "id_type": "app_id" if is_app else "open_id",
                           "sender_type": "app" if is_app else "user"}}
        if said.file:
            content = {"file_key": "file_v3_00ab-cd", "file_name": said.file[0]}
            item |= {"msg_type": "file", "body": {"content": json.dumps(content)}, "mentions": []}
        if self._is_in_topic(said):
            item["thread_id"] = "omt_" + (said.root or said.id)[3:]
        return item | ({"root_id": said.root, "parent_id": said.root} if said.root else {})

    def _is_in_topic(self, said: Said) -> bool:
        root = said.root or said.id
        return root not in self.topic_refusals and any(each.root == root for each in self.said)

    def _list(self, given: Json) -> Json:
        container = given["container_id"]
        if given["container_id_type"] == "thread":
            found = [each for each in self.said if (each.root or each.id)[3:] == container[4:]]
        else:
            self._check_chat(container)
            found = [each for each in self.said if each.chat == container
                     and not (each.root and self._is_in_topic(each))
                     and each.at >= int(given.get("start_time", 0))]
        if given.get("sort_type") == "ByCreateTimeDesc":
            found.reverse()
        items, token = page_of(list(map(self._item, found)), given.get("page_token", ""))
        return {"items": items, "has_more": bool(token), "page_token": token}

    def _content(self, given: Json) -> tuple[str, Json]:
        if given["msg_type"] != "post" or len(given["content"].encode()) > 30_000:
            raise _Refusal(230001, "This fake takes only posts, of up to 30 KB.")
        rows = json.loads(given["content"])["zh_cn"]["content"]
        words = "\n".join("".join(each.get("text", "") for each in row) for row in rows)
        return words, {"title": "", "content": rows}

    def _post(self, chat: str, root: str, given: Json) -> Json:
        self._check_chat(chat)
        words, content = self._content(given)
        uuid = given.get("uuid", secrets.token_hex(8))
        if len(uuid) > 50:
            raise _Refusal(230001, "The uuid is too long.")
        said = self._by_uuid.get(uuid)
        if not said or self.now() - said.at > 3600:
            said = self._by_uuid[uuid] = self.add(chat, root, self.agent, words)
            said.extra = content
        return self._item(said)

    def _reply(self, to: Said, given: Json) -> Json:
        if given.get("reply_in_thread") and to.id in self.topic_refusals:
            raise _Refusal(self.topic_refusals[to.id], "Reply in thread is not supported.")
        return self._post(to.chat, to.root or to.id, given)

    def _edit(self, said: Said, given: Json) -> Json:
        if said.author != self.agent:
            raise _Refusal(230071, "The operator is not the sender of the message.")
        if self.edits[said.id] >= 20:
            raise _Refusal(230072, "The message has reached the number of times it can be edited.")
        self.edits[said.id] += 1
        said.text, said.extra = self._content(given)
        return self._item(said)

    def _react(self, said: Said, given: Json) -> Json:
        if (emoji := given["reaction_type"]["emoji_type"]) not in said.reactions:
            said.reactions.append(emoji)
        return {"reaction_type": given["reaction_type"]}
