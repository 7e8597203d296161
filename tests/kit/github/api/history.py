"""Commits, comparisons and releases."""

from functools import partial

from kit.github import shapes
from kit.github.api.pulls import changed_file
from kit.github.bare import ENVIRONMENT
from kit.github.routing import Call, Refusal, found, route
from kit.github.state import Release, Repository
from kit.messages import Json, Response, json_response


def _account(within: Repository, email: str) -> Json | None:
    """GitHub goes by the address alone, which anyone can put in a commit."""
    hub = within.hub
    if email == ENVIRONMENT["GIT_COMMITTER_EMAIL"]:
        return shapes.user(hub, hub.user("web-flow"))
    return shapes.user(hub, next((each for each in hub.users.values()
                                  if email.startswith(f"{each.id}+{each.login}@users.")), None))


def _commit(within: Repository, sha: str) -> Json:
    fields = "%x00".join("%T %P %B %an %ae %at %cn %ce %ct".split())
    tree, parents, message, *people = within.git.run(
        "show", "--no-patch", f"--format={fields}", sha).split("\0")
    base, is_signed = shapes.api_url(within), sha in within.signed
    author, committer = ({"name": name, "email": email, "date": shapes.stamp(int(time))}
                         for name, email, time in (people[:3], people[3:]))
    verification = {"verified": is_signed, "reason": "valid" if is_signed else "unsigned",
                    **dict.fromkeys(["payload", "signature", "verified_at"])}
    return {"sha": sha, "node_id": f"C_{sha}", "url": f"{base}/commits/{sha}",
            "author": _account(within, people[1]), "committer": _account(within, people[4]),
            "html_url": f"{within.url}/commit/{sha}",
            "comments_url": f"{base}/commits/{sha}/comments",
            "parents": [{"sha": each, "url": f"{base}/commits/{each}"} for each in parents.split()],
            "commit": {"url": f"{base}/git/commits/{sha}", "author": author, "committer": committer,
                       "message": message.strip(), "comment_count": 0, "verification": verification,
                       "tree": {"sha": tree, "url": f"{base}/git/trees/{tree}"}}}


def _files(within: Repository, base: str, head: str) -> list[Json]:
    return [changed_file(within, head, each) for each in within.git.changed_files(base, head)[:300]]


@route("GET", "~/commits")
def commits(call: Call) -> Response:
    tip = found(call.repository.git.resolve(call.query.get("sha", "HEAD")))
    return call.page(call.repository.git.run("rev-list", tip).split(),
                     partial(_commit, call.repository))


@route("GET", "~/commits/{name}")
def commit(call: Call) -> Json:
    sha = call.repository.git.resolve(call.names["name"])
    if not sha:
        raise Refusal(422, f"No commit found for SHA: {call.names['name']}")
    shape = _commit(call.repository, sha)
    files = [_files(call.repository, each["sha"], sha) for each in shape["parents"][:1]]
    return {**shape, "files": files[0] if files else []}


@route("GET", "~/pulls/{number}/commits")
def commits_of_pull(call: Call) -> Response:
    pull = call.pull
    return call.page(call.repository.git.commits(pull.base_sha, pull.head_sha)[:250],
                     partial(_commit, call.repository))


@route("GET", "~/compare/{ref}")
def compare(call: Call) -> Json:
    within, (first, _, second) = call.repository, call.names["ref"].partition("...")
    base, head = found(within.git.resolve(first)), found(within.git.resolve(second))
    ahead, behind = within.git.commits(base, head), within.git.commits(head, base)
    page = f"{within.url}/compare/{call.names['ref']}"
    return {"url": f"{shapes.api_url(within)}{call.path}", "html_url": page, "permalink_url": page,
            "diff_url": f"{page}.diff", "patch_url": f"{page}.patch", "ahead_by": len(ahead),
            "behind_by": len(behind), "total_commits": len(ahead),
            "status": ["identical", "ahead", "behind", "diverged"][bool(ahead) + 2 * bool(behind)],
            "base_commit": _commit(within, base), "files": _files(within, base, head),
            "merge_base_commit": _commit(within, within.git.run("merge-base", base, head).strip()),
            "commits": [_commit(within, each) for each in ahead[:250]]}


def _release(within: Repository, of: Release) -> Json:
    url = f"{shapes.api_url(within)}/releases/{of.id}"
    return {**shapes.identity(of), "url": url, "html_url": f"{within.url}/releases/tag/{of.tag}",
            **{f"{name}_url": f"{url}/{name}" for name in "assets upload tarball zipball".split()},
            "tag_name": of.tag, "name": of.tag, "body": of.body, "draft": of.draft, "assets": [],
            "prerelease": False, "target_commitish": within.default_branch,
            "author": shapes.user(within.hub, of.user), "created_at": shapes.stamp(of.created),
            "published_at": shapes.stamp(None if of.draft else of.created)}


@route("POST", "~/releases")
def add_release(call: Call) -> Response:
    call.need("write")
    call.repository.releases.append(Release(
        tag=call.required("tag_name"), draft=call.body.get("draft", False),
        **call.writing(call.body.get("body"))))
    return json_response(_release(call.repository, call.repository.releases[-1]), 201)


@route("GET", "~/releases")
def releases(call: Call) -> Response:
    """Whoever may push sees the drafts too."""
    shown = [each for each in reversed(call.repository.releases)
             if not each.draft or call.repository.allows(call.viewer, "write")]
    return call.page(shown, partial(_release, call.repository))


@route("GET", "~/releases/latest")
@route("GET", "~/releases/tags/{ref}")
def release(call: Call) -> Json:
    return _release(call.repository, found(next(
        (each for each in reversed(call.repository.releases)
         if not each.draft and call.names.get("ref", each.tag) == each.tag), None)))
