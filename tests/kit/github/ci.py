"""Check runs, Actions runs and commit statuses: how they come about, and their JSON."""

import zlib

from kit.github import shapes
from kit.github.state import Check, Repository, Run, Status
from kit.messages import Json


def set_check(repository: Repository, sha: str, name: str, conclusion: str | None, log: str | None,
              summary: str | None, run: Run | None) -> Check:
    """Finishes the unfinished check of that name and run, or adds one."""
    hub = repository.hub
    check = next((each for each in latest_checks(repository, sha)
                  if (each.name, each.run) == (name, run) and not each.conclusion), None)
    if not check:
        check = Check(sha=sha, name=name, conclusion=None, updated=0, run=run,
                      attempt=run.attempt if run else 1)
        repository.checks.append(check)
    check.conclusion, check.log, check.summary, check.updated = conclusion, log, summary, hub.now()
    payload = {"action": "completed" if conclusion else "created",
               "check_run": check_run(repository, check)}
    hub.announce("check_run", repository, hub.user("github-actions[bot]"), lambda: payload)
    return check


def queue_run(repository: Repository, sha: str, workflow: str, event: str) -> Run:
    run = Run(sha=sha, created=repository.hub.now(), workflow=workflow, event=event)
    repository.runs.append(run)
    return run


def run_for(repository: Repository, sha: str, job_name: str) -> Run:
    runs = [run for run in repository.runs if (run.sha, run.workflow) == (sha, "CI")]
    if runs and not any(job.name == job_name and job.conclusion
                        for job in jobs_of(repository, runs[-1])):
        return runs[-1]
    return queue_run(repository, sha, "CI", "pull_request")


def latest_checks(repository: Repository, sha: str) -> list[Check]:
    """The latest of each name, but only within each suite."""
    return list({(check.name, check.run): check
                 for check in repository.checks if check.sha == sha}.values())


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
        "check_suite": {"id": (of.run.id if of.run else repository.id) + 10**9},
        "pull_requests": _pull_requests(repository, of.sha),
        "output": {"title": None, "summary": of.summary, "text": None,
                   "annotations_count": len(of.annotations),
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
            "check_run_url": f"{base}/check-runs/{of.id}", "steps": [],
            "workflow_name": of.run.workflow, "created_at": shapes.stamp(of.run.created),
            **dict.fromkeys(["head_branch", "runner_id", "runner_name", "runner_group_id",
                             "runner_group_name"])}


def annotation(repository: Repository, of: Check, path: str, line: int, message: str) -> Json:
    return {"path": path, "start_line": line, "end_line": line, "message": message,
            "annotation_level": "failure", "blob_href": f"{repository.url}/blob/{of.sha}/{path}",
            **dict.fromkeys(["start_column", "end_column", "title", "raw_details"])}


def _outcome(run: Run, jobs: list[Check]) -> tuple[str, str | None]:
    """The status and the conclusion."""
    conclusions = {job.conclusion for job in jobs}
    if run.conclusion or run.status:
        return run.status or "completed", run.conclusion
    if not jobs or None in conclusions:
        return "in_progress" if jobs else "queued", None
    if conclusions == {"skipped"}:
        return "completed", "skipped"
    if conclusions & {"failure", "timed_out"}:
        return "completed", "failure"
    return "completed", "cancelled" if "cancelled" in conclusions else "success"


def workflow_run(repository: Repository, of: Run) -> Json:
    jobs = jobs_of(repository, of)
    state, conclusion = _outcome(of, jobs)
    base = shapes.api_url(repository)
    url, workflow = f"{base}/actions/runs/{of.id}", zlib.crc32(of.workflow.encode())
    return {
        **shapes.identity(of), "name": of.workflow, "display_title": of.workflow, "url": url,
        "path": f".github/workflows/{of.workflow.lower()}.yml", "workflow_id": workflow,
        "workflow_url": f"{base}/actions/workflows/{workflow}", "event": of.event,
        "run_number": repository.runs.index(of) + 1, "run_attempt": of.attempt, "status": state,
        "conclusion": conclusion, "head_sha": of.sha, "head_branch": None, "head_commit": None,
        "html_url": f"{repository.url}/actions/runs/{of.id}", "check_suite_id": of.id + 10**9,
        "check_suite_url": f"{base}/check-suites/{of.id + 10**9}",
        "pull_requests": _pull_requests(repository, of.sha),
        "updated_at": shapes.stamp(max([of.created, *(job.updated for job in jobs)])),
        **dict.fromkeys(["created_at", "run_started_at"], shapes.stamp(of.created)),
        **dict.fromkeys(["repository", "head_repository"], shapes.repository(repository)),
        **{f"{link}_url": f"{url}/{link}"
           for link in ("jobs", "logs", "cancel", "rerun", "artifacts")},
    }


def status(repository: Repository, of: Status) -> Json:
    return {**shapes.identity(of), "url": f"{shapes.api_url(repository)}/statuses/{of.sha}",
            "state": of.state, "context": of.context, "description": of.description,
            "target_url": of.target_url, "avatar_url": None,
            "creator": shapes.user(repository.hub, of.creator),
            "created_at": shapes.stamp(of.created), "updated_at": shapes.stamp(of.created)}
