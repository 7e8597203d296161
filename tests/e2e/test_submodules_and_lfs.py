"""What a repository only points to, with the real git and git-lfs."""

import subprocess

from kit.github import FakeGitHub
from kit.github.bare import ENVIRONMENT, Gitlink
from kit.images import Image, busybox, require
from kit.model import call, publish, report, run, steps
from kit.rig import ROLES
from kit.sshd import HAND, Sshd
from kit.story import Story

ATTRIBUTES = {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"}
PUBLISH = publish("A change", "Its reason.")
END = report("blocked", "That is all.")
TOKEN = "ghp_" + "aB3dE5" * 6


def submodules(**modules):
    """The files of a commit with these, each an address and a commit."""
    text = "".join(f'[submodule "{path}"]\npath = {path}\nurl = {address}\n'
                   for path, (address, _) in modules.items())
    return {".gitmodules": text} | {path: Gitlink(commit) for path, (_, commit) in modules.items()}


def commit(change):
    return run(f"git reset -q --hard origin/main && {change} && git add -A && git commit -qm Edit")


class Linked(Story):
    def add(self, name, files, github=None, **options):
        repository = (github or self.github).add_repository(name, files, ROLES, **options)
        return repository, repository.git.resolve("main")

    def add_lfs_file(self, repository, path, content):
        pointer = self.github.lfs.add(repository, content)
        return self.maya.push(repository, "main", ATTRIBUTES | {path: pointer})

    def list_repositories(self, *others):
        self.rig.configure(github={"repositories": ["acme/widgets", *others]})

    def ask(self, *plan):
        self.model.worker = steps(*plan, END)
        self.rig.configure(policy={"mode": "off"})
        if not self.daemon.process:
            self.rig.start()
        issue = self.maya.open_issue(self.repository, "A request", "@agent do it")
        self.rig.wait_for_reply(issue, "That is all.")
        self.worker = self.model.conversations("worker")[-1]
        return [job["text"] for job in self.worker.jobs]

    def warnings(self):
        return "\n".join(self.worker.mandate["workspace"].get("warnings", []))

    def tokens_sent_to(self, name):
        return [each for each in self.github.requests(f" /{name}.git/")
                if "Authorization" in each.headers]

    def use_both(self):
        """A private submodule with an LFS file and a public one inside it; a new LFS file."""
        _, deep = self.add("other/deep", {"deep.txt": "deep\n"})
        lib, _ = self.add("acme/lib", submodules(deep=(f"{self.github.url}/other/deep", deep)),
                          private=True)
        pinned = self.add_lfs_file(lib, "lib.bin", b"in lib\n")
        self.repository.private = True
        self.list_repositories("acme/lib")
        self.maya.push(self.repository, "main",
                       submodules(lib=("../lib.git", pinned)) | {".gitignore": "made\n"})
        self.add_lfs_file(self.repository, "old.bin", b"old\n")
        self.rig.set_recipe(
            prepare="cat lib/lib.bin lib/deep/deep.txt old.bin >made",
            test="grep -x new new.bin && cat lib/lib.bin lib/deep/deep.txt old.bin | cmp - made")
        seen, _ = self.ask(
            run("git submodule update --init --recursive; git status --short; cat made old.bin"),
            commit("echo new >new.bin"), PUBLISH)

        self.assertEqual(seen, "in lib\ndeep\nold\nold\n")
        [pull] = self.repository.pulls
        self.assertIn("**Tests passed:**", pull.text)
        self.assertEqual(self.github.lfs.read(self.repository, pull.read("new.bin")), b"new\n")
        self.assertEqual(self.warnings(), "")
        self.assertEqual(self.tokens_sent_to("other/deep"), [])


class Submodules(Linked):
    def test_they_and_lfs_files_reach_prepare_the_worker_the_tests_and_doctor(self):
        self.use_both()
        self.assertEqual(self.rig.places_holding(self.rig.token), [])
        self.rig.set_recipe(test="cat lib/lib.bin && python3 pages.py")
        self.assertIn("passed on main", self.daemon.cli("doctor", "acme/widgets").stdout)

    def test_a_pool_machine_gets_them_too(self):
        sshd = self.enterContext(Sshd(self.rig.directory / "sshd"))
        sshd.force(HAND, "--workspaces", "~/pool")
        sshd.start()
        self.rig.configure(
            machines={"box": {"launch": sshd.launch(), "slots": 1, "labels": ["big"]}})
        self.rig.set_recipe(runs_on=["big"])
        self.use_both()
        self.assertEqual(self.daemon.files_named("made"), [])

    def test_an_image_without_git_gets_them_too(self):
        require("skopeo", "umoci")
        self.rig.set_recipe(image=Image(busybox()).save(self.rig.directory / "layout"))
        self.use_both()

    def test_the_token_goes_only_where_the_audience_may_read(self):
        _, listed = self.add("acme/listed", {"secret": "1"}, private=True)
        _, unlisted = self.add("acme/unlisted", {"secret": "2"}, private=True)
        _, public = self.add("acme/open", {"file": "open\n"})
        self.list_repositories("acme/listed")
        (self.daemon.home / ".netrc").write_text(
            f"machine 127.0.0.1 login agent password {self.rig.token}\n")
        self.maya.push(self.repository, "main", submodules(
            listed=("../listed.git", listed), unlisted=("../../acme/unlisted", unlisted),
            open=("git@127.0.0.1:acme/open.git", public), gone=("../open", "1" * 40)))
        [seen] = self.ask(run("cat open/file; find listed unlisted -type f"))

        self.assertRegex(seen, r"(?s)Submodule listed is missing.*\]\nopen\n$")
        self.assertRegex(self.warnings(), "Submodule listed .*No token was sent")
        self.assertRegex(self.warnings(), "Submodule unlisted .*No token was sent")
        self.assertIn(f"acme/open has no commit {'1' * 40}", self.warnings())
        self.assertRegex(self.daemon.cli("doctor", "acme/widgets").stderr,
                         "Submodule listed .*No token was sent")
        self.assertEqual(self.tokens_sent_to("acme/listed") + self.tokens_sent_to("acme/unlisted"),
                         [])

    def test_nor_to_another_audience_of_the_same_owner_and_a_worker_cannot_add_it(self):
        _, pinned = self.add("acme/payroll", {"secret": "1"}, private=True)
        self.repository.private = True
        self.rig.configure(github={"repositories": ["acme/*"]},
                           repositories={"acme/payroll": {"audience": "finance"}})
        self.maya.push(self.repository, "main", submodules(pay=("../payroll.git", pinned)))
        [seen, _] = self.ask(
            run("find pay -type f"),
            run("git config -f .gitmodules submodule.more.path more && "
                "git config -f .gitmodules submodule.more.url ../payroll && git add .gitmodules && "
                f"git update-index --add --cacheinfo 160000,{pinned},more && git commit -qm More"),
            PUBLISH)
        self.assertNotIn("pay/secret", seen)
        self.assertRegex(self.warnings(), "Submodule pay .*No token was sent")
        self.assertRegex(self.daemon.cli("doctor", "acme/widgets").stderr,
                         "Submodule pay .*No token was sent")
        self.assertEqual(self.tokens_sent_to("acme/payroll"), [])

    def test_a_gitmodules_that_does_not_parse_is_named(self):
        self.maya.push(self.repository, "main",
                       {".gitmodules": "<<<<<<< HEAD\n", "lib": Gitlink("1" * 40)})
        self.ask(run("true"))
        self.assertRegex(self.warnings(), r"\.gitmodules cannot be fetched: .*bad config line 1")

    def test_no_local_path_is_read_and_another_host_only_if_network_lists_it(self):
        elsewhere = self.enterContext(FakeGitHub(self.rig.directory / "elsewhere"))
        far, pinned = self.add("acme/far", {"file": "far\n"}, elsewhere)
        self.maya.push(self.repository, "main", submodules(
            far=(f"{elsewhere.url}/acme/far.git", pinned), path=(far.git.path, pinned),
            file=(f"file://{far.git.path}", pinned), up=(f"../../../..{far.git.path}", pinned)))
        [seen] = self.ask(run("cat */file"))
        self.assertIn("Submodule far is missing. unable to access", seen)
        self.assertEqual(self.warnings().count("names no repository on 127.0.0.1"), 3)
        self.assertEqual(elsewhere.log, [])

        self.daemon.stop()
        self.rig.set_recipe(network=[elsewhere.url.removeprefix("http://")])
        self.rig.start()
        [seen] = self.ask(run("grep -H . */file"))
        self.assertTrue(seen.endswith("]\nfar/file:far\n"), seen)

    def test_a_pointer_moves_only_to_a_pushed_commit_and_tests_see_it_moved_or_gone(self):
        lib, first = self.add("acme/lib", {"version": "1\n"})
        self.maya.push(self.repository, "main", submodules(lib=("../lib.git", first)))
        self.rig.set_recipe(prepare="cat lib/version >~/made || true",
                            test="grep -x 2 lib/version && grep -x 2 ~/made")

        def push_and_fetch(_):
            self.maya.push(lib, "main", {"version": "2\n"})
            return call("fetch")

        self.ask(commit("git -C lib commit -q --allow-empty -m Mine"), PUBLISH, push_and_fetch,
                 commit("git -C lib checkout -q origin/main"), PUBLISH,
                 run("git rm -q lib && git commit -qm Remove"), PUBLISH)
        mine, moved, removed = self.results("publish")
        self.assertRegex(mine, "^error: .*acme/lib has no commit")
        self.assertIn("**Tests passed:**", moved)
        self.assertIn("lib/version: No such file", removed)

    def test_a_snapshot_that_lacked_one_is_made_again_once_it_can_be_had(self):
        lib, pinned = self.add("acme/lib", {"file": "there\n"}, private=True)
        self.maya.push(self.repository, "main", submodules(lib=("../lib.git", pinned)))
        self.rig.set_recipe(prepare="cat lib/file >~/made || echo absent >~/made")
        self.assertRegex(self.ask(run("cat ~/made"))[0], "absent\n$")
        lib.private = False
        self.assertEqual(self.ask(run("cat ~/made")), ["there\n"])

    def test_work_inside_one_is_kept_and_comes_back(self):
        _, pinned = self.add("acme/lib", {"file": "theirs\n"})
        self.maya.push(self.repository, "main", submodules(lib=("../lib.git", pinned)))
        self.rig.set_recipe(prepare="true")
        self.model.worker = steps(
            run("cd lib && git commit -q --allow-empty -m Mine && echo mine >file"),
            report("failed", "I give up."),
            run("cd lib && git log -1 --format=%s && git status --short && cat file"), END)
        self.rig.start()
        issue = self.rig.mention().issue
        self.rig.wait("the kept work", lambda: self.daemon.tickets("failed")
                      and self.daemon.json("show", "tk1").get("kept_work"))
        self.daemon.cli("retry", "tk1")
        self.rig.wait_for_reply(issue, "That is all.")
        self.assertRegex(self.model.conversations("worker")[-1].jobs[-1]["text"],
                         "Mine\n M file\nmine\n$")

    def test_a_failed_prepare_names_the_missing_one(self):
        self.maya.push(self.repository, "main", submodules(lib=("../lib.git", "1" * 40)))
        self.rig.set_recipe(prepare="cat lib/file", test="true")
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Submodule lib is missing")
        self.assertIn("Cannot fetch acme/lib", self.daemon.log())
        self.assertIn("Cannot fetch acme/lib", self.daemon.cli("doctor", "acme/widgets").stderr)

    def test_a_local_repository_gives_its_own_clones_and_takes_lfs_files(self):
        def sh(script):
            return subprocess.run(["sh", "-ec", script], cwd=self.rig.directory, check=True,
                                  env=ENVIRONMENT | {"HOME": str(self.rig.directory)},
                                  capture_output=True, text=True).stdout

        sh("""git init -qb main lib; cd lib; echo lib >file; git add .; git commit -qm Lib; cd ..
              git init -qb main project; cd project; git lfs install; git lfs track '*.bin'
              git -c protocol.file.allow=always submodule add ../lib lib
              echo old >old.bin; git add .; git commit -qm Start""")
        project = str(self.rig.directory / "project")
        self.rig.configure(github=None, local={"repositories": [project]})
        self.model.worker = steps(commit("cat lib/file old.bin >new.bin"), PUBLISH, END)
        self.rig.start()
        asked = self.daemon.cli("ask", "--repository", project, "Join")
        self.assertIn("That is all.", asked.stdout)
        self.assertEqual(sh("""cd project; git checkout -q $(git branch --list 'agent/*')
                               cat new.bin; git lfs ls-files -n"""), "lib\nold\nnew.bin\nold.bin\n")


class Lfs(Linked):
    def test_what_may_not_be_uploaded_is_refused_and_nothing_is(self):
        self.add_lfs_file(self.repository, "old.bin", b"old\n")
        nothing = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 5\n"
        self.ask(commit(f"echo {TOKEN} >key.bin"), PUBLISH,
                 commit(f"printf '{nothing}' >void.bin"), PUBLISH,
                 commit("head -c 51M /dev/zero >large.bin"), PUBLISH,
                 run("git reset -q --hard origin/main && git update-index --add --cacheinfo "
                     "100644,$(git rev-parse HEAD:pages.py),plain.bin && git commit -qm Plain"),
                 PUBLISH)
        secret, void, large, plain = self.results("publish")
        self.assertRegex(secret, r"^error: .*a GitHub token in key\.bin")
        self.assertRegex(void, r"^error: void\.bin points to an LFS file that neither")
        self.assertRegex(large, "^error: .*50 MiB in all")
        self.assertRegex(plain, r"^error: .*plain\.bin to Git LFS")
        self.assertEqual(len(self.github.lfs.objects), 1)
        self.assertEqual(list(self.repository.git.branches()), ["main"])

    def test_a_failed_upload_pushes_nothing_and_an_older_file_may_come_back(self):
        self.add_lfs_file(self.repository, "a.bin", b"first\n")
        self.add_lfs_file(self.repository, "a.bin", b"second\n")
        self.rig.set_recipe(test="grep -x first a.bin && grep -x new b.bin")

        def publish_with(role):
            def step(_):
                self.assertEqual(list(self.repository.git.branches()), ["main"])
                self.repository.roles["agent"] = role
                return PUBLISH
            return step

        self.ask(commit("git checkout HEAD~ a.bin && echo new >b.bin"),
                 publish_with("read"), publish_with("write"))
        refused, published = self.results("publish")
        self.assertRegex(refused, "^error: .*cannot be uploaded.*Write access is needed")
        self.assertIn("**Tests passed:**", published)

    def test_the_operators_rules_for_addresses_do_not_apply(self):
        elsewhere = self.enterContext(FakeGitHub(self.rig.directory / "elsewhere"))
        with (self.daemon.home / ".gitconfig").open("a") as config:
            config.write(f'[url "{elsewhere.url}/"]\ninsteadOf = {self.github.url}/\n'
                         f"pushInsteadOf = {self.github.url}/\n")
        self.add_lfs_file(self.repository, "old.bin", b"old\n")
        self.ask(commit("cat old.bin old.bin >new.bin"), PUBLISH)
        self.assertEqual(elsewhere.log, [])
        [pull] = self.repository.pulls
        uploaded = self.github.lfs.read(self.repository, pull.read("new.bin"))
        self.assertEqual(uploaded, b"old\nold\n")

    def test_a_lost_file_is_named_and_lfsconfig_leads_the_daemon_nowhere(self):
        elsewhere = self.enterContext(FakeGitHub(self.rig.directory / "elsewhere"))
        self.add_lfs_file(self.repository, "lost.bin", b"lost\n")
        self.github.lfs.objects.clear()
        self.add_lfs_file(self.repository, "kept.bin", b"kept\n")
        self.maya.push(self.repository, "main",
                       {".lfsconfig": f"[lfs]\nurl = {elsewhere.url}/acme/widgets.git/info/lfs\n"})
        seen, _ = self.ask(run("cat kept.bin"), commit("echo new >new.bin"), PUBLISH)
        self.assertRegex(seen, r"lost\.bin is only a pointer.*\nkept\n$")
        self.assertIn("Object does not exist on the server", self.warnings())
        self.assertRegex(self.results("publish")[0], "^error: .lfsconfig names another")
        self.assertEqual(elsewhere.log, [])
        self.assertEqual(self.rig.places_holding(self.rig.token), [])
