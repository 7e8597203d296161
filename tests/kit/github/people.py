"""What people do on GitHub. Each act goes through the API's own handlers and rules."""

import json
from typing import Any, Iterable

from kit.github import shapes
from kit.github.bare import Files
from kit.github.pushes import branches_moved
from kit.github.routing import dispatch
from kit.github.state import Comment, Hub, Issue, Pull, Repository, Review, ReviewComment, Token
from kit.messages import Request


class Person:
    def __init__(self, hub: Hub, login: str) -> None:
        self._hub = hub
        self.user = hub.user(login)

    def call(self, method: str, repository: Repository, path: str, /, **body: Any) -> Any:
        """Any endpoint under a repository. It is neither logged nor counted; raises Refusal."""
        return self._request(method, f"/repositories/{repository.id}{path}", **body)

    def _request(self, method: str, path: str, /, **body: Any) -> Any:
        request = Request(method, path, body=json.dumps(body).encode())
        with self._hub.lock:
            content = dispatch(self._hub, request, request.path, Token(self.user)).body
        assert isinstance(content, bytes)
        return json.loads(content or "null")

    def _on_issue(self, method: str, issue: Issue, path: str, **body: Any) -> Any:
        return self.call(method, issue.repository, f"/issues/{issue.number}{path}", **body)

    def _on_pull(self, method: str, pull: Pull, path: str, **body: Any) -> Any:
        return self.call(method, pull.repository, f"/pulls/{pull.number}{path}", **body)

    def open_issue(self, repository: Repository, title: str, body: str | None = None) -> Issue:
        made = self.call("POST", repository, "/issues", title=title, body=body)
        return repository.issues[made["number"]]

    def comment(self, issue: Issue, text: str) -> Comment:
        with self._hub.lock:
            self._on_issue("POST", issue, "/comments", body=text)
            return issue.comments[-1]

    def edit(self, what: Issue | Comment | ReviewComment, text: str) -> None:
        if isinstance(what, Issue):
            self._on_issue("PATCH", what, "", body=text)
        elif isinstance(what, Comment):
            self.call("PATCH", what.issue.repository, f"/issues/comments/{what.id}", body=text)
        else:
            self.call("PATCH", what.review.pull.repository, f"/pulls/comments/{what.id}", body=text)

    def assign(self, issue: Issue, login: str) -> None:
        self._on_issue("POST", issue, "/assignees", assignees=[login])

    def unassign(self, issue: Issue, login: str) -> None:
        self._on_issue("DELETE", issue, "/assignees", assignees=[login])

    def retitle(self, issue: Issue, title: str) -> None:
        self._on_issue("PATCH", issue, "", title=title)

    def set_draft(self, pull: Pull, draft: bool) -> None:
        name = "convertPullRequestToDraft" if draft else "markPullRequestReadyForReview"
        self._request("POST", "/graphql", query=f'mutation {{ {name}(input: {{pullRequestId: '
                      f'"{shapes.node_id(pull)}"}}) {{ clientMutationId }} }}')

    def label(self, issue: Issue, name: str) -> None:
        self._on_issue("POST", issue, "/labels", labels=[name])

    def lock(self, issue: Issue) -> None:
        self._on_issue("PUT", issue, "/lock")

    def close(self, issue: Issue) -> None:
        self._on_issue("PATCH", issue, "", state="closed")

    def reopen(self, issue: Issue) -> None:
        self._on_issue("PATCH", issue, "", state="open")

    def rename(self, repository: Repository, name: str) -> None:
        self.call("PATCH", repository, "", name=name)

    def archive(self, repository: Repository) -> None:
        self.call("PATCH", repository, "", archived=True)

    def fork(self, repository: Repository) -> Repository:
        with self._hub.lock:
            self.call("POST", repository, "/forks")
            return self._hub.repositories[-1]

    def push(self, repository: Repository, branch: str, files: Files, message: str = "Change files",
             onto: str | None = None) -> str:
        """Adds one commit. A new branch starts from the default one; `onto` forces the push."""
        with self._hub.lock:
            before = repository.git.branches()
            parent = (repository.git.resolve(onto) if onto
                      else before.get(branch, before.get(repository.default_branch)))
            sha = repository.git.commit(branch, parent, files, message, self.user.login)
            branches_moved(repository, self.user, before)
        return sha

    def open_pull(self, repository: Repository, head: str, title: str, body: str | None = None,
                  base: str | None = None, draft: bool = False) -> Pull:
        """`head` is a branch, or "owner:branch" for a fork's."""
        made = self.call("POST", repository, "/pulls", head=head, title=title, body=body,
                         base=base or repository.default_branch, draft=draft)
        return next(pull for pull in repository.pulls if pull.number == made["number"])

    def request_review(self, pull: Pull, login: str) -> None:
        self._on_pull("POST", pull, "/requested_reviewers", reviewers=[login])

    def review(self, pull: Pull, event: str | None, text: str = "",
               comments: Iterable[tuple[str, int, str]] = ()) -> Review:
        """`event` is APPROVE, REQUEST_CHANGES, COMMENT, or None to leave the review pending.

        Each comment is (path, line, text).
        """
        inline = [{"path": path, "line": line, "body": body} for path, line, body in comments]
        with self._hub.lock:
            self._on_pull("POST", pull, "/reviews", body=text, comments=inline,
                          **({"event": event} if event else {}))
            return pull.reviews[-1]

    def submit(self, review: Review, event: str = "COMMENT") -> None:
        self._on_pull("POST", review.pull, f"/reviews/{review.id}/events", event=event)

    def reply(self, to: ReviewComment, text: str) -> ReviewComment:
        with self._hub.lock:
            self._on_pull("POST", to.review.pull, "/comments", in_reply_to=to.id, body=text)
            return to.review.pull.review_comments[-1]

    def set_status(self, repository: Repository, sha: str, context: str, state: str,
                   description: str | None = None) -> None:
        self.call("POST", repository, f"/statuses/{sha}", context=context, state=state,
                  description=description)

    def merge(self, pull: Pull, method: str = "merge") -> None:
        self._on_pull("PUT", pull, "/merge", merge_method=method)
