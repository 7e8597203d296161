"""The manual's links, anchors and paths lead somewhere."""

import re
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.+)", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
REPOSITORY_PATH = re.compile(r"`((?:bench|cmake|config|docs|include|src|tests)/[\w./*-]+)`")
# The architecture page leaves `src/` out.
SOURCE_PATH = re.compile(r"`((?:adapters|app|domain|engine|hand|store)/[\w./*-]*)`")


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in HEADING.findall(prose(page))}


def dead_ends(page: Path, root: Path) -> Iterator[str]:
    text = prose(page)
    for file, anchor in RELATIVE_LINK.findall(text):
        target = page.parent / file if file else page
        if not target.exists():
            yield file
        elif anchor and anchor not in anchors(target):
            yield f"{file}#{anchor}"
    paths = REPOSITORY_PATH.findall(text) + [f"src/{path}" for path in SOURCE_PATH.findall(text)]
    yield from (path for path in paths if not any(root.glob(path)))


class Manual(unittest.TestCase):
    def test_every_link_anchor_and_path_exists(self):
        pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
        self.assertEqual([f"{page.relative_to(ROOT)}: {end}"
                          for page in pages for end in dead_ends(page, ROOT)], [])

    def test_the_readme_links_to_every_page(self):
        linked = {ROOT / file for file, _ in RELATIVE_LINK.findall(prose(ROOT / "README.md"))}
        self.assertEqual(set(ROOT.glob("docs/*.md")) - linked, set())

    def test_each_kind_of_dead_end_is_found(self):
        with TemporaryDirectory() as folder:
            page = Path(folder) / "page.md"
            page.write_text("# Who's `in`\n```sh\n# Comment\n```\n"
                            "[a](#whos-in) [b](https://example.com/#x) [c](gone.md)\n"
                            "[d](page.md#comment) `tests/gone.py` `engine/gone.cpp`\n")
            self.assertEqual(list(dead_ends(page, page.parent)),
                             ["gone.md", "page.md#comment", "tests/gone.py", "src/engine/gone.cpp"])
