"""From `init` to a tested pull request in images, with a real registry, Node and Postgres."""

import json
import shutil
from pathlib import Path

from e2e import test_projects
from e2e.test_projects import BUG, FIX
from kit.images import Image, Link, busybox, host_layer, layer, real_registry, require
from kit.model import call, publish, report_pull, run, steps

# It does what the official image's does for a user other than root.
POSTGRES_ENTRYPOINT = """#!/bin/sh
set -e
if [ ! -s "$PGDATA/PG_VERSION" ]; then
  chmod 700 "$PGDATA" /var/run/postgresql
  echo "$POSTGRES_PASSWORD" > /tmp/password
  initdb --no-sync --username=postgres --pwfile=/tmp/password
  echo "host all all all scram-sha-256" >> "$PGDATA/pg_hba.conf"
  pg_ctl -o "-c listen_addresses=" -w start
  for file in /docker-entrypoint-initdb.d/*.sql; do psql -U postgres -f "$file"; done
  pg_ctl -m fast -w stop
fi
exec "$@"
"""

COMPOSE = """services:
  app:
    build: .
    command: sleep infinity
    volumes: [../..:/workspaces:cached]
    environment: {DATABASE_URL: "postgres://postgres:secret@db/postgres"}
    depends_on: [db]
  db:
    image: REGISTRY/postgres:1
    environment: {POSTGRES_PASSWORD: secret}
    volumes:
      - data:/var/lib/postgresql/data
      - ./parts.sql:/docker-entrypoint-initdb.d/parts.sql
    healthcheck: {test: [CMD-SHELL, pg_isready -U postgres]}
volumes: {data: {}}
"""


class RealRegistry(test_projects.ProjectStory):
    def serve(self, images):
        return self.enterContext(real_registry(self.rig.directory / "registry", images))

    def assert_mends(self, source, test):
        doctor = self.daemon.cli("doctor", self.repository.full_name)
        self.assertRegex(doctor.stdout, "`test` exited with [12]")
        self.model.worker = steps(
            run("cat /etc/mark"), run(test), call("edit_file", path=source, old=BUG, new=FIX),
            run(test), run("git commit -qam 'Add up'"), publish("Add up", "It is 42."),
            report_pull("Fixed:"))
        self.rig.start()
        self.assert_passes(self.rig.mention(), "Fixed:", test)
        mark, *jobs = self.model.conversations("worker")[-1].jobs
        self.assertEqual(mark["text"], "in the image")
        self.assertEqual([job["exit_code"] == 0 for job in jobs], [False, True, True], jobs)

    def test_a_version_that_the_host_lacks_comes_from_an_image(self):
        require("umoci", "node", "npm")
        node, npm = (Path(shutil.which(name)).resolve() for name in ("node", "npm"))
        # Debian keeps npm's modules, and some of Node's own, beside npm.
        modules = npm.parents[2] if npm.parents[2].name == "nodejs" else npm.parents[1]
        links = {"opt/bin/node": Link(node), "opt/bin/npm": Link(npm), "etc/mark": "in the image"}
        address = self.serve({"library/node:74": Image(
            busybox(), host_layer(node, folders=(modules,)), layer(links),
            Env=["PATH=/opt/bin:/bin"])})
        # With this, the registry is asked in Docker Hub's place.
        self.write_in_home(".config/containers/registries.conf", '[[registry]]\ninsecure = true\n'
                           f'prefix = "docker.io"\nlocation = "{address}"\n')
        self.write_in_home(".npmrc", f"registry={self.registry.npm_url}\n")
        manifest = {"name": "sum", "dependencies": {"pair": "^1.0.0"}}
        locked = self.registry.add_npm("pair", {"index.js": "module.exports = 2\n"})
        recipe = self.init({
            ".nvmrc": "74\n",
            "package.json": json.dumps({**manifest, "scripts": {"test": "node test.js"}}),
            "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": {
                "": manifest, "node_modules/pair": locked}}, indent=2),
            "sum.js": f"module.exports = {BUG} + require('pair')\n",
            "test.js": "require('assert').equal(require('./sum'), 42)\n"})
        self.assertEqual(recipe["image"], "node:74")
        self.assert_mends("sum.js", recipe["test"])

    def test_a_devcontainers_tests_use_postgres_from_compose(self):
        require("umoci", "buildah", "make")
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not found:
            self.skipTest("Postgres is absent.")
        programs, version = found[-1].parent, found[-1].parents[1]
        path = f"PATH={programs}:/usr/bin:/bin"
        server = host_layer(
            *(programs / name for name in ("initdb", "pg_ctl", "pg_isready", "postgres", "psql")),
            *(version / "lib" / name for name in ("dict_snowball.so", "plpgsql.so")),
            folders=(f"/usr/share/postgresql/{version.name}", "/usr/share/zoneinfo",
                     "/usr/lib/locale/C.utf8"))
        data = "/var/lib/postgresql/data"
        address = self.serve({
            "base:1": Image(busybox(), host_layer("/usr/bin/make", programs / "psql"), Env=[path]),
            "postgres:1": Image(
                busybox(), server,
                layer({"entrypoint": POSTGRES_ENTRYPOINT, f"{data[1:]}/": "",
                       "run/postgresql/": "", "var/run": Link("/run")}),
                Entrypoint=["/entrypoint"], Cmd=["postgres", "-c", "listen_addresses=*"],
                Env=[path, f"PGDATA={data}"], ExposedPorts={"5432/tcp": {}}, Volumes={data: {}})})
        recipe = self.init({
            ".devcontainer/devcontainer.json": json.dumps({
                "dockerComposeFile": "compose.yml", "service": "app"}),
            ".devcontainer/compose.yml": COMPOSE.replace("REGISTRY", address),
            ".devcontainer/Dockerfile":
                f"FROM {address}/base:1\nRUN mkdir -p /etc && printf 'in the image' > /etc/mark\n",
            ".devcontainer/parts.sql": "create table parts as values (2)\n",
            "total.sql": f"select {BUG} + sum(column1) from parts\n",
            "Makefile": 'test:\n\tpsql -At -f total.sql "$$DATABASE_URL" | grep -x 42\n'}, address)
        self.assertEqual(recipe["devcontainer"], ".devcontainer/devcontainer.json")
        self.assert_mends("total.sql", recipe["test"])
