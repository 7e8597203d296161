"""Accounts, repositories, issues and pull requests as GitHub's JSON."""

import base64
import time
import zlib

from kit.github.state import (Comment, Entity, Hub, Issue, IssueEvent, Pull, Reaction, Repository,
                              Review, ReviewComment, Team, User, Writing)
from kit.messages import Json

REACTIONS = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"]
COPILOT = "copilot-pull-request-reviewer[bot]"  # Its comments on lines bear another login.

_USER_LINKS = "events followers following gists organizations received_events repos starred " \
              "subscriptions".split()
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare
    contents contributors deployments downloads events forks git_commits git_refs git_tags hooks
    issue_comment issue_events issues keys labels languages merges milestones notifications pulls
    releases stargazers statuses subscribers subscription tags teams trees""".split()
_REPOSITORY_COUNTS = """forks forks_count network_count open_issues open_issues_count size
    stargazers_count subscribers_count watchers watchers_count""".split()


def stamp(seconds: float | None) -> str | None:
    return None if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def node_id(entity: Entity) -> str:
    return base64.b64encode(f"{type(entity).__name__}{entity.id}".encode()).decode()


def identity(entity: Entity) -> Json:
    return {"id": entity.id, "node_id": node_id(entity)}


def api_url(of: Repository) -> str:
    return f"{of.hub.api_url}/repos/{of.full_name}"


def user(hub: Hub, of: User | None) -> Json | None:
    if not of:
        return None
    url = f"{hub.api_url}/users/{of.login}"
    return {**identity(of), "login": of.login, "type": of.type, "site_admin": False, "url": url,
            "html_url": f"{hub.url}/{of.login}", "avatar_url": f"{hub.url}/avatars/{of.id}",
            "gravatar_id": "", **{f"{link}_url": f"{url}/{link}" for link in _USER_LINKS}}


def git_identity(of: User) -> dict[str, str]:
    return {"name": of.login, "email": f"{of.id}+{of.login}@users.noreply.github.com"}


def profile(hub: Hub, of: User) -> Json:
    return {**(user(hub, of) or {}), "created_at": stamp(0), "updated_at": stamp(0),
            **dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"]),
            **dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0)}


def team(hub: Hub, of: Team) -> Json:
    url = f"{hub.api_url}/organizations/{of.organisation.id}/team/{of.id}"
    return {**identity(of), "name": of.slug, "slug": of.slug, "url": url, "type": "organization",
            "html_url": f"{hub.url}/orgs/{of.organisation.login}/teams/{of.slug}", "parent": None,
            "members_url": f"{url}/members{{/member}}", "repositories_url": f"{url}/repos",
            "description": None, "permission": "pull"}


def permissions(of: Repository, holder: User | None) -> Json:
    names = {"admin": "admin", "maintain": "maintain", "push": "write", "triage": "triage",
             "pull": "read"}
    return {name: of.allows(holder, role) for name, role in names.items()}


def repository(of: Repository) -> Json:
    url = api_url(of)
    return {
        **identity(of), "name": of.name, "full_name": of.full_name, "url": url,
        "owner": user(of.hub, of.owner), "private": of.private, "fork": of.parent is not None,
        "visibility": "private" if of.private else "public", "archived": of.archived,
        "default_branch": of.default_branch, "html_url": of.url, "svn_url": of.url,
        "clone_url": f"{of.url}.git", "git_url": f"git://github.invalid/{of.full_name}.git",
        "ssh_url": f"git@github.invalid:{of.full_name}.git", "created_at": stamp(of.created),
        "updated_at": stamp(of.created), "pushed_at": stamp(of.pushed), "has_issues": True,
        **dict.fromkeys(["description", "homepage", "language", "license", "mirror_url"]),
        **dict.fromkeys(["disabled", "has_discussions", "has_downloads", "has_pages",
                         "has_projects", "has_wiki"], False),
        **dict.fromkeys(_REPOSITORY_COUNTS, 0),
        **{f"{link}_url": f"{url}/{link}" for link in _REPOSITORY_LINKS},
    }


def label(within: Repository, name: str) -> Json:
    number = zlib.crc32(name.encode())
    return {"id": number, "node_id": f"LA_{number}", "url": f"{api_url(within)}/labels/{number}",
            "name": name, "description": "", "color": "ededed", "default": False,
            "archived_at": None, "archived_by": None}


def reaction(hub: Hub, of: Reaction) -> Json:
    return {**identity(of), "user": user(hub, of.user), "content": of.content,
            "created_at": stamp(of.created)}


def _authored(within: Repository, of: Writing) -> Json:
    # A member of an organisation whose membership is private shows as an outsider.
    association = "OWNER" if of.user is within.owner else "NONE"
    return {**identity(of), "user": user(within.hub, of.user), "body": of.body,
            "author_association": association}


def _writing(within: Repository, of: Writing, url: str, html_url: str) -> Json:
    given = [each.content for each in of.reactions]
    return {**_authored(within, of), "url": url, "html_url": html_url,
            "created_at": stamp(of.created), "updated_at": stamp(of.updated),
            "reactions": {"url": f"{url}/reactions", "total_count": len(given),
                          **{content: given.count(content) for content in REACTIONS}}}


def issue(of: Issue) -> Json:
    base = api_url(of.repository)
    url = f"{base}/issues/{of.number}"
    assignees = [user(of.repository.hub, each) for each in of.assignees]
    shape = {
        **_writing(of.repository, of, url, of.url), "number": of.number, "title": of.title,
        "state": of.state, "locked": of.locked, "closed_at": stamp(of.closed), "milestone": None,
        "labels": [label(of.repository, name) for name in of.labels], "assignees": assignees,
        "assignee": assignees[0] if assignees else None, "comments": len(of.comments),
        "repository_url": base, "comments_url": f"{url}/comments", "events_url": f"{url}/events",
        "labels_url": f"{url}/labels{{/name}}", "state_reason": of.state_reason,
    }
    if not isinstance(of, Pull):
        done = sum(each.closed is not None for each in of.children)
        shape["sub_issues_summary"] = {"total": len(of.children), "completed": done,
                                       "percent_completed": 100 * done // (len(of.children) or 1)}
    if of.parent:
        shape["parent_issue_url"] = f"{api_url(of.parent.repository)}/issues/{of.parent.number}"
    if isinstance(of, Pull):
        # A pull request has another id as an issue than as itself.
        shape |= {"id": of.id + 10**9, "draft": of.draft,
                  "pull_request": {"url": f"{base}/pulls/{of.number}", **_pull_pages(of)}}
    return shape


def comment(of: Comment) -> Json:
    base = api_url(of.issue.repository)
    return {**_writing(of.issue.repository, of, f"{base}/issues/comments/{of.id}", of.url),
            "issue_url": f"{base}/issues/{of.issue.number}",
            "minimized": {"reason": of.hidden_as} if of.hidden_as else None}


def issue_event(of: IssueEvent) -> Json:
    within = of.issue.repository
    return {**identity(of), "url": f"{api_url(within)}/issues/events/{of.id}", "event": of.event,
            "actor": user(within.hub, of.actor), "created_at": stamp(of.created),
            "commit_id": None, "commit_url": None, "performed_via_github_app": None, **of.details}


def _links(**urls: str) -> Json:
    return {"_links": {name: {"href": url} for name, url in urls.items()}}


def _pull_pages(of: Pull) -> Json:
    return {"html_url": of.url, "diff_url": f"{of.url}.diff", "patch_url": f"{of.url}.patch",
            "merged_at": stamp(of.closed if of.merged_by else None)}


def _branch(within: Repository, name: str, sha: str) -> Json:
    exists = within in within.hub.repositories
    return {"label": f"{within.owner.login}:{name}", "ref": name, "sha": sha,
            "user": user(within.hub, within.owner), "repo": repository(within) if exists else None}


def listed_pull(of: Pull) -> Json:
    """As in lists, which leave out `mergeable`, `merged` and the counts."""
    base = api_url(of.repository)
    url = f"{base}/pulls/{of.number}"
    urls = {"issue": f"{base}/issues/{of.number}", "commits": f"{url}/commits",
            "comments": f"{base}/issues/{of.number}/comments", "review_comments": f"{url}/comments",
            "review_comment": f"{base}/pulls/comments{{/number}}",
            "statuses": f"{base}/statuses/{of.head_sha}"}
    only_issues = {"pull_request", "reactions", "comments", "repository_url", "events_url",
                   "labels_url", "state_reason"}
    return {
        **{key: value for key, value in issue(of).items() if key not in only_issues},
        **identity(of), **_pull_pages(of), **_links(**urls, **{"self": url, "html": of.url}),
        **{f"{name}_url": each for name, each in urls.items()}, "url": url, "auto_merge": None,
        "head": _branch(of.head_repository, of.head, of.head_sha),
        "base": _branch(of.repository, of.base, of.base_sha), "merge_commit_sha": of.merge_sha,
        "requested_reviewers": [user(of.repository.hub, each) for each in of.requested_reviewers],
        "requested_teams": [team(of.repository.hub, each) for each in of.requested_teams],
    }


def pull(of: Pull) -> Json:
    git = of.repository.git
    files = git.changed_files(of.base_sha, of.head_sha)
    mergeable = None
    if of.mergeable_is_known and not of.closed:
        mergeable = git.merged_tree(f"refs/heads/{of.base}", of.head_sha) is not None
    state = {None: "unknown", True: "clean", False: "dirty"}[mergeable]
    return {
        **listed_pull(of), "mergeable": mergeable, "merged": of.merged_by is not None,
        "mergeable_state": "behind" if mergeable and of.must_be_updated else state,
        "merged_by": user(of.repository.hub, of.merged_by), "comments": len(of.comments),
        "maintainer_can_modify": of.maintainer_can_modify, "changed_files": len(files),
        "review_comments": len(of.review_comments),
        "commits": len(git.commits(of.base_sha, of.head_sha)),
        "additions": sum(file.count("+") for file in files),
        "deletions": sum(file.count("-") for file in files),
    }


def review(of: Review) -> Json:
    pull_url = f"{api_url(of.pull.repository)}/pulls/{of.pull.number}"
    html_url = f"{of.pull.url}#pullrequestreview-{of.id}"
    return {**_authored(of.pull.repository, of), "state": of.state, "commit_id": of.commit,
            "html_url": html_url, "pull_request_url": pull_url,
            **_links(html=html_url, pull_request=pull_url),
            **({} if of.state == "PENDING" else {"submitted_at": stamp(of.updated)})}


def review_comment_without_line(of: ReviewComment) -> Json:
    """As in the list of one review's comments, which gives positions only."""
    on = of.review.pull
    pull_url = f"{api_url(on.repository)}/pulls/{on.number}"
    url = f"{api_url(on.repository)}/pulls/comments/{of.id}"
    html_url = f"{on.url}#discussion_r{of.id}"
    return {
        **_writing(on.repository, of, url, html_url), "pull_request_review_id": of.review.id,
        "path": of.place.path, "diff_hunk": of.place.hunk, "position": of.place.position,
        "original_position": of.place.position, "commit_id": of.review.commit,
        "original_commit_id": of.review.commit, "pull_request_url": pull_url,
        **_links(**{"self": url, "html": html_url, "pull_request": pull_url}),
        **({"user": {**(user(on.repository.hub, of.user) or {}), "login": "Copilot"}}
           if of.author == COPILOT else {}),
        **({"in_reply_to_id": of.in_reply_to.id} if of.in_reply_to else {}),
    }


def review_comment(of: ReviewComment) -> Json:
    return {**review_comment_without_line(of), "line": of.place.line, "side": of.place.side,
            "original_line": of.place.line, "start_line": of.place.start_line,
            "original_start_line": of.place.start_line,
            "subject_type": "file" if of.place.is_whole_file else "line"}
