"""Check runs, commit statuses and GitHub Actions."""

from functools import partial

from kit.github import ci, shapes
from kit.github.routing import Call, Refusal, found, route
from kit.github.state import Check, Run, Status
from kit.messages import Json, Response, json_response


def _commit(call: Call) -> str:
    sha = call.repository.git.resolve(call.names["ref"])
    if not sha:
        raise Refusal(422, f"No commit found for SHA: {call.names['ref']}")
    return sha


def _job(call: Call) -> Check:
    return call.pick(check for check in call.repository.checks if check.run)


def _need_checks_api(call: Call) -> None:
    if call.token and call.token.fine_grained and call.repository.private:
        raise Refusal(403, "Resource not accessible by personal access token",
                      {"X-Accepted-GitHub-Permissions": "checks=read"})


def _rerun(call: Call, run: Run, jobs: list[Check]) -> Response:
    call.need("write")
    if not all(job.conclusion for job in ci.jobs_of(call.repository, run)):
        raise Refusal(403, "This workflow is already running")
    if not jobs:
        raise Refusal(403, "This workflow run cannot be retried")
    run.attempt += 1
    for job in jobs:
        ci.set_check(call.repository, run.sha, job.name, None, "", None, run)
    return json_response({}, 201)


@route("GET", "~/commits/{ref}/check-runs")
def check_runs(call: Call) -> Response:
    _need_checks_api(call)
    sha = _commit(call)
    checks = ([check for check in call.repository.checks if check.sha == sha]
              if call.query.get("filter") == "all" else ci.latest_checks(call.repository, sha))
    return call.page(checks[::-1], partial(ci.check_run, call.repository), under="check_runs")


@route("GET", "~/check-runs/{id}")
def check_run(call: Call) -> Json:
    return ci.check_run(call.repository, call.pick(call.repository.checks))


@route("GET", "~/check-runs/{id}/annotations")
def annotations(call: Call) -> Response:
    _need_checks_api(call)
    check = call.pick(call.repository.checks)
    return call.page(check.annotations, lambda each: ci.annotation(call.repository, check, *each))


@route("POST", "~/check-runs/{id}/rerequest")
def rerequest(call: Call) -> Response:
    raise Refusal(403, "This check run is not rerequestable by this client")


@route("POST", "~/statuses/{ref}")
def add_status(call: Call) -> Response:
    call.need("write")
    status = Status(sha=_commit(call), context=call.body.get("context", "default"),
                    state=call.required("state"), description=call.body.get("description"),
                    target_url=call.body.get("target_url"), creator=call.user,
                    created=call.hub.now())
    call.repository.statuses.append(status)
    shape = ci.status(call.repository, status)
    call.hub.announce("status", call.repository, call.user, lambda: {
        **shape, "sha": status.sha, "name": call.repository.full_name, "branches": [],
        "commit": {"sha": status.sha}})
    return json_response(shape, 201)


@route("GET", "~/commits/{ref}/statuses")
def statuses(call: Call) -> Response:
    sha = _commit(call)
    return call.page([each for each in reversed(call.repository.statuses) if each.sha == sha],
                     partial(ci.status, call.repository))


@route("GET", "~/commits/{ref}/status")
def combined_status(call: Call) -> Json:
    repository, sha = call.repository, _commit(call)
    latest = {each.context: each for each in repository.statuses if each.sha == sha}.values()
    states = {each.state for each in latest}
    state = ("failure" if states & {"failure", "error"}
             else "success" if states == {"success"} else "pending")
    url = f"{shapes.api_url(repository)}/commits/{sha}"
    return {"state": state, "sha": sha, "total_count": len(latest), "url": f"{url}/status",
            "statuses": [ci.status(repository, each) for each in latest], "commit_url": url,
            "repository": shapes.repository(repository)}


@route("GET", "~/actions/runs")
def runs(call: Call) -> Response:
    chosen = [run for run in reversed(call.repository.runs)
              if call.query.get("head_sha", run.sha) == run.sha]
    return call.page(chosen, partial(ci.workflow_run, call.repository), under="workflow_runs")


@route("GET", "~/actions/runs/{id}")
def get_run(call: Call) -> Json:
    return ci.workflow_run(call.repository, call.pick(call.repository.runs))


@route("GET", "~/actions/runs/{id}/jobs")
def jobs(call: Call) -> Response:
    return call.page(ci.jobs_of(call.repository, call.pick(call.repository.runs)),
                     partial(ci.job, call.repository), under="jobs")


@route("GET", "~/actions/jobs/{id}")
def get_job(call: Call) -> Json:
    return ci.job(call.repository, _job(call))


@route("GET", "~/actions/jobs/{id}/logs")
def job_log(call: Call) -> Response:
    job = _job(call)
    prefix = (shapes.stamp(job.updated) or "").replace("Z", ".0000000Z ")
    text = "\ufeff" + "".join(f"{prefix}{line}\n" for line in found(job.log).splitlines())
    return Response(302, headers={"Location": call.hub.log_url(text)})


@route("POST", "~/actions/runs/{id}/rerun")
def rerun(call: Call) -> Response:
    run = call.pick(call.repository.runs)
    return _rerun(call, run, ci.jobs_of(call.repository, run))


@route("POST", "~/actions/runs/{id}/rerun-failed-jobs")
def rerun_failed_jobs(call: Call) -> Response:
    run = call.pick(call.repository.runs)
    return _rerun(call, run, [job for job in ci.jobs_of(call.repository, run)
                              if job.conclusion in ("failure", "timed_out", "cancelled")])


@route("POST", "~/actions/jobs/{id}/rerun")
def rerun_job(call: Call) -> Response:
    job = _job(call)
    return _rerun(call, found(job.run), [job])
