"""A reply's calls with real commands, and work that is asked for in private."""

from kit.chat import FakeSlack
from kit.model import call, publish, report, run, steps
from kit.story import Story


def start(command):
    return call("start", command=command)


class OneReply(Story):
    def test_a_slow_commit_is_the_one_that_is_published(self):
        self.model.worker = steps(
            start("sleep 3; echo late > late.txt; git add late.txt; git commit -qm Late")
            + publish("Late", "It came late.") + report("ready", "Done."))
        self.rig.start()
        request = self.rig.mention()

        reply = self.rig.wait_for_reply(request.issue, "Done.")
        self.assertIn("/pull/", reply.text)
        self.assertEqual(len(self.model.conversations("worker")), 1)

    def test_nothing_goes_out_after_a_failed_command(self):
        self.model.worker = steps(
            start("echo x > x; git add x; git commit -qm X; exit 3")
            + publish("X", "X.") + report("ready", "Fixed and published."),
            report("failed", "It broke."))
        self.rig.start()
        request = self.rig.mention()

        reply = self.rig.wait_for_reply(request.issue, "It broke.")
        self.assertIn("1 unpublished commit", reply.text)
        self.assertEqual(self.repository.pulls, [])

    def test_a_cut_result_says_where_to_read_on(self):
        def read_on(conversation):
            [job] = conversation.jobs
            return call("read", id=job["id"], offset=int(job["more"].split()[-1]))

        self.model.worker = steps(run("seq 100000"), read_on, report("ready", "Read."))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Read.")
        last = self.model.conversations("worker")[-1]
        shown = last.jobs[0]["text"].partition("\n[…")[0]
        shown += last.results("read")[0].partition("\n")[2]
        self.assertEqual(shown.split()[:5000], [str(number) for number in range(1, 5001)])


class AskedInChat(Story):
    def test_the_requester_sees_the_commits_of_a_worker_that_read_the_conversation(self):
        slack = self.rig.join(FakeSlack())
        self.rig.configure(policy={"mode": "off"})
        self.model.worker = steps(
            lambda conversation: call("read", id=conversation.mandate["thread"]["id"]),
            start("printf '\\0Quince' > who; git add who; git commit -qm 'Name them'")
            + publish("For a customer", "As asked.") + report("ready", "Done."))
        self.rig.start()
        opening = slack.say(slack.maya, "Quince is furious.")
        request = slack.say(slack.maya, "@agent fix parse()", under=opening)

        self.rig.wait_for_answer(slack, request, "yes")
        self.assertNotIn("furious", self.model.conversations("worker")[0].text)
        shown = "".join(slack.answers(request))
        for words in ("For a customer", "Name them", "Quince"):
            self.assertIn(words, shown)
        self.assertEqual(self.repository.pulls, [])

        slack.say(slack.maya, "@agent yes", under=opening)
        self.rig.wait_for_pull()
