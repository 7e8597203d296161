"""From a mention to its 👀, at one mention every two seconds.

Each mention also gets an acknowledgement and a result, so it takes three writes.
"""

import time

from figures import scripted_rig, show, spread_ms
from kit.server import unused_address

MENTIONS = 20
GAP_SECONDS = 2


def delays(webhook: bool, write_gap_ms: int = 1000) -> list[float]:
    with scripted_rig() as (_, rig):
        rig.configure(github={"write_interval_ms": write_gap_ms})
        if webhook:
            address = unused_address()
            rig.daemon.environment["WEBHOOK_SECRET"] = secret = "a webhook secret"
            rig.configure(github={"webhook_listen": address,
                                  "webhook_secret_env": "WEBHOOK_SECRET"})
        issues = [rig.maya.open_issue(rig.repository, f"Part {n}") for n in range(MENTIONS)]
        rig.start()
        if webhook:
            rig.github.add_webhook(f"http://{address}/github", secret)

        written = {}
        for issue in issues:
            start = time.monotonic()
            written[rig.maya.comment(issue, "@agent please look at this").id] = start
            time.sleep(GAP_SECONDS)
        rig.wait("every reaction", lambda: all(issue.comments[0].reactions for issue in issues))
        return [rig.github.requests(f"^POST .*/comments/{comment}/reactions")[0].arrived - start
                for comment, start in written.items()]


if __name__ == "__main__":
    for gap in (1000, 100):
        show(f"Mention to reaction, by webhook, {gap} ms between writes",
             spread_ms(delays(True, gap)), "p95 under 250 ms")
    show("Mention to reaction, polling every 5 s", spread_ms(delays(False)), "under 6,000 ms")
