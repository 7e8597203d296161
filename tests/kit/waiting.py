"""Waiting for a condition, with limits that a loaded machine can meet."""

import os
import time
from typing import Callable, TypeVar

T = TypeVar("T")

PATIENCE = float(os.environ.get("SUPERAGENT_TEST_PATIENCE", "90"))


def wait_for(what: str, condition: Callable[[], T | None], seconds: float = PATIENCE) -> T:
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + seconds
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Gave up after {seconds:g} s of waiting for {what}.")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    return value
