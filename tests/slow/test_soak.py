"""A long life in a few minutes."""

import json
import os
import re
from pathlib import Path

from kit.model import report, run, steps
from kit.story import Story
from kit.waiting import PATIENCE

ROUNDS = 20
WARM_AFTER = 5
TICKETS = 50  # In each round, as are these:
TRIGGERS = 5000
INFERRED = 200


def lines(round):
    for number in range(TRIGGERS):
        standing = ("explicit" if number < TICKETS
                    else "inferred" if number < TICKETS + INFERRED else "ignore")
        yield json.dumps({"key": f"{round}-{number}", "thread": f"{round}-{number % 1000}",
                          "sender": f"sender-{number % 97}", "standing": standing,
                          "text": f"Look into event {number} of round {round}."}) + "\n"


class Soak(Story):
    def measure(self):
        folder = Path(f"/proc/{self.daemon.process.pid}")
        resident_kb = re.search(r"RssAnon:\s+(\d+)", (folder / "status").read_text())[1]
        return {"heap_mb": round(int(resident_kb) / 1024, 1),
                "descriptors": len(os.listdir(folder / "fd")),
                "wal_mb": round((self.daemon.state / "superagent.db-wal").stat().st_size / 2**20)}

    def test_memory_and_descriptors_stay_flat_over_100000_triggers_and_1000_tickets(self):
        self.model.worker = steps(run("wc -l pages.py"), report("ready", "Looked into it."))
        self.rig.configure(models={"router": {"context_tokens": 32_000}},
                           github={"poll_seconds": 5}, budget={"daily_tokens": 10**12})
        self.rig.start()
        samples = []
        for round in range(ROUNDS):
            self.assertEqual(self.daemon.cli("emit", stdin="".join(lines(round))).returncode, 0)
            self.rig.wait(f"the end of round {round}", self.daemon.is_idle, 10 * PATIENCE)
            samples.append(self.measure())
            print(f"soak: round {round + 1}: {samples[-1]}", flush=True)
            self.model.log.clear()

        status = self.daemon.status()
        self.assertEqual(status["triggers"]["total"], ROUNDS * TRIGGERS)
        self.assertEqual(status["tickets"]["done"], ROUNDS * TICKETS)
        for name, slack in {"heap_mb": 3, "descriptors": 8}.items():
            warm = max(sample[name] for sample in samples[:WARM_AFTER])
            self.assertLessEqual(max(sample[name] for sample in samples), warm + slack, name)
        self.assertLess(max(sample["wal_mb"] for sample in samples), 32)
        self.assertEqual(os.listdir(self.daemon.state / "workspaces"), [])
