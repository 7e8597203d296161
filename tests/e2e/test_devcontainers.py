"""A repository's devcontainer.json, with the real skopeo, umoci and buildah."""

import hashlib
import json
import subprocess

from e2e import test_images
from e2e.test_images import COMMIT, marked
from kit.images import Image, busybox, host_layer, layer, require
from kit.messages import Response
from kit.model import publish, report_pull, run, steps
from kit.server import Server

PATH = ".devcontainer/devcontainer.json"


def web_image(port=80):
    """Serves its volume, in which it first writes $PAGE."""
    start = '#!/bin/sh\nset -e\necho "$PAGE" > /srv/www/index.html\necho $$ > /var/pid\nexec "$@"'
    return Image(busybox(), layer({"start": start, "srv/www/own": "own\n", "var/": ""}),
                 Entrypoint=["/start"], Cmd=["httpd", "-f", "-p", str(port)], Env=["PAGE=image"],
                 WorkingDir="/srv/www", ExposedPorts={f"{port}/tcp": {}}, Volumes={"/srv/www": {}})


class DevcontainerStory(test_images.ImageStory):
    def setUp(self):
        super().setUp()
        self.base = self.registry.put("base", marked("base", Env=["PATH=/bin", "A=image"]))
        self.rig.set_recipe(devcontainer=PATH, network=[self.registry.address])

    def push(self, settings, **files):
        self.maya.push(self.repository, "main", {
            PATH: json.dumps(settings),
            **{f".devcontainer/{name}": text for name, text in files.items()}})


class Files(DevcontainerStory):
    def test_its_image_variables_and_commands_apply_and_the_rest_is_named(self):
        self.daemon.environment["HOST_SECRET"] = "the daemon's"
        self.push({"image": self.base, "features": {"example/node:1": {}},
                   "mounts": [f"source={self.daemon.home},target=/host,type=bind"],
                   "containerEnv": {"B": "${containerWorkspaceFolder}", "C": "file"},
                   "remoteEnv": {"D": "${containerEnv:A}${localEnv:HOST_SECRET}"},
                   "onCreateCommand": "echo create > ~/log",
                   "postCreateCommand": ["sh", "-c", "echo post >> ~/log"],
                   "postStartCommand": "echo start >> ~/log; echo late; false"})
        self.rig.set_recipe(prepare="echo prepare >> ~/log", env={"C": "operator"},
                            test="grep -q def pages.py")
        first, second = self.outputs("true", "echo $(cat /etc/mark ~/log) $B $C $D; ls /host")
        self.assertIn("left out: the feature example/node:1; `mounts`; "
                      "the host's variable HOST_SECRET.", first)
        self.assertIn("postStartCommand failed: exited with code 1. Its output ends:\nlate", first)
        self.assertEqual(second, "basecreate post prepare start /workspace operator image\n"
                                 "ls: /host: No such file or directory\n")
        self.assertRegex(self.daemon.cli("doctor", "acme/widgets").stdout,
                         r"ok +acme/widgets: .* passed on main.\s+These .* feature example/node:1")

    def test_without_the_key_the_file_has_no_effect(self):
        self.push({"image": self.base})
        self.rig.set_recipe(devcontainer=None)
        self.assertEqual(self.outputs("test -e /etc/mark || echo host"), ["host\n"])

    def test_a_workers_change_to_it_has_no_effect_on_its_tests(self):
        self.push({"image": self.base})
        self.rig.set_recipe(test="grep base /etc/mark")
        other = json.dumps({"image": self.registry.put("other", marked("other"))})
        self.model.worker = steps(run(f"echo '{other}' > {PATH}; {COMMIT}"),
                                  publish("More", "A line."), report_pull("See"))
        self.rig.start()
        self.rig.mention()
        self.assertIn("**Tests passed:**", self.rig.wait_for_pull().text)
        self.assertEqual(self.registry.requests("/other/"), [])

    def test_one_that_does_not_parse_is_named_with_its_line(self):
        self.maya.push(self.repository, "main", {PATH: '{\n"image": a}'})
        self.assertRegex(self.failure(), f"{PATH} does not parse: line 2: .*Correct it on the")

    def test_a_failed_command_names_what_was_left_out(self):
        self.push({"image": self.base, "features": {"node": {}}, "postCreateCommand": "npm ci"})
        self.assertRegex(self.failure(), "(?s)left out: the feature node.*npm: not found")

    def test_its_image_is_not_fetched_from_a_private_address_that_is_not_listed(self):
        self.push({"image": self.base})
        self.rig.set_recipe(network=[])
        self.assertIn(f"`network` does not list {self.registry.address}", self.failure())
        self.assertEqual(self.registry.log, [])

    def test_it_gets_no_login_nor_what_a_login_has_fetched(self):
        self.registry.require_login(self.daemon.home)
        self.push({"image": self.base})
        self.rig.set_recipe(image=self.base)
        self.assertEqual(self.outputs("cat /etc/mark"), ["base"])
        self.rig.set_recipe(image=None)
        self.assertEqual(self.daemon.cli("reload").returncode, 0)
        self.assertRegex(self.failure(), "unauthorized.*one that needs a login")


class Dockerfiles(DevcontainerStory):
    def setUp(self):
        require("buildah")
        super().setUp()

    def push_dockerfile(self, steps, **files):
        self.push({"build": {"dockerfile": "Dockerfile", "context": "..", "args": {"B": "given"}}},
                  Dockerfile=f"FROM {self.base}\n{steps}", **files)

    def test_it_is_built_again_only_when_what_it_copies_changes(self):
        self.push_dockerfile("ARG B\nCOPY .devcontainer/a* /opt/\nENV C=built\nUSER 1234\n"
                             "RUN chown 99:99 /opt/a && echo $B > /opt/b && "
                             "cat /proc/sys/kernel/random/uuid > /opt/id", a="one ")
        look = "cat /opt/a /opt/b; echo $C", "cat /opt/id"
        files, first = self.outputs(*look)
        self.assertEqual(files, "one given\nbuilt\n")
        self.maya.push(self.repository, "main", {"README.md": "Changed."})
        self.assertEqual(self.outputs(*look), [files, first])
        self.maya.push(self.repository, "main", {".devcontainer/a": "two "})
        self.assertEqual(self.outputs(*look)[0], "two given\nbuilt\n")

    def test_its_steps_reach_what_prepare_does_and_nothing_of_the_daemons(self):
        listed, unlisted = (self.enterContext(Server()) for _ in range(2))
        listed.serve = unlisted.serve = lambda _: Response(200, b"served\n")
        self.rig.set_recipe(network=[self.registry.address, listed.url.removeprefix("http://")])
        self.push_dockerfile(
            f"RUN for url in {listed.url} {unlisted.url}; do for proxy in on off; do "
            "wget -Y $proxy -qO- $url; done; done > /answers; env > /seen")
        self.assertEqual(self.outputs("cat /answers"), ["served\nserved\n"])
        self.assertEqual(unlisted.log, [])
        self.assertEqual(self.rig.places_holding(self.rig.token), [])

    def test_apt_installs_a_package_that_gives_its_files_to_another_user(self):
        require("apt-get", "dpkg-deb")
        source = self.rig.directory / "package"
        (source / "DEBIAN").mkdir(parents=True)
        control = "Package: a\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: a\n"
        (source / "DEBIAN/control").write_text(control)
        (source / "DEBIAN/postinst").write_text("#!/bin/sh\nchown 99:99 /installed\n")
        (source / "DEBIAN/postinst").chmod(0o755)
        (source / "installed").write_text("by apt")
        subprocess.run(["dpkg-deb", "--build", source], check=True, capture_output=True)
        package = source.with_suffix(".deb").read_bytes()
        index = (f"{control}Filename: a.deb\nSize: {len(package)}\n"
                 f"SHA256: {hashlib.sha256(package).hexdigest()}\n")
        served = {"Packages": Response(200, index.encode()), "a.deb": Response(200, package)}
        mirror = self.enterContext(Server())
        mirror.serve = lambda it: served.get(it.path.rpartition("/")[2], Response(404))
        self.rig.set_recipe(network=[self.registry.address, mirror.url.removeprefix("http://")])

        apt = host_layer(*(f"/usr/bin/{name}" for name in "apt-get dpkg dpkg-deb tar".split()),
                         "/usr/bin/dpkg-split", "/usr/lib/apt/methods/http",
                         "/usr/lib/apt/methods/store", folders=("/usr/share/dpkg",))
        self.base = self.registry.put("debian", Image(busybox(), apt, layer({
            "etc/passwd": "root:x:0:0::/:/bin/sh\n_apt:x:42:42::/:/bin/false\n",
            "etc/apt/sources.list": f"deb [trusted=yes] {mirror.url} ./", "bin/ldconfig": "",
            "var/lib/dpkg/status": "", "var/lib/dpkg/updates/": "", "var/cache/apt/": "",
            "var/lib/apt/": "", "var/log/apt/": "", "tmp/": ""})))
        self.push_dockerfile("RUN apt-get update && apt-get install -y a")
        self.assertEqual(self.outputs("cat /installed"), ["by apt"])

    def test_it_cannot_start_from_an_image_on_the_host(self):
        self.base = marked("local").save(self.rig.directory / "layout")
        self.push_dockerfile("")
        self.assertRegex(self.failure(), "(?s)Dockerfile cannot be built.*no such file")

    def test_a_step_that_fails_is_shown(self):
        self.push_dockerfile("RUN echo no such package; false")
        self.assertRegex(self.failure(), "(?s)Correct the Dockerfile.*\nno such package\n")


class Compose(DevcontainerStory):
    def push_services(self, services, app="", files={}, **settings):
        self.web = self.registry.put("web", web_image())
        compose = f"services:\n  app: {{image: '{self.base}', {app}}}\n{services}"
        self.push({"dockerComposeFile": "compose.yml", "service": "app", **settings},
                  **{"compose.yml": compose.replace("WEB", self.web)}, **files)

    def test_each_service_has_its_own_image_name_and_files(self):
        self.push_services("""
  one:
    image: WEB
    hostname: first
    environment: {PAGE: one}
    volumes: [./page:/srv/www/page, ./folder:/srv/www/folder]
    healthcheck: {test: test -s index.html}
  two:
    image: WEB
    command: sh -c "wget -qO copy http://three:8080 && exec httpd -f"
    depends_on: [three]
  three: {image: WEB, command: httpd -f -p 8080, expose: [8080], environment: [PAGE=three]}""",
                           app="network_mode: 'service:one'",
                           files={"page": "page\n", "folder/a": "a\n"},
                           postCreateCommand="wget -Y off -qO ~/early http://one")
        places = "one first localhost two two/own two/copy one/page one/folder/a"
        self.assertEqual(
            self.outputs(f"cat ~/early; for p in {places}; do wget -Y off -qO- http://$p; done",
                         "echo $no_proxy; ls /srv"),
            ["one\none\none\none\nimage\nown\nthree\npage\na\n",
             "localhost,127.0.0.1,::1,one,first,three,two\nls: /srv: No such file or directory\n"])
        self.rig.wait("the services to go",
                      lambda: len(list(self.daemon.state.glob("workspaces/*"))) == 1)

    def test_a_service_that_dies_is_started_again_with_its_files(self):
        # It answers the check that it is ready, and then one job.
        self.push_services("  db: {image: WEB, command: sh -c 'echo run >> runs; "
                           "nc -l -p 80 -e true; nc -l -p 80 -e cat runs; exit 1'}")
        self.assertEqual(self.outputs("until nc db 80 | wc -l | grep 2; do sleep 0.1; done"),
                         ["2\n"])

    def test_a_service_that_fails_is_named_with_its_output(self):
        self.push_services("  db: {image: WEB, command: sh -c 'echo no password; exit 3'}")
        self.assertRegex(self.failure(), '(?s)"db" failed: exited with code 3.*no password')

    def test_the_operators_service_takes_the_place_of_one_and_needs_no_devcontainer(self):
        self.push_services("  db: {image: 127.0.0.1:9/absent}")
        self.rig.set_recipe(services=[{"name": "db", "image": self.web, "env": {"PAGE": "mine"}}])
        self.assertEqual(self.outputs("wget -Y off -qO- http://db"), ["mine\n"])
        self.rig.set_recipe(devcontainer=None)
        self.assertEqual(self.daemon.cli("reload").returncode, 0)
        self.assertEqual(self.outputs("curl -s db localhost"), ["mine\nmine\n"])
