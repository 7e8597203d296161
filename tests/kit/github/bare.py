"""The git repository behind a fake one."""

import itertools
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Mapping


class Gitlink(str):
    """A submodule's commit."""


# Contents by path; None deletes the file.
Files = Mapping[str, str | bytes | None]

ENVIRONMENT = {
    "PATH": os.environ.get("PATH", os.defpath),
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "GitHub",
    "GIT_AUTHOR_EMAIL": "noreply@github.invalid",
    "GIT_COMMITTER_NAME": "GitHub",
    "GIT_COMMITTER_EMAIL": "noreply@github.invalid",
}


@dataclass
class ChangedFile:
    path: str
    status: str
    blob: str
    patch: str  # From the first hunk header on; empty for a binary file.

    def count(self, sign: str) -> int:
        return sum(line.startswith(sign) for line in self.patch.split("\n"))


class BareRepository:
    def __init__(self, path: Path, default_branch: str) -> None:
        self.path = path
        self._changes: dict[tuple[str, str], list[ChangedFile]] = {}
        path.mkdir(parents=True)
        self.run("init", "--bare", "--template=", f"--initial-branch={default_branch}")
        with (path / "config").open("a") as config:
            config.write("[receive]\nhideRefs = refs/pull\nautogc = false\n"
                         "[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n"
                         "[maintenance]\nauto = false\n")

    def run(self, *arguments: str, stdin: bytes = b"") -> str:
        done = self._try(*arguments, stdin=stdin)
        if done.returncode != 0:
            raise RuntimeError(f"git {' '.join(arguments)}: {done.stderr.decode()}")
        return done.stdout.decode(errors="replace")

    def _try(self, *arguments: str, stdin: bytes = b"",
             **variables: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(["git", f"--git-dir={self.path}", *arguments], input=stdin,
                              env=ENVIRONMENT | variables, capture_output=True)

    def has(self, kind: str, sha: str) -> bool:
        return self._try("cat-file", "-t", sha).stdout.decode().strip() == kind

    def resolve(self, revision: str) -> str | None:
        done = self._try("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def branches(self) -> dict[str, str]:
        listing = self.run("for-each-ref", "--format=%(refname:strip=2) %(objectname)",
                           "refs/heads")
        return dict(line.split(" ") for line in listing.splitlines())

    def read(self, revision: str, path: str) -> str:
        return self.run("show", f"{revision}:{path}")

    def commits(self, base: str, head: str) -> list[str]:
        return self.run("rev-list", "--reverse", f"{base}..{head}").split()

    def diff(self, base: str, head: str) -> str:
        return self.run("diff", f"{base}...{head}")

    def commit(self, branch: str, parent: str | None, files: Files, message: str,
               author: str) -> str:
        def data(content: str | bytes) -> bytes:
            raw = content.encode() if isinstance(content, str) else content
            return b"data %d\n%s\n" % (len(raw), raw)

        script = bytearray(f"commit refs/heads/{branch}\nmark :1\n"
                           f"committer {author} <{author}@example.invalid> now\n", "utf-8")
        script += data(message)
        if parent:
            script += f"from {parent}\n".encode()
        for path, content in files.items():
            if content is None:
                script += f"D {path}\n".encode()
            elif isinstance(content, Gitlink):
                script += f"M 160000 {content} {path}\n".encode()
            else:
                mode = "100755" if content[:2] in ("#!", b"#!") else "100644"
                script += f"M {mode} inline {path}\n".encode() + data(content)
        return self.run("fast-import", "--quiet", "--force", "--date-format=now",
                        stdin=bytes(script) + b"\nget-mark :1\n").strip()

    def commit_tree(self, tree: str, parents: list[str], message: str, author: Mapping[str, str],
                    committer: Mapping[str, str] | None = None) -> str:
        """A person has a `name`, an `email` and maybe a `date`. By default GitHub commits."""
        variables = {f"GIT_{role}_{key.upper()}": value
                     for role, person in (("AUTHOR", author), ("COMMITTER", committer or {}))
                     for key, value in person.items()}
        done = self._try("commit-tree", tree, *(f"-p{each}" for each in parents),
                         stdin=message.encode(), **variables)
        done.check_returncode()
        return done.stdout.decode().strip()

    def fetch(self, other: "BareRepository", refspec: str) -> None:
        self.run("fetch", "--quiet", "--force", str(other.path), refspec)

    def merged_tree(self, base: str, head: str) -> str | None:
        """None if the two conflict."""
        done = self._try("merge-tree", "--write-tree", base, head)
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def changed_files(self, base: str, head: str) -> list[ChangedFile]:
        """`base` and `head` are hashes, so the answer never changes."""
        if (base, head) not in self._changes:
            self._changes[base, head] = list(self._read_changes(base, head))
        return self._changes[base, head]

    def _read_changes(self, base: str, head: str) -> Iterator[ChangedFile]:
        span = ("--no-renames", f"{base}...{head}")
        fields = self.run("diff", "--raw", "-z", "--no-abbrev", *span).split("\0")[:-1]
        sections = ("\n" + self.run("diff", *span).removesuffix("\n")).split("\ndiff --git ")[1:]
        # A file that changes its type has two sections with the same heading.
        by_file = itertools.groupby(sections, lambda section: section.partition("\n")[0])
        for summary, path, (_, parts) in zip(fields[::2], fields[1::2], by_file, strict=True):
            *_modes, blob, letter = summary.split()
            _, found, hunks = "\n".join(parts).partition("\n@@")
            yield ChangedFile(path, {"A": "added", "D": "removed"}.get(letter, "modified"), blob,
                              "@@" + hunks if found else "")
