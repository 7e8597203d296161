"""Headless Chromium, through Playwright."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any, Self

from kit.daemon import ROOT
from kit.waiting import PATIENCE


class Browser:
    def __init__(self) -> None:
        chromium = shutil.which("chromium")
        if not chromium or not (ROOT / "node_modules/playwright-core").exists():
            raise AssertionError("Chromium or Playwright is missing. Run scripts/setup --tests.")
        self._driver = subprocess.Popen(
            ["node", Path(__file__).with_suffix(".mjs"), chromium, str(PATIENCE * 1000)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def do(self, on: str, method: str, *args: object) -> Any:
        """Calls Playwright's method on "page", on "keyboard", or on what a selector finds."""
        assert self._driver.stdin and self._driver.stdout
        print(json.dumps({"on": on, "method": method, "args": args}), file=self._driver.stdin,
              flush=True)
        answer = json.loads(self._driver.stdout.readline() or '{"error": "The browser has ended."}')
        if "error" in answer:
            raise AssertionError(answer["error"])
        return answer.get("value")

    def open(self, url: str) -> int | None:
        """Returns the status, unless only the fragment has changed."""
        status: int | None = self.do("page", "goto", url)
        return status

    def see(self, selector: str, text: str = "") -> None:
        """Waits for a visible element that holds this text."""
        self.do(f"{_holding(selector, text)} >> nth=0", "waitFor")

    def click(self, selector: str, text: str = "") -> None:
        self.do(_holding(selector, text), "click")

    def type(self, text: str) -> None:
        self.do("keyboard", "type", text)

    def press(self, key: str) -> None:
        self.do("keyboard", "press", key)

    def evaluate(self, expression: str) -> Any:
        return self.do("page", "evaluate", expression)

    @property
    def faults(self) -> list[str]:
        """Uncaught errors, breaches of the content security policy, and alerts."""
        return list(self.do("seen", "faults"))

    @property
    def requests(self) -> list[str]:
        return list(self.do("seen", "requests"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._driver.communicate(timeout=PATIENCE)
        finally:
            self._driver.kill()


def _holding(selector: str, text: str) -> str:
    return f"{selector}:has-text({json.dumps(text, ensure_ascii=False)})" if text else selector
