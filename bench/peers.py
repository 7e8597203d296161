"""The measures of steps.py for superagent and its peers, side by side.

It needs root, to run in a network namespace that has loopback only.
"""

import os
import sys

from agents import codex, dsh, install_peers, superagent
from steps import measure

if __name__ == "__main__":
    if "--inside" not in sys.argv:
        install_peers()
        os.execvp("unshare", ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"',
                              "sh", sys.executable, __file__, "--inside"])
    for name, agent in (("superagent", superagent), ("dsh", dsh), ("Codex", codex)):
        measure(name, agent)
