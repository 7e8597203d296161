"""The footer's proof, with each language's real tools. The models are scripted."""

import re

from kit.model.reply import Reply, call
from kit.model.worker import by_request, publish, report_pull, run, steps
from kit.story import Story

LINES = {"real": "fail without the rest", "empty": "pass without the rest",
         "unloadable": "cannot be built or imported", "absent": "no test was changed"}


def change(files):
    """A worker that publishes once more if it is sent back."""
    writes = [call("write_file", path=path, content=text) for path, text in files.items()]

    def again(conversation):
        return report_pull("Done.")(conversation) if conversation.pull_url else publish("Fix", "Ok")
    return steps(sum(writes, Reply()), run("git add -A && git commit -qm Fix"),
                 publish("Fix", "Ok"), again, report_pull("Done."))


class Proof(Story):
    def check(self, command, base, fix, tests):
        """In `base`, twice() is wrong. `fix` mends it and adds half()."""
        self.maya.push(self.repository, "main", {"test_pages.py": None, **base})
        self.rig.set_recipe(test=command)
        self.model.worker = by_request({f"case-{case}": change(fix | tests.get(case, {}))
                                        for case in LINES})
        self.rig.start()
        requests = {case: self.rig.mention(f"@agent fix case-{case}") for case in LINES}
        for case, request in requests.items():
            url = self.rig.wait_for_reply(request.issue, "Done.").text
            [pull] = [each for each in self.repository.pulls if re.search(rf"{each.url}\b", url)]
            self.assertIn("**Tests passed:**", pull.text)
            self.assertRegex(pull.text, rf"\*\*Proof:\*\* .*{LINES[case]}", case)
        sent_back = {each.mandate["request"]["text"] for each in self.model.conversations("worker")
                     if "also passes on the base" in each.text}
        self.assertEqual(sent_back, {"@agent fix case-empty"})

    def test_python(self):
        def test(imports, body):
            return (f"import unittest\nfrom sums import {imports}\n\n"
                    f"class Sums(unittest.TestCase):\n    def test_it(self):\n        {body}\n")
        self.check(
            "python3 -B -m unittest",
            {"sums.py": "def twice(n): return n + 2\n",
             "test_old.py": test("twice", "assert twice(2) == 4")},
            {"sums.py": "def twice(n): return n * 2\ndef half(n): return n / 2\n"},
            {"real": {"test_new.py": test("twice", "assert twice(3) == 6")},
             "empty": {"test_new.py": test("twice", "pass")},
             "unloadable": {"test_new.py": test("half", "assert half(4) == 2")}})

    def test_node(self):
        def test(imports, body):
            return ("import test from 'node:test';\nimport assert from 'node:assert';\n"
                    f"import {{ {imports} }} from '../sums.mjs';\n"
                    f"test('it', () => {{ {body} }});\n")
        self.check(
            "node --test",
            {"sums.mjs": "export const twice = (n) => n + 2;\n",
             "test/old.mjs": test("twice", "assert.equal(twice(2), 4);")},
            {"sums.mjs": "export const twice = (n) => n * 2, half = (n) => n / 2;\n"},
            {"real": {"test/new.mjs": test("twice", "assert.equal(twice(3), 6);")},
             "empty": {"test/new.mjs": test("twice", "")},
             "unloadable": {"test/new.mjs": test("half", "assert.equal(half(4), 2);")}})

    def test_cpp_whose_makefile_must_list_the_new_test(self):
        def project(name, body, listed="old_test new_test"):
            return {f"{name}.cpp": f'#include <cassert>\n#include "sums.h"\nint main(){{{body}}}',
                    "Makefile": f"check: {listed}\n\tfor t in $^; do ./$$t || exit; done\n"}
        self.check(
            "make check",
            {"sums.h": "inline int twice(int n) { return n + 2; }\n",
             **project("old_test", "assert(twice(2) == 4);", "old_test")},
            {"sums.h": "inline int twice(int n) { return n * 2; }\n"
                       "inline int half(int n) { return n / 2; }\n"},
            {"real": project("new_test", "assert(twice(3) == 6);"),
             "empty": project("new_test", ""),
             "unloadable": project("new_test", "assert(half(4) == 2);")})

    def test_a_deleted_test_is_named_even_without_a_test_command(self):
        self.model.worker = steps(run("git rm -q test_pages.py && git commit -qm Drop"),
                                  publish("Fix", "All is well."), report_pull("Done."))
        self.rig.start()
        self.rig.mention()

        text = self.rig.wait_for_pull().text
        self.assertIn("**Tests to check:** deleted: `test_pages.py`.", text)
        self.assertNotIn("**Proof:**", text)
