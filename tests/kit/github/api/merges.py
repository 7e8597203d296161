"""Merges, the merge queue, and bringing a pull request's branch up to date."""

import uuid

from kit.github import shapes
from kit.github.api.issues import record
from kit.github.pushes import branches_moved
from kit.github.routing import Call, Refusal, found, route
from kit.github.state import Pull, Repository, User
from kit.messages import Json, Response, json_response


def _commit(within: Repository, branch: str, asker: User, tree: str, parents: list[str],
            message: str) -> str:
    """GitHub commits and signs, in the name of whoever asked."""
    before = within.git.branches()
    now = {"date": f"{within.hub.now()} +0000"}
    sha = within.git.commit_tree(tree, parents, message, shapes.git_identity(asker) | now, now)
    within.signed.add(sha)
    within.git.run("update-ref", f"refs/heads/{branch}", sha)
    branches_moved(within, asker, before)
    return sha


def _merged_tree(pull: Pull) -> str | None:
    return pull.repository.git.merged_tree(f"refs/heads/{pull.base}", pull.head_sha)


def _violations(pull: Pull) -> list[str]:
    repository = pull.repository
    approvers = {review.user for review in pull.reviews
                 if review.state == "APPROVED" and repository.allows(review.user, "write")}
    rules = {
        f"At least {repository.required_approvals} approving reviews are required by reviewers "
        "with write access.": len(approvers) < repository.required_approvals,
        # A check of a head that is out of date does not count.
        'Required status check "test" is expected.': pull.must_be_updated}
    return [words for words, is_broken in rules.items() if is_broken]


def _merge(call: Call, method: str) -> None:
    """A rebase is made as a squash."""
    pull, tree = call.pull, _merged_tree(call.pull)
    if pull.closed or pull.draft or not tree:
        raise Refusal(405, "Pull Request is not mergeable")
    parents = [f"refs/heads/{pull.base}", *([pull.head_sha] if method == "merge" else [])]
    pull.merge_sha = _commit(call.repository, pull.base, call.user, tree, parents, pull.title)
    pull.merged_by, pull.closed = call.user, call.hub.now()
    record(call, pull, "closed")


@route("PUT", "~/pulls/{number}/merge")
def merge(call: Call) -> Json:
    call.need("write")
    pull, method = call.pull, call.body.get("merge_method", "merge")
    if call.body.get("sha", pull.head_sha) != pull.head_sha:
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    violations = _violations(pull)
    if call.repository.has_merge_queue:
        raise Refusal(405, "\n\n".join(["Repository rule violations found", *violations,
                                        "Changes must be made through the merge queue"]))
    if violations:
        raise Refusal(405, " ".join(violations))
    if method not in call.repository.merge_methods:
        name = "Merge commits" if method == "merge" else f"{method.title()} merges"
        raise Refusal(405, f"{name} are not allowed on this repository.")
    _merge(call, method)
    return {"merged": True, "sha": pull.merge_sha, "message": "Pull Request successfully merged"}


def _result(status: str, message: str, **details: object) -> Json:
    return {"status": status, "details": {"message": message, **details}}


def _enqueue(call: Call, head: str) -> Json:
    pull = call.pull
    if head != pull.head_sha:
        return _result("failed", "Head branch was modified.")
    if not call.repository.has_merge_queue:
        return _result("failed", "The base branch has no merge queue.")
    if violations := _violations(pull):
        return _result("failed", " ".join(violations))
    pull.merge_from_queue = lambda: _merge(call, "merge")
    return _result("enqueued", "Pull request is in the merge queue.")


@route("PUT", "~/pulls/{number}/merge-async")
def merge_async(call: Call) -> Response:
    """Only into a merge queue. The rules are checked later."""
    call.need("write")
    pull = call.pull
    if pull.merged_by:
        return json_response(_result("merged", "Pull request is already merged.",
                                     sha=pull.merge_sha))
    if pull.closed or pull.draft:
        state = "closed" if pull.closed else "a draft"
        return json_response(_result("failed", f"Pull request is {state}."), 400)
    if pull.merge_from_queue:
        return json_response(_result("enqueued", "Pull request is already in the merge queue."))
    for earlier in pull.merge_requests.values():
        if earlier["status"] == "pending":
            return json_response(earlier, 409)
    key, head = str(uuid.uuid4()), call.body.get("sha", pull.head_sha)
    pull.merge_requests[key] = _result(
        "pending", "Merge request enqueued.", uuid=key, merge_method="default",
        merge_action=call.body.get("merge_action", "default"), expected_head_sha=head)
    pull.background.append(lambda: pull.merge_requests.update({key: _enqueue(call, head)}))
    return json_response(pull.merge_requests[key], 202)


@route("GET", "~/pulls/{number}/merge-async/{uuid}")
def merge_result(call: Call) -> Json:
    result = found(call.pull.merge_requests.get(call.names["uuid"]))
    call.pull.finish_background()
    return result


@route("PUT", "~/pulls/{number}/update-branch")
def update_branch(call: Call) -> Response:
    pull, head = call.pull, call.pull.head_sha
    if not pull.head_repository.allows(call.user, "write"):
        raise Refusal(403, "user doesn't have permission to update head repository")
    if call.body.get("expected_head_sha", head) != head:
        raise Refusal(422, "expected head sha didn’t match current head ref.")
    if not pull.is_behind:
        raise Refusal(422, "There are no new commits on the base branch.")
    base, tree = call.repository.git.branches()[pull.base], _merged_tree(pull)
    if not tree:
        raise Refusal(422, "merge conflict between base and head")

    def update() -> None:
        if tree and pull.head_sha == head:
            _commit(pull.head_repository, pull.head, call.user, tree, [head, base],
                    f"Merge branch '{pull.base}' into {pull.head}")
    pull.background.append(update)
    return json_response({"message": "Updating pull request branch.", "url": pull.url}, 202)
