"""Git over HTTP: GitHub's access rules in front of the real `git http-backend`."""

import re
import subprocess

from kit.github.bare import ENVIRONMENT
from kit.github.gateway import authenticate
from kit.github.pushes import branches_moved
from kit.github.routing import Refusal
from kit.github.state import Hub, Repository
from kit.messages import Request, Response

GIT_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-upload-pack|/git-receive-pack)")


def _refuse(status: int, text: str) -> Response:
    challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'} if status == 401 else {}
    return Response(status, text.encode(), {"Content-Type": "text/plain", **challenge})


def serve_git(hub: Hub, request: Request, name: str, service: str) -> Response:
    try:
        token = authenticate(hub, request)
    except Refusal as refusal:
        if refusal.response.status == 404:
            return _refuse(404, "Repository not found.")
        return _refuse(401, "Invalid username or token.")
    user = token.user if token else None
    repository = hub.find_repository(name)
    is_push = "git-receive-pack" in request.target
    if not repository or not repository.allows(user, "read"):
        return _refuse(404 if user else 401, "Repository not found.")
    if not is_push:
        return _backend(repository, request, service)
    if not user:
        return _refuse(401, "No anonymous write access.")
    if repository.archived:
        return _refuse(403, "This repository was archived so it is read-only.")
    if not repository.allows(user, "write"):
        return _refuse(403, f"Permission to {name}.git denied to {user.login}.")
    if request.method == "GET":
        return _backend(repository, request, service)
    with hub.lock:
        before = repository.git.branches()
        response = _backend(repository, request, service)
        branches_moved(repository, user, before)
    return response


def _backend(repository: Repository, request: Request, service: str) -> Response:
    variables = {
        "GIT_PROJECT_ROOT": str(repository.git.path), "GIT_HTTP_EXPORT_ALL": "1",
        "REMOTE_USER": "checked", "PATH_INFO": service, "REQUEST_METHOD": request.method,
        "QUERY_STRING": request.target.partition("?")[2], "CONTENT_LENGTH": str(len(request.body)),
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
    }
    output = subprocess.run(["git", "http-backend"], input=request.body,
                            env=ENVIRONMENT | variables, capture_output=True).stdout
    head, _, body = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Response(int(headers.pop("Status", "200")[:3]), body, headers)
