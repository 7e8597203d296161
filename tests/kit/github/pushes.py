"""What follows when a repository's branches move."""

from kit.github import shapes
from kit.github.state import Pull, Repository, User

NO_COMMIT = "0" * 40


def follow_head(pull: Pull) -> None:
    git = pull.repository.git
    git.fetch(pull.head_repository.git, f"refs/heads/{pull.head}:refs/pull/{pull.number}/head")
    pull.head_sha = git.resolve(f"refs/pull/{pull.number}/head") or pull.head_sha
    pull.base_sha = git.branches().get(pull.base, pull.base_sha)
    pull.mergeable_is_known = False
    pull.merge_from_queue = None


def branches_moved(repository: Repository, pusher: User, before: dict[str, str]) -> None:
    after = repository.git.branches()
    for name in before.keys() | after.keys():
        if before.get(name) != after.get(name):
            _branch_moved(repository, pusher, name, before.get(name, NO_COMMIT),
                          after.get(name, NO_COMMIT))


def _branch_moved(repository: Repository, pusher: User, name: str, old: str, new: str) -> None:
    hub = repository.hub
    repository.pushed = hub.now()
    hub.announce("push", repository, pusher, lambda: {
        "ref": f"refs/heads/{name}", "before": old, "after": new, "created": old == NO_COMMIT,
        "deleted": new == NO_COMMIT, "pusher": {"name": pusher.login}, "commits": []})

    for pull in (pull for each in hub.repositories for pull in each.pulls if not pull.closed):
        if (pull.repository, pull.base) == (repository, name):
            pull.mergeable_is_known = False
        if (pull.head_repository, pull.head) != (repository, name) or pull.head_sha == new:
            continue
        pull.updated = hub.now()
        if new == NO_COMMIT:
            pull.closed = hub.now()
        else:
            follow_head(pull)
        hub.announce("pull_request", pull.repository, pusher, lambda: {
            "action": "closed" if pull.closed else "synchronize", "number": pull.number,
            "before": old, "after": new, "pull_request": shapes.pull(pull)})
