"""Git's objects and refs, made without a push."""

from base64 import b64decode

from kit.github import shapes
from kit.github.pushes import branches_moved
from kit.github.routing import Call, Refusal, found, route
from kit.messages import Json, Response, json_response


def _need_write(call: Call) -> None:
    if not call.repository.allows(call.user, "write"):
        raise Refusal(404, "Not Found")


def _made(call: Call, sha: str) -> Response:
    url = f"{shapes.api_url(call.repository)}{call.path}/{sha.strip()}"
    return json_response({"sha": sha.strip(), "url": url}, 201)


@route("POST", "~/git/blobs")
def add_blob(call: Call) -> Response:
    _need_write(call)
    content = call.required("content")
    raw = b64decode(content) if call.body.get("encoding") == "base64" else content.encode()
    return _made(call, call.repository.git.run("hash-object", "-w", "--stdin", stdin=raw))


@route("POST", "~/git/trees")
def add_tree(call: Call) -> Response:
    """Without folders or a `base_tree`."""
    _need_write(call)
    git, entries = call.repository.git, call.required("tree")
    if not entries:
        raise Refusal(422, "Invalid tree info")
    for each in entries:
        if not git.has(each["type"], each["sha"]):
            raise Refusal(422, f"tree.sha {each['sha']} is not a valid {each['type']}")
    listing = "".join("{mode} {type} {sha}\t{path}\n".format(**each) for each in entries)
    return _made(call, git.run("mktree", stdin=listing.encode()))


@route("POST", "~/git/commits")
def add_commit(call: Call) -> Response:
    _need_write(call)
    git, tree = call.repository.git, call.required("tree")
    if not git.has("tree", tree):
        raise Refusal(422, "Tree SHA does not exist")
    author = call.body.get("author", shapes.git_identity(call.user))
    return _made(call, git.commit_tree(tree, call.body.get("parents", []), call.required("message"),
                                       author, call.body.get("committer", author)))


@route("GET", "~/git/ref/heads/{ref}")
def reference(call: Call) -> Json:
    name = call.names["ref"]
    sha = found(call.repository.git.branches().get(name))
    return {"ref": f"refs/heads/{name}", "object": {"type": "commit", "sha": sha}}


@route("DELETE", "~/git/refs/heads/{ref}")
def delete_reference(call: Call) -> Response:
    call.need("write")
    before = call.repository.git.branches()
    if call.names["ref"] not in before:
        raise Refusal(422, "Reference does not exist")
    call.repository.git.run("update-ref", "-d", f"refs/heads/{call.names['ref']}")
    branches_moved(call.repository, call.user, before)
    return Response(204)


@route("POST", "~/git/refs")
def add_reference(call: Call) -> Response:
    _need_write(call)
    git, name, sha = call.repository.git, call.required("ref"), call.required("sha")
    if not name.startswith("refs/") or name.count("/") < 2:
        raise Refusal(422, f"{name} is not a valid ref name.")
    if not git.has("commit", sha):
        raise Refusal(422, "Object does not exist")
    if git.resolve(name):
        raise Refusal(422, "Reference already exists")
    git.run("update-ref", name, sha, "")
    return json_response({"ref": name, "object": {"type": "commit", "sha": sha}}, 201)
