"""Git LFS, from git-lfs's docs/api: the batch API and basic transfers.

As on GitHub, the files lie on another host, which takes only the grant that the batch gave.
"""

import hashlib
import re
import secrets

from kit.github.gateway import authenticate
from kit.github.routing import Refusal
from kit.github.state import Hub, Repository
from kit.messages import Json, Request, Response, json_response
from kit.server import Server

BATCH_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/info/lfs/objects/batch")
MEDIA_TYPE = "application/vnd.git-lfs+json"


def _reply(status: int, body: Json) -> Response:
    challenge = {"LFS-Authenticate": 'Basic realm="Git LFS"'} if status == 401 else {}
    return json_response(body, status, {"Content-Type": MEDIA_TYPE, **challenge})


class Lfs(Server):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub
        self._grants: dict[str, tuple[str, Repository, str]] = {}
        self.objects: dict[tuple[Repository, str], bytes] = {}

    def add(self, repository: Repository, content: bytes) -> str:
        """Gives the pointer."""
        oid = hashlib.sha256(content).hexdigest()
        self.objects[repository, oid] = content
        return ("version https://git-lfs.github.com/spec/v1\n"
                f"oid sha256:{oid}\nsize {len(content)}\n")

    def read(self, repository: Repository, pointer: str) -> bytes:
        return self.objects[repository, pointer.split("sha256:")[1][:64]]

    def batch(self, request: Request, name: str) -> Response:
        if MEDIA_TYPE not in request.headers.get("Accept", ""):
            return _reply(406, {"message": "Not acceptable"})
        try:
            token = authenticate(self._hub, request)
        except Refusal:
            return _reply(401, {"message": "Bad credentials"})
        user = token.user if token else None
        repository = self._hub.find_repository(name)
        operation = request.json["operation"]
        if not repository or not repository.allows(user, "read"):
            return _reply(404 if user else 401, {"message": "Not found"})
        if operation == "upload" and not repository.allows(user, "write"):
            return _reply(403 if user else 401, {"message": "Write access is needed"})
        return _reply(200, {"transfer": "basic", "objects": [
            {"oid": each["oid"], "size": each["size"],
             **self._offer(operation, repository, each["oid"])}
            for each in request.json["objects"]]})

    def _offer(self, operation: str, repository: Repository, oid: str) -> Json:
        exists = (repository, oid) in self.objects
        if operation == "download" and not exists:
            return {"error": {"code": 404, "message": "Object does not exist on the server"}}
        if operation == "upload" and exists:
            return {}
        grant = f"RemoteAuth {secrets.token_hex(16)}"
        self._grants[grant] = ("PUT" if operation == "upload" else "GET", repository, oid)
        return {"authenticated": True, "actions": {operation: {
            "href": f"{self.url}/{oid}", "header": {"Authorization": grant}, "expires_in": 3600}}}

    def serve(self, request: Request) -> Response:
        grant = self._grants.get(request.headers.get("Authorization", ""))
        if not grant or (request.method, request.path) != (grant[0], f"/{grant[2]}"):
            return Response(403)
        _, repository, oid = grant
        if request.method == "GET":
            return Response(200, self.objects[repository, oid])
        if hashlib.sha256(request.body).hexdigest() != oid:
            return Response(422)
        self.objects[repository, oid] = request.body
        return Response(200)
