"""The Router is told the same list as people are."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROMPT = (ROOT / "config/prompts/abilities.md").read_text()
PAGE = (ROOT / "docs/asking.md").read_text()


class Abilities(unittest.TestCase):
    def test_the_page_and_the_prompt_agree(self):
        for verb in ("can", "cannot"):
            told = re.search(rf"^You {verb}: (.*)\.$", PROMPT, re.M)[1].replace("your", "its")
            rows = re.search(rf"^\| It {verb} \|.*\n.*\n((?:\|.*\n)+)", PAGE, re.M)[1]
            self.assertEqual([row.split("|")[1].strip() for row in rows.splitlines()],
                             told.split("; "))

    def test_the_prompt_stays_short(self):
        self.assertLessEqual(len(PROMPT.encode()), 700)
