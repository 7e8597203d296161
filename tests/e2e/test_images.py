"""Images as the sandbox's root, with the real skopeo and umoci. The registry is a fake."""

import os
import sysconfig
import time

from e2e import test_sandbox
from kit.images import FakeImageRegistry, Image, Link, busybox, host_layer, layer, require
from kit.model import by_request, call, once_told, publish, report, report_pull, run, steps
from kit.rig import ROLES
from kit.story import Story

COMMIT = "echo more >> README.md && git commit -qam More"
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def marked(mark, **config):
    return Image(busybox(), layer({"etc/mark": mark}), **config)


class ImageStory(Story):
    def setUp(self):
        require("skopeo", "umoci")
        super().setUp()
        self.registry = self.enterContext(FakeImageRegistry())

    def outputs(self, *commands):
        """Of a new ticket, which is left waiting."""
        if not self.daemon.process:
            self.rig.start()
        self.model.worker = steps(*map(run, commands), report("blocked", "What next?"))
        issue = self.rig.mention("@agent try it").issue
        self.rig.wait("the end", lambda: len(self.rig.replies(issue)) > 1)
        self.assertIn("What next?", self.rig.replies(issue)[1].text)
        return [job["text"] for job in self.model.conversations("worker")[-1].jobs]

    def failure(self):
        """What the requester of a new ticket is told."""
        if not self.daemon.process:
            self.rig.start()
        return self.rig.wait_for_reply(self.rig.mention().issue, "could not be set up").text

    def stored(self):
        return sorted(each.name for each in self.daemon.state.glob("images/*"))


class Roots(ImageStory):
    def test_an_image_with_nothing_in_it_carries_a_change_to_a_passing_pull_request(self):
        image = Image(layer({"etc/mark": "empty"})).save(self.rig.directory / "layout")
        self.rig.set_recipe(image=image.replace(f"{self.rig.directory}/", ""),
                            prepare="cp /etc/mark ~/made", test="grep empty ~/made")
        self.model.worker = steps(run(COMMIT), publish("More", "A line."), report_pull("See"))
        self.rig.start()
        self.rig.mention()
        self.assertIn("**Tests passed:**", self.rig.wait_for_pull().text)

    def test_the_root_is_the_images_and_read_only_and_its_variables_apply(self):
        (self.rig.directory / "tools").mkdir(mode=0o755)
        image = Image(
            busybox(), layer({"opt/bin/hello": "#!/usr/bin/env bash\necho hello $A $B",
                              "opt/gone": "", "etc/hosts": Link("/opt/hosts"),
                              "home": Link("/opt"), "var/tmp/": ""}),
            layer({"opt/.wh.gone": ""}),
            Env=["PATH=/opt/bin:/bin", "A=image", "B=image", "HOME=/root", "GOPATH=/go",
                 "https_proxy=http://127.0.0.1:9"])
        self.rig.set_recipe(image=self.registry.put("base", image), env={"B": "$A-operator"},
                            mounts=[str(self.rig.directory / "tools")])
        self.assertEqual(self.outputs(
            "hello; echo $HOME $GOPATH $https_proxy $(whoami); ls /opt /usr/bin",
            "for f in / /etc /opt /bin /home /var /var/tmp ~ .; do "
            "touch $f/x 2>/dev/null && echo $f; done",
            f"head -n 1 /etc/hosts; ls -d {self.rig.directory}/*",
            "unshare -U true 2>/dev/null || grep CapEff /proc/self/status"), [
            "hello image image-operator\n/home/sandbox /home/sandbox/go sandbox\n"
            "/opt:\nbin\n\n/usr/bin:\nenv\n",
            "/var/tmp\n/home/sandbox\n.\n",
            f"127.0.0.1 localhost sandbox\n{self.rig.directory}/tools\n",
            f"CapEff:\t{'0' * 16}\n"])

    def test_the_hosts_git_works_in_full_and_kept_work_comes_back(self):
        self.rig.configure(workers={"evict_after_hours": 0})
        self.rig.set_recipe(image=self.registry.put("base", marked("a")),
                            network=[self.github.url.removeprefix("http://")])
        self.model.worker = steps(
            run(f"{COMMIT} && echo draft > new"), report("blocked", "What next?"),
            once_told("Go on", call("start", command=(
                "cat /etc/mark new; git log -1 --format=%s; git submodule status; "
                f"git clone -q {self.github.url}/acme/widgets.git /tmp/copy && echo cloned"))),
            report("blocked", "And now?"))
        self.rig.start()
        issue = self.rig.mention().issue
        self.rig.wait_for_reply(issue, "What next?")
        self.rig.wait("the eviction", lambda: not list(self.daemon.state.glob("workspaces/*")))
        self.maya.comment(issue, "Go on")
        self.rig.wait_for_reply(issue, "And now?")
        self.assertEqual(self.model.conversations("worker")[-1].jobs[-1]["text"],
                         "adraft\nMore\ncloned\n")

    def test_of_several_platforms_ours_is_taken(self):
        image = marked("ours").beside(marked("other", architecture="s390x"))
        self.rig.set_recipe(image=self.registry.put("base", image))
        self.assertEqual(self.outputs("cat /etc/mark"), ["ours"])

    def test_a_login_is_used_and_stays_with_the_daemon(self):
        login = self.registry.require_login(self.daemon.home)
        self.rig.set_recipe(image=self.registry.put("base", marked("private")))
        self.assertEqual(self.outputs("cat /etc/mark; env > seen"), ["private"])
        self.daemon.stop()
        self.assertEqual(self.rig.places_holding(login), [])


class Sandbox(ImageStory, test_sandbox.Sandbox):
    """What a job cannot do, it cannot do in an image."""

    def setUp(self):
        super().setUp()
        # The sample's tests need Python, and the search for secrets GNU's grep.
        tools = host_layer("/usr/bin/grep", "/usr/bin/python3", folders=(STANDARD_LIBRARY,))
        self.rig.set_recipe(image=self.registry.put("tools", Image(tools)))


class Versions(ImageStory):
    def test_a_ticket_keeps_its_digest_and_an_image_goes_with_its_last_user(self):
        old, new = marked("old"), marked("new")
        self.rig.set_recipe(image=self.registry.put("base", old))
        self.assertEqual(self.outputs("cat /etc/mark"), ["old"])
        downloads = len(self.registry.requests("/blobs/"))
        self.assertEqual(self.outputs("cat /etc/mark"), ["old"])
        self.assertEqual(len(self.registry.requests("/blobs/")), downloads)

        self.registry.put("base", new)
        self.assertEqual(self.outputs("cat /etc/mark"), ["new"])
        self.daemon.stop()
        self.rig.start()
        self.model.worker = steps(run("true"), report("blocked", "What next?"),
                                  once_told("Again", call("start", command="cat /etc/mark")),
                                  report("blocked", "And now?"))
        first = self.repository.issues[1]
        self.maya.comment(first, "Again")
        self.rig.wait_for_reply(first, "And now?")
        self.assertEqual(self.model.conversations("worker")[-1].jobs[-1]["text"], "old")

        self.assertEqual(len(self.stored()), 2)
        for ticket in ("tk1", "tk2"):
            self.daemon.cli("stop", ticket)
        self.rig.wait("the old image to go",
                      lambda: self.stored() == [new.descriptor["digest"].removeprefix("sha256:")])

    def test_an_image_that_nothing_has_used_for_a_week_is_deleted(self):
        self.rig.set_recipe(image=self.registry.put("base", marked("a")))
        self.outputs("true")
        self.daemon.cli("stop", "tk1")
        self.rig.wait("the workspace to go",
                      lambda: len(list(self.daemon.state.glob("image-uses/*"))) == 1)
        for days, left in ((6, 1), (8, 0)):
            self.daemon.stop()
            for use in self.daemon.state.glob("image-uses/*"):
                os.utime(use, (time.time() - days * 86400,) * 2)
            self.rig.start()
            self.assertEqual(len(self.stored()), left)

    def test_the_last_version_serves_while_the_registry_is_down(self):
        self.rig.set_recipe(image=self.registry.put("base", marked("a")))
        self.outputs("true")
        with self.registry.faults.outage(503):
            self.assertEqual(self.outputs("cat /etc/mark"), ["a"])


class BadInput(ImageStory):
    def refusal_of(self, image):
        self.rig.set_recipe(image=self.registry.put("base", image))
        said = self.failure()
        self.assertEqual(self.stored(), [])
        return said

    def test_another_architecture_is_refused_before_any_layer_is_downloaded(self):
        said = self.refusal_of(marked("a", architecture="s390x"))
        self.assertRegex(said, "base:1 is for linux/s390x, and this machine is linux/.*Name an")
        self.assertEqual(len(self.registry.requests("/blobs/")), 1)

    def test_an_index_without_ours_names_what_it_has(self):
        image = marked("a", architecture="s390x").beside(marked("b", architecture="riscv64"))
        self.assertIn("is for linux/riscv64, linux/s390x", self.refusal_of(image))

    def test_one_past_the_size_is_not_downloaded(self):
        self.rig.configure(workers={"image_mb": 1})
        said = self.refusal_of(Image(layer({"noise": os.urandom(2 << 20)})))
        self.assertRegex(said, "is larger than 1 MB.*raise `workers.image_mb`")
        self.assertEqual(self.registry.requests("/blobs/"), [])

    def test_one_that_is_past_it_only_when_unpacked(self):
        self.rig.configure(workers={"image_mb": 1})
        self.assertIn("larger than 1 MB", self.refusal_of(Image(layer({"zeros": bytes(2 << 20)}))))

    def test_a_path_that_leads_outside(self):
        said = self.refusal_of(Image(layer({"opt/../../escaped": "x"})))
        self.assertRegex(said, r"path that leads outside: opt/\.\./\.\./escaped.*another image")
        self.assertEqual(self.daemon.files_named("escaped"), [])

    def test_a_file_behind_a_link_stays_in_the_image(self):
        outside = self.rig.directory / "outside"
        outside.mkdir(mode=0o777)
        image = Image(busybox(), layer({"etc": Link(str(outside)), "var": Link(str(outside)),
                                        "opt": Link(str(outside)), "opt/file": "x"}))
        self.rig.set_recipe(image=self.registry.put("base", image))
        self.assertEqual(self.outputs("whoami"), ["sandbox\n"])
        self.assertEqual(list(outside.iterdir()), [])

    def test_a_registry_that_is_down_fails_the_ticket_until_it_is_tried_again(self):
        self.rig.set_recipe(image=self.registry.put("base", marked("a")))
        with self.registry.faults.outage(503):
            self.assertRegex(self.failure(), "base:1 cannot be fetched: .*503.*its registry is up")
        self.model.worker = steps(report("blocked", "What next?"))
        self.assertEqual(self.daemon.cli("retry", "tk1").returncode, 0)
        self.rig.wait("the ticket to wait", lambda: self.daemon.tickets("waiting"))

    def test_a_slow_pull_shows_in_status_and_holds_up_no_other_repository(self):
        other = self.github.add_repository("acme/gears", {"a": "a"},
                                           {"agent": "write", "maya": "admin"})
        self.rig.configure(github={"repositories": ["acme/widgets", "acme/gears"]}, repositories={
            "acme/widgets": {"image": self.registry.put("slow", marked("slow"))},
            "acme/gears": {"image": self.registry.put("quick", marked("quick"))}})
        hold = self.registry.faults.hold("/slow/blobs/")
        self.model.worker = by_request({"": steps(run("cat /etc/mark"), report("ready", "Ran."))})
        self.rig.start()
        slow = self.rig.mention().issue
        self.rig.wait("the pull", lambda: hold.reached)
        self.rig.wait_for_reply(self.maya.open_issue(other, "Go", "@agent go"), "Ran.")
        self.rig.wait("the progress", lambda: f"Getting the image {self.registry.address}/slow:1"
                      in self.daemon.cli("status").stdout)
        hold.release()
        self.rig.wait_for_reply(slow, "Ran.")

    def test_each_is_told_its_cause_and_remedy_and_another_repository_goes_on(self):
        down = self.enterContext(FakeImageRegistry())
        self.enterContext(down.faults.outage())
        put, path = self.registry.put, ".devcontainer.json"
        cases = {
            "acme/foreign": ({"image": put("foreign", marked("a", architecture="s390x"))},
                             "is for linux/s390x.*Name an image that is built for"),
            "acme/large": ({"image": put("large", Image(layer({"zeros": bytes(9 << 20)})))},
                           "larger than 8 MB.*raise `workers.image_mb`"),
            "acme/outside": ({"image": put("outside", Image(layer({"../escaped": "x"})))},
                             "leads outside.*name another image"),
            "acme/down": ({"image": down.put("base", marked("a"))},
                          "cannot be fetched.*that its registry is up"),
            "acme/garbled": ({"devcontainer": path}, "does not parse: line 1.*Correct it")}
        repositories = [self.github.add_repository(name, {path: "{"}, ROLES) for name in cases]
        # With one place, a ticket that kept it would hold up all others.
        self.rig.configure(workers={"image_mb": 8, "max": 1},
                           github={"repositories": [*cases, "acme/widgets"]},
                           repositories={name: recipe for name, (recipe, _) in cases.items()})
        self.rig.set_recipe(image=put("good", marked("good")))
        self.rig.start()
        issues = [self.maya.open_issue(each, "Go", "@agent go") for each in repositories]
        self.rig.wait("their tickets", lambda: len(self.daemon.tickets()) == len(cases))
        self.assertEqual(self.outputs("cat /etc/mark"), ["good"])
        for issue, (_, said) in zip(issues, cases.values()):
            self.assertRegex(self.rig.wait_for_reply(issue, "could not be set up").text, said)
        self.assertEqual(len(self.stored()), 1)

    def test_the_config_refuses_what_cannot_work(self):
        self.rig.configure(machines={"big": {"launch": ["true"], "slots": 1}})
        for keys, cause in (({"image": "a b"}, "not the name of an image"),
                            ({"image": "a", "runs_on": ["big"]}, "Pool machines run no images"),
                            ({"services": [{"name": "db"}]}, "needs a `command` or an `image`")):
            self.rig.configure(repositories=None)
            self.rig.set_recipe(**keys)
            self.assertIn(cause, self.daemon.cli("doctor").stderr)
