"""OCI images made of the host's own files, and a fake and a real registry for them."""

import base64
import gzip
import hashlib
import io
import json
import os
import platform
import re
import shutil
import socket
import subprocess
import tarfile
import unittest
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Iterator, Mapping

from kit.messages import Json, Request, Response, json_response
from kit.processes import serving
from kit.server import Server, unused_address

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
MEDIA_TYPE = "application/vnd.oci.image."


def require(*programs: str) -> None:
    if missing := [name for name in programs if not shutil.which(name)]:
        raise unittest.SkipTest(f"This needs {', '.join(missing)}.")


class Link(str):
    """The target of a symbolic link."""


def layer(files: Mapping[str, str | bytes]) -> bytes:
    """Each file is executable and root's. A name that ends in a slash is a folder."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry, data = tarfile.TarInfo(name), b""
            entry.mode = 0o755
            if isinstance(content, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
            elif name.endswith("/"):
                entry.type = tarfile.DIRTYPE
            else:
                data = content.encode() if isinstance(content, str) else content
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return gzip.compress(packed.getvalue(), compresslevel=1, mtime=0)


@cache
def busybox() -> bytes:
    """A layer with no C library, bash or git."""
    require("busybox")
    names = subprocess.check_output(["busybox", "--list"], text=True).split()
    program = Path(str(shutil.which("busybox"))).read_bytes()
    return layer({f"bin/{name}": Link("busybox") for name in names} | {"bin/busybox": program})


def host_layer(*programs: str | Path, folders: tuple[str | Path, ...] = ()) -> bytes:
    """The host's programs with their libraries, and its folders, each at its own path."""
    listed = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    libraries = re.findall(r"(/\S+) \(0x", listed)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", dereference=True) as archive:
        for path in sorted({*map(str, programs), *libraries}):
            archive.add(path)
        archive.dereference = False
        for folder in folders:
            archive.add(folder)
    return gzip.compress(packed.getvalue(), compresslevel=1, mtime=0)


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


class Image:
    """`config` has the keys of an image's own, such as Env and Cmd."""

    def __init__(self, *layers: bytes, architecture: str = ARCHITECTURE, **config: object) -> None:
        self.blobs: dict[str, bytes] = {}
        self.platform = {"os": "linux", "architecture": architecture}
        contents = [digest_of(gzip.decompress(each)) for each in layers]
        self.descriptor = self._add("manifest.v1+json", {
            "schemaVersion": 2, "mediaType": MEDIA_TYPE + "manifest.v1+json",
            "config": self._add("config.v1+json", {
                **self.platform, "config": config, "history": [{} for _ in layers],
                "rootfs": {"type": "layers", "diff_ids": contents}}),
            "layers": [self._add("layer.v1.tar+gzip", each) for each in layers]})

    def _add(self, kind: str, content: bytes | Json) -> Json:
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.blobs[digest_of(data)] = data
        return {"mediaType": MEDIA_TYPE + kind, "digest": digest_of(data), "size": len(data)}

    def beside(self, *others: "Image") -> "Image":
        """Turns it into an index of itself and its builds for other platforms."""
        for other in others:
            self.blobs |= other.blobs
        self.descriptor = self._add("index.v1+json", {
            "schemaVersion": 2, "mediaType": MEDIA_TYPE + "index.v1+json",
            "manifests": [each.descriptor | {"platform": each.platform}
                          for each in (*others, self)]})
        return self

    def save(self, folder: Path) -> str:
        """Writes an OCI layout, and gives the image's name."""
        (folder / "blobs/sha256").mkdir(parents=True, exist_ok=True)
        for digest, data in self.blobs.items():
            (folder / "blobs" / digest.replace(":", "/")).write_bytes(data)
        (folder / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')
        tag = {"annotations": {"org.opencontainers.image.ref.name": "test"}}
        (folder / "index.json").write_text(
            json.dumps({"schemaVersion": 2, "manifests": [self.descriptor | tag]}))
        return f"oci:{folder}:test"


class FakeImageRegistry(Server):
    """The pulling half of the OCI distribution API. With a `login`, it asks for that."""

    def __init__(self) -> None:
        super().__init__()
        self.address = self.url.removeprefix("http://")
        self.login = ""
        self._blobs: dict[str, bytes] = {}
        self._tags: dict[tuple[str, str], str] = {}

    def put(self, name: str, image: Image) -> str:
        """Gives the image's full name."""
        self._blobs |= image.blobs
        self._tags[name, "1"] = image.descriptor["digest"]
        return f"{self.address}/{name}:1"

    def require_login(self, home: Path) -> str:
        """Stores it as `docker login` does, and gives what is stored."""
        self.login = base64.b64encode(b"operator:a registry's password").decode()
        (home / ".docker").mkdir()
        (home / ".docker/config.json").write_text(
            json.dumps({"auths": {self.address: {"auth": self.login}}}))
        return self.login

    def serve(self, request: Request) -> Response:
        if self.login and request.headers["Authorization"] != f"Basic {self.login}":
            return self._error(401, "UNAUTHORIZED", {"WWW-Authenticate": 'Basic realm="images"'})
        found = re.fullmatch(r"/v2/(.+)/(manifest|blob)s/(.+)", request.path)
        if not found:
            return json_response({}, 200 if request.path == "/v2/" else 404)
        name, kind, reference = found.groups()
        data = self._blobs.get(self._tags.get((name, reference), reference))
        if data is None:
            return self._error(404, f"{kind.upper()}_UNKNOWN", {})
        media_type = "application/octet-stream" if kind == "blob" else json.loads(data)["mediaType"]
        return Response(200, data, {"Content-Type": media_type})

    @staticmethod
    def _error(status: int, code: str, headers: dict[str, str]) -> Response:
        return json_response({"errors": [{"code": code, "message": code.lower()}]}, status, headers)


@contextmanager
def real_registry(folder: Path, images: Mapping[str, Image]) -> Iterator[str]:
    """Runs the CNCF's registry on loopback with these images, and gives its address."""
    require("docker-registry", "skopeo")
    address = unused_address()
    folder.mkdir()
    (folder / "config.yml").write_text(json.dumps({
        "version": "0.1", "http": {"addr": address},
        "storage": {"filesystem": {"rootdirectory": str(folder / "store")}}}))

    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(address.partition(":")[2]))) == 0

    with serving([str(shutil.which("docker-registry")), "serve", folder / "config.yml"], {},
                 folder / "log", listens):
        for name, image in images.items():
            subprocess.run(["skopeo", "copy", "--quiet", "--dest-tls-verify=false",
                            image.save(folder / "layout"), f"docker://{address}/{name}"],
                           env={"PATH": os.defpath, "HOME": str(folder),
                                "XDG_RUNTIME_DIR": str(folder)}, check=True)
        yield address
