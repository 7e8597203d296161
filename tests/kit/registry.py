"""A package registry on loopback, for npm, pip and cargo, with packages that a test makes."""

import base64
import hashlib
import io
import json
import tarfile
import zipfile
from typing import Mapping

from kit.messages import Json, Request, Response
from kit.server import Server

Sources = Mapping[str, str]
VERSION = "1.0.0"


def _tarball(folder: str, files: Sources) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"{folder}/{path}")
            entry.size, entry.mtime = len(text.encode()), 1_700_000_000
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


class Registry(Server):
    """Each `add_` method returns what a lockfile says of the package."""

    def __init__(self) -> None:
        super().__init__()
        self.address = self.url.removeprefix("http://")
        self.npm_url = f"{self.url}/npm/"
        self.pip_url = f"{self.url}/simple/"
        self.cargo_url = f"sparse+{self.url}/index/"
        self._documents: dict[str, tuple[str, bytes]] = {}
        self._add_json("/index/config.json", {"dl": f"{self.url}/files/{{crate}}.crate"})

    def serve(self, request: Request) -> Response:
        if request.path not in self._documents:
            return Response(404)
        kind, body = self._documents[request.path]
        return Response(200, body, {"Content-Type": kind})

    def downloads(self) -> list[Request]:
        return self.requests("^GET /files/")

    def _add_json(self, path: str, value: Json) -> None:
        self._documents[path] = ("application/json", json.dumps(value).encode())

    def _add_file(self, name: str, content: bytes) -> str:
        self._documents[f"/files/{name}"] = ("application/octet-stream", content)
        return f"{self.url}/files/{name}"

    def add_npm(self, name: str, files: Sources) -> Json:
        manifest = {"name": name, "version": VERSION}
        content = _tarball("package", {"package.json": json.dumps(manifest), **files})
        url = self._add_file(f"{name}-{VERSION}.tgz", content)
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
        release: Json = {**manifest, "dist": {"tarball": url, "integrity": integrity}}
        self._add_json(f"/npm/{name}", {"name": name, "dist-tags": {"latest": VERSION},
                                        "versions": {VERSION: release}})
        return {"version": VERSION, "resolved": url, "integrity": integrity}

    def add_wheel(self, name: str, files: Sources) -> str:
        info = f"{name}-{VERSION}.dist-info"
        files = {**files,
                 f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {VERSION}\n",
                 f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"}
        record = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for path, text in {**files, f"{info}/RECORD": record}.items():
                archive.writestr(path, text)
        wheel = f"{name}-{VERSION}-py3-none-any.whl"
        page = f'<!DOCTYPE html><a href="{self._add_file(wheel, packed.getvalue())}">{wheel}</a>'
        self._documents[f"/simple/{name}/"] = ("text/html", page.encode())
        return f"{name}=={VERSION}"

    def add_crate(self, name: str, files: Sources) -> str:
        """`name` has at least four letters."""
        manifest = f'[package]\nname = "{name}"\nversion = "{VERSION}"\n'
        content = _tarball(f"{name}-{VERSION}", {"Cargo.toml": manifest, **files})
        self._add_file(f"{name}.crate", content)
        checksum = hashlib.sha256(content).hexdigest()
        self._add_json(f"/index/{name[:2]}/{name[2:4]}/{name}",
                       {"name": name, "vers": VERSION, "deps": [], "features": {},
                        "cksum": checksum})
        return checksum

    def add_archive(self, name: str, files: Sources) -> str:
        """The arguments with which CMake fetches it."""
        content = _tarball(name, files)
        return (f"URL {self._add_file(f'{name}.tar.gz', content)} "
                f"URL_HASH SHA256={hashlib.sha256(content).hexdigest()}")
