"""Check runs, Actions runs and commit statuses: how they come about, and their JSON."""

from kit.github import shapes
from kit.github.state import Check, Repository, Run, Status
from kit.messages import Json


def set_check(repository: Repository, sha: str, name: str, conclusion: str | None, log: str,
              summary: str | None, actions: bool) -> Check:
    """Finishes the unfinished check of that name, or adds one."""
    hub = repository.hub
    check = next((each for each in latest_checks(repository, sha)
                  if each.name == name and not each.conclusion), None)
    if not check:
        run = _run_for(repository, sha) if actions else None
        check = Check(sha=sha, name=name, conclusion=None, updated=0, run=run,
                      attempt=run.attempt if run else 1)
        repository.checks.append(check)
    check.conclusion, check.log, check.summary, check.updated = conclusion, log, summary, hub.now()
    payload = {"action": "completed" if conclusion else "created",
               "check_run": check_run(repository, check)}
    hub.announce("check_run", repository, hub.user("github-actions[bot]"), lambda: payload)
    return check


def _run_for(repository: Repository, sha: str) -> Run:
    if not any(run.sha == sha for run in repository.runs):
        repository.runs.append(Run(sha=sha, created=repository.hub.now()))
    return next(run for run in repository.runs if run.sha == sha)


def latest_checks(repository: Repository, sha: str) -> list[Check]:
    return list({check.name: check for check in repository.checks if check.sha == sha}.values())


def jobs_of(repository: Repository, run: Run) -> list[Check]:
    return [check for check in latest_checks(repository, run.sha) if check.run is run]


def _pull_requests(repository: Repository, sha: str) -> list[Json]:
    """GitHub lists none that come from forks."""
    url = shapes.api_url(repository)
    repo = {"id": repository.id, "url": url, "name": repository.name}
    return [{"id": pull.id, "number": pull.number, "url": f"{url}/pulls/{pull.number}",
             "head": {"ref": pull.head, "sha": sha, "repo": repo},
             "base": {"ref": pull.base, "sha": pull.base_sha, "repo": repo}}
            for pull in repository.pulls
            if pull.head_sha == sha and pull.head_repository is repository and not pull.closed]


def _progress(repository: Repository, of: Check) -> Json:
    page = f"actions/runs/{of.run.id}/job" if of.run else "runs"
    return {**shapes.identity(of), "name": of.name, "head_sha": of.sha,
            "status": "completed" if of.conclusion else "in_progress", "conclusion": of.conclusion,
            "started_at": shapes.stamp(of.updated), "html_url": f"{repository.url}/{page}/{of.id}",
            "completed_at": shapes.stamp(of.updated if of.conclusion else None)}


def check_run(repository: Repository, of: Check) -> Json:
    hub = repository.hub
    url = f"{shapes.api_url(repository)}/check-runs/{of.id}"
    slug = "github-actions" if of.run else "other-ci"
    progress = _progress(repository, of)
    return {
        **progress, "url": url, "details_url": progress["html_url"], "external_id": "",
        "check_suite": {"id": (of.run or of).id + 10**9},
        "pull_requests": _pull_requests(repository, of.sha),
        "output": {"title": None, "summary": of.summary, "text": None, "annotations_count": 0,
                   "annotations_url": f"{url}/annotations"},
        "app": {"id": 15368 if of.run else 1, "node_id": slug, "slug": slug, "name": slug,
                "owner": shapes.user(hub, hub.user("github", "Organization")), "description": None,
                "external_url": hub.url, "html_url": f"{hub.url}/apps/{slug}", "permissions": {},
                "events": [], "created_at": shapes.stamp(0), "updated_at": shapes.stamp(0)},
    }


def job(repository: Repository, of: Check) -> Json:
    assert of.run
    base = shapes.api_url(repository)
    return {**_progress(repository, of), "url": f"{base}/actions/jobs/{of.id}", "run_id": of.run.id,
            "run_url": f"{base}/actions/runs/{of.run.id}", "run_attempt": of.attempt, "labels": [],
            "check_run_url": f"{base}/check-runs/{of.id}", "workflow_name": "CI", "steps": [],
            "created_at": shapes.stamp(of.run.created),
            **dict.fromkeys(["head_branch", "runner_id", "runner_name", "runner_group_id",
                             "runner_group_name"])}


def workflow_run(repository: Repository, of: Run) -> Json:
    conclusions = {check.conclusion for check in jobs_of(repository, of)}
    conclusion = "success" if conclusions <= {"success", "skipped", "neutral"} else "failure"
    url = f"{shapes.api_url(repository)}/actions/runs/{of.id}"
    return {**shapes.identity(of), "name": "CI", "head_sha": of.sha, "run_attempt": of.attempt,
            "status": "in_progress" if None in conclusions else "completed", "url": url,
            "conclusion": None if None in conclusions else conclusion, "jobs_url": f"{url}/jobs",
            "html_url": f"{repository.url}/actions/runs/{of.id}", "event": "pull_request",
            "check_suite_id": of.id + 10**9, "pull_requests": _pull_requests(repository, of.sha),
            "created_at": shapes.stamp(of.created)}


def status(repository: Repository, of: Status) -> Json:
    return {**shapes.identity(of), "url": f"{shapes.api_url(repository)}/statuses/{of.sha}",
            "state": of.state, "context": of.context, "description": of.description,
            "target_url": of.target_url, "avatar_url": None,
            "creator": shapes.user(repository.hub, of.creator),
            "created_at": shapes.stamp(of.created), "updated_at": shapes.stamp(of.created)}
