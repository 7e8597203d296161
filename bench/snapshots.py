"""What a ticket and a publish wait for, on a repository whose `prepare` installs many files.

`prepare` is the real `npm ci`, of packages that lie in the repository, so no network slows the
fresh install. Someone pushes a change to the sources before each request.

Usage: bench/run snapshots [FILES]
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import median

from figures import judge, show, timed
from goals import Goal
from kit.messages import Json
from kit.model import ScriptedModel, accept, publish, report, router, run, steps
from kit.rig import Rig

ROUNDS = 3
FILES_IN_A_PACKAGE = 100
NPM = "npm --offline --no-audit --no-fund --no-update-notifier --loglevel=error"
LOOK = "test -s node_modules/package0/lib0/file0.js"


def write_package(folder: Path, name: str) -> None:
    files = {f"lib{n // 10}/file{n}.js": f"exports.value{n} = '{name}';\n" * 40
             for n in range(FILES_IN_A_PACKAGE - 1)}
    files["package.json"] = json.dumps({"name": name, "version": "1.0.0"})
    with tarfile.open(folder / f"{name}.tgz", "w:gz") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))


def npm(project: Path, command: str) -> None:
    """With an empty cache, as in a new workspace."""
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(f"{NPM} {command}", shell=True, check=True, cwd=project,
                       env={"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": home},
                       stdout=subprocess.DEVNULL)


def write_project(project: Path, files: int) -> dict[str, bytes]:
    names = [f"package{n}" for n in range(files // FILES_IN_A_PACKAGE)]
    (project / "vendor").mkdir()
    for name in names:
        write_package(project / "vendor", name)
    (project / ".gitignore").write_text("node_modules\n")
    (project / "package.json").write_text(json.dumps(
        {"name": "app", "dependencies": {name: f"file:vendor/{name}.tgz" for name in names}}))
    npm(project, "install --package-lock-only")
    return {str(path.relative_to(project)): path.read_bytes()
            for path in project.rglob("*") if path.is_file()}


def measure(sources: dict[str, bytes]) -> list[list[float]]:
    """For each request, the seconds to the first command's result and those of the publish."""
    with ScriptedModel() as model, Rig(model, sources | {"src/index.js": b""}) as rig:
        accepted_at = []
        preparations = set()

        def accept_now(trigger: Json) -> Json:
            accepted_at.append(time.monotonic())
            return accept(trigger)

        def ask(number: int) -> list[float]:
            rig.maya.push(rig.repository, "main", {"src/index.js": f"// {number}\n"})
            model.log.clear()
            os.sync()
            issue = rig.mention("@agent add a file").issue
            rig.wait("the report", lambda: len(rig.replies(issue)) > 1, seconds=900)
            assert "**Tests passed:**" in rig.repository.pulls[number].text
            _, looked, committed, published = model.conversations("worker")
            assert looked.jobs[0]["exit_code"] == 0, looked.jobs
            preparations.add(looked.jobs[0]["text"])
            assert len(preparations) == 1, "`prepare` ran again for a change to the sources."
            return [looked.request.arrived - accepted_at[-1],
                    published.request.arrived - committed.request.arrived]

        model.router = router(accept_now)
        model.worker = steps(run(f"{LOOK} && cat ~/run"),
                             run("echo 1 >src/new.js && git add src && git commit -qm 'Add one'"),
                             publish("Add one", "It was missing."), report("ready", "Added."))
        rig.set_recipe(prepare=f"{NPM} ci && date +%s%N >~/run", test=LOOK)
        rig.start()
        return [ask(number) for number in range(1 + ROUNDS)]


def main(files: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sources = write_project(Path(folder), files)
        [fresh] = timed(lambda: npm(Path(folder), "ci"))
        cold, *warm = measure(sources)

    command, publishing = (median(each) for each in zip(*warm))
    show(f"A fresh `npm ci` of {files:,} files, outside the sandbox", f"{fresh:.2f} s")
    show("Accept to the first command's result, with no snapshot yet", f"{cold[0]:.2f} s")
    judge(Goal.WARM_START, f"Accept to the first command's result, with {files:,} installed",
          f"{command:.2f} s, 1/{fresh / command:.0f} of an install", "1 s, and 1/10",
          command < min(1, fresh / 10))
    judge(Goal.PUBLISH, "A whole publish, with a test that takes no time", f"{publishing:.2f} s",
          "1 s", publishing < 1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
