"""A worker with three subagents, in one real sandbox."""

from kit.model import call, report, say, wait
from kit.processes import descendants
from kit.story import Story

PARTS = ("alpha", "beta", "gamma")


def worker(conversation):
    if not conversation.results("subagent"):
        first, *others = (call("subagent", task=part) for part in PARTS)
        return sum(others, first)
    if any("go ahead" in each["text"] for each in conversation.new_inputs("trigger")):
        return call("write_file", path="go", content="")
    answers = sorted(job["text"] for job in conversation.inputs("job"))
    return report("ready", " ".join(answers)) if len(answers) == len(PARTS) else wait()


def subagent(conversation):
    """Ends only once all three run and the worker has written the file `go`."""
    part = conversation.mandate["text"]
    if conversation.has_running_job:
        return wait()
    if conversation.jobs and conversation.jobs[-1]["exit_code"] == 0:
        return say(f"Did {conversation.jobs[-1]['text'].strip()}.")
    return call("start", command=f"touch {part}; until ls go {' '.join(PARTS)} &>/dev/null; "
                                 f"do sleep 0.1; done; echo {part}")


class Subagents(Story):
    def setUp(self):
        super().setUp()
        self.model.worker, self.model.other = worker, subagent
        self.rig.configure(workers={"inline_ms": 50})
        self.rig.start()
        self.issue = self.rig.mention().issue
        self.rig.wait("three jobs", lambda: all(map(self.daemon.files_named, PARTS)))

    def finish(self):
        self.maya.comment(self.issue, "go ahead")
        self.rig.wait_for_reply(self.issue, "Did alpha. Did beta. Did gamma.")

    def test_three_run_side_by_side_while_the_worker_is_steered(self):
        self.finish()
        self.assertNotIn("touch", "".join(each.text for each in self.model.conversations("router")))

    def test_a_restart_resumes_them(self):
        self.daemon.kill()
        self.rig.start()
        self.finish()
        self.assertEqual(len(self.results("subagent")), len(PARTS))

    def test_stopping_the_ticket_stops_them_all(self):
        shells = [each for each in descendants(self.daemon.process.pid) if each.name == "bash"]
        self.assertGreaterEqual(len(shells), len(PARTS))
        self.maya.comment(self.issue, "@agent stop")
        self.rig.wait_for_reply(self.issue, "Stopped tk1")
        self.rig.wait("the jobs to end", lambda: not any(each.is_alive for each in shells))
        requests = len(self.model.log)
        self.rig.settle()
        self.assertEqual((len(self.model.log), self.daemon.status()["jobs"]["running"]),
                         (requests, 0))
