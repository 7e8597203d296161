"""Ordinary projects, from `init` to a tested pull request, with the machine's real toolchains."""

import json
import os
import shutil
import tomllib
import unittest
from pathlib import Path

from kit import sample
from kit.model import call, once_told, publish, report, report_pull, run, steps
from kit.registry import Registry
from kit.rig import MODEL_KEY_VARIABLE
from kit.story import Story

# Each project adds a library's 2 to this, and its test expects 42.
BUG, FIX = "39", "40"
PASSWORD = "open-sesame"

# It stands in for the driver of that name, and speaks Postgres's simple query protocol.
DRIVER = '''import os, socket, struct
from urllib.parse import urlsplit

def ask(sql):
    url = urlsplit(os.environ["DATABASE_URL"])
    with socket.create_connection((url.hostname, url.port)) as link, link.makefile("rb") as replies:
        def exchange(kind, body):
            link.sendall(kind + struct.pack("!i", len(body) + 4) + body)
            values = []
            while True:
                kind, size = struct.unpack("!ci", replies.read(5))
                body = replies.read(size - 4)
                assert kind != b"E", body
                if kind == b"D":
                    values.append(body[6:].decode())
                if kind == b"Z":
                    return values
        login = f"user\\0{url.username}\\0database\\0{url.path[1:]}\\0\\0"
        exchange(b"", struct.pack("!hh", 3, 0) + login.encode())
        return exchange(b"Q", sql.encode() + b"\\0")
'''


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"{program} is absent")


class ProjectStory(Story):
    def setUp(self):
        super().setUp()
        self.registry = self.enterContext(Registry())
        # Version managers keep their toolchains in the real home.
        self.daemon.environment |= {
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            "RUSTUP_AUTO_INSTALL": "0"}

    def write_in_home(self, name, text):
        (self.daemon.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.daemon.home / name).write_text(text)

    def init(self, files, host=None):
        """Gives the proposed recipe. Only the daemon's intervals are changed afterwards."""
        self.maya.push(self.repository, "main", dict.fromkeys(sample.FILES) | files)
        self.daemon.config_file.unlink()
        done = self.daemon.cli(
            "init", "--yes", "--repository", self.repository.full_name,
            "--github-api-url", self.github.api_url, "--state-dir", str(self.daemon.state),
            "--base-url", f"{self.model.url}/v1", "--model", "stand-in",
            "--api-key-env", MODEL_KEY_VARIABLE, "--listen", "127.0.0.1:0")
        self.assertEqual(done.returncode, 0, done)
        self.assertNotIn(PASSWORD, done.stdout)
        quick = {table: self.rig.config[table] for table in ("github", "timing")}
        self.rig.config = tomllib.loads(self.daemon.config_file.read_text())
        self.rig.configure(**quick)
        recipe = self.rig.config["repositories"][self.repository.full_name]
        self.assertEqual(recipe["network"], [host or self.registry.address])
        return recipe

    def assert_passes(self, request, said, test):
        self.rig.wait_for_reply(request.issue, said)
        pull = self.rig.wait_for_pull()
        self.assertIn(
            f"**Tests passed:** `` {test} `` ended with exit code 0 on {pull.head_sha}, "
            "run by superagent in a fresh sandbox.", pull.text)
        self.assertFalse(pull.draft)
        self.rig.wait("the ticket to wait", lambda: self.daemon.tickets("waiting"))
        return pull

    def carry(self, files, source):
        """Fixes the bug, then adds a file after a wait, and another after an eviction."""
        test = self.init(files)["test"]

        def follow_up(word):
            return [once_told(f"Add {word}", call("write_file", path=word, content="new\n")),
                    run(test), run(f"git add -A && git commit -qm {word}"),
                    publish("Add up", "It is 42."), report("ready", f"Added {word}.")]

        self.model.worker = steps(
            run(test), call("edit_file", path=source, old=BUG, new=FIX), run(test),
            run("touch /tmp/first-life && git add -A && git commit -qm 'Add up'"),
            publish("Add up", "It is 42."), report_pull("Fixed:"),
            *follow_up("woken"), *follow_up("rebuilt"))
        self.rig.start()
        request = self.rig.mention()
        self.assert_passes(request, "Fixed:", test)

        self.rig.configure(workers={"evict_after_hours": 0})
        self.assertEqual(self.daemon.cli("reload").returncode, 0)
        self.assertTrue(self.daemon.files_named("first-life"))
        self.maya.comment(request.issue, "Add woken")
        self.assert_passes(request, "Added woken.", test)

        self.rig.wait("the eviction", lambda: not self.daemon.files_named("first-life"))
        self.maya.comment(request.issue, "Add rebuilt")
        pull = self.assert_passes(request, "Added rebuilt.", test)

        jobs = self.model.conversations("worker")[-1].jobs
        self.assertEqual([job["exit_code"] == 0 for job in jobs], [False] + [True] * 6, jobs)
        changes = self.repository.git.changed_files(pull.base_sha, pull.head_sha)
        self.assertCountEqual([each.path for each in changes], [source, "woken", "rebuilt"])
        self.assertEqual(len(self.registry.downloads()), 1, "Later workspaces use the cache.")


class Projects(ProjectStory):
    @needs("npm")
    def test_npm(self):
        self.write_in_home(".npmrc", f"registry={self.registry.npm_url}\n"
                                     f"//{self.registry.address}/npm/:_authToken={PASSWORD}\n")
        manifest = {"name": "sum", "dependencies": {"pair": "^1.0.0"}}
        locked = self.registry.add_npm("pair", {"index.js": "module.exports = 2\n"})
        self.carry({
            "package.json": json.dumps({**manifest, "scripts": {"test": "node test.js"}}),
            "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": {
                "": manifest, "node_modules/pair": locked}}, indent=2),
            "sum.js": f"module.exports = {BUG} + require('pair')\n",
            "test.js": "require('assert').equal(require('./sum'), 42)\n"}, "sum.js")

    @unittest.skipUnless(any(Path("/usr/lib/postgresql").glob("*/bin/initdb")),
                         "Postgres is absent")
    def test_python_with_postgres(self):
        # The empty settings overrule any that the machine has.
        self.write_in_home(".config/pip/pip.conf", f"[global]\nindex-url = {self.registry.pip_url}"
                                                   "\nextra-index-url =\nfind-links =\n")
        self.carry({
            "requirements.txt": self.registry.add_wheel("pg8000", {"pg8000.py": DRIVER}) + "\n",
            "total.sql": f"create temp table parts as values ({BUG}), (2);\n"
                         "select sum(column1) from parts\n",
            "tests/test_total.py": '''import pathlib, unittest, pg8000

class Total(unittest.TestCase):
    def test_total(self):
        self.assertEqual(pg8000.ask(pathlib.Path("total.sql").read_text()), ["42"])
'''}, "total.sql")

    @needs("cargo")
    def test_cargo(self):
        self.write_in_home(".cargo/config.toml", '[source.crates-io]\nreplace-with = "ours"\n'
                           f'[source.ours]\nregistry = "{self.registry.cargo_url}"\n')
        self.write_in_home(".cargo/credentials.toml", f'[registry]\ntoken = "{PASSWORD}"\n')
        self.registry.add_crate("pair", {"src/lib.rs": "pub const TWO: i32 = 2;\n"})
        self.carry({
            "Cargo.toml": '[package]\nname = "sum"\nversion = "1.0.0"\nedition = "2021"\n'
                          '[lib]\ndoctest = false\n[dependencies]\npair = "1"\n',
            "src/lib.rs": f"#[test]\nfn sum() {{ assert_eq!({BUG} + pair::TWO, 42); }}\n"},
            "src/lib.rs")

    def test_cmake(self):
        archive = self.registry.add_archive("pair", {"pair.hpp": "constexpr int two = 2;\n"})
        self.carry({
            "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.24)
project(sum CXX)
include(FetchContent)
FetchContent_Declare(pair {archive})
FetchContent_MakeAvailable(pair)
add_executable(sum sum.cpp)
target_include_directories(sum PRIVATE ${{pair_SOURCE_DIR}})
enable_testing()
add_test(NAME sum COMMAND sum)
""",
            "sum.cpp": f'#include "pair.hpp"\nint main() {{ return {BUG} + two != 42; }}\n'},
            "sum.cpp")
