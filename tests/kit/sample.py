"""A small project with a real bug, and the scripted steps that fix it."""

from kit.model import Conversation, Reply, call, once_told, publish, report, report_pull, run
from kit.model.worker import Step

REQUEST = "@agent fix the off-by-one in parse()"
TEST_COMMAND = "python3 -B -m unittest"
BUG = "range(int(first), int(last or first))"
FIX = "range(int(first), int(last or first) + 1)"

FILES = {
    "README.md": "# widgets\n\nParses page ranges such as `1-3,7`.\n",
    "AGENTS.md": f"Run `{TEST_COMMAND}` before you commit.\n",
    ".gitignore": "__pycache__/\n",
    "pages.py": f'''def parse(text):
    """The pages that a list of ranges names; both ends of a range count."""
    pages = []
    for part in text.split(","):
        first, _, last = part.partition("-")
        pages.extend({BUG})
    return pages
''',
    "test_pages.py": '''import unittest

from pages import parse


class ParseTest(unittest.TestCase):
    def test_ranges_include_their_last_page(self):
        self.assertEqual(parse("1-3,7"), [1, 2, 3, 7])
''',
}

TITLE = "Include the last page of a range"
RESULT = "Fixed the off-by-one; the tests pass:"


def _publish_if_tested(conversation: Conversation) -> Reply:
    before, *later = [job["exit_code"] for job in conversation.jobs]
    if before == 0 or any(code != 0 for code in later):
        return report("failed", f"The jobs did not go as scripted: {conversation.jobs}")
    return publish(TITLE, "`parse()` stopped one page short of each range's end.\n\n"
                          f"`{TEST_COMMAND}` failed before the change and passes now.")


FIX_STEPS: list[Step] = [
    run(TEST_COMMAND),
    call("read_file", path="pages.py"),
    call("edit_file", path="pages.py", old=BUG, new=FIX),
    run(TEST_COMMAND),
    run(f"git commit -qam '{TITLE}'"),
    _publish_if_tested,
    report_pull(RESULT),
]


def add_file(path: str, when_told: str = "") -> list[Step]:
    """Commits and publishes a new file, once these words have reached the worker."""
    return [once_told(when_told, call("write_file", path=path, content="changed\n")),
            run(f"git add {path} && git commit -qm 'Add {path}'"),
            publish(TITLE, f"Now with {path}.")]


def cherry_pick(conversation: Conversation) -> Reply:
    """Of the commits that the mandate names."""
    commits = conversation.mandate["workspace"]["commits_to_cherry_pick_for_a_backport"]
    return call("start", command=f"git cherry-pick -x {commits}")
