"""From a mention to its 👀, at the default settings.

Each mention also gets an acknowledgement and a result, so it takes three writes, a second apart.
On a calm queue those are over before the next mention. On a saturated one mentions come faster than
that, and a reaction, though it goes first, waits out the gap after the write before it.

The runs mostly sleep, so they go side by side.
"""

import time
from concurrent.futures import ThreadPoolExecutor

from figures import judge, p95, scripted_rig, show, spread_ms
from goals import Goal
from kit.model.worker import report, steps

SECONDS = 60
SATURATING_GAP = 2.0
CALM_GAP = 4.0
# A little over the interval, so that the mentions meet every phase of the polls.
CALM_GAP_OF_POLLS = 5.45


def delays(webhook: bool, gap_seconds: float) -> list[float]:
    with scripted_rig() as (model, rig):
        model.worker = steps(report("ready", "Looked."))
        hook = rig.listen_for_webhooks() if webhook else None
        issues = [rig.maya.open_issue(rig.repository, f"Part {n}")
                  for n in range(int(SECONDS / gap_seconds))]
        rig.start()
        if hook:
            rig.github.add_webhook(*hook)

        written = {}
        for issue in issues:
            start = time.monotonic()
            written[rig.maya.comment(issue, "@agent please look at this").id] = start
            if issue is not issues[-1]:
                time.sleep(gap_seconds)
        rig.wait("every reaction", lambda: all(issue.comments[0].reactions for issue in issues))
        return [rig.github.requests(f"^POST .*/comments/{comment}/reactions")[0].arrived - start
                for comment, start in written.items()]


def main() -> None:
    with ThreadPoolExecutor(4) as pool:
        calm, polled, saturated, polled_saturated = pool.map(
            delays, [True, False, True, False],
            [CALM_GAP, CALM_GAP_OF_POLLS, SATURATING_GAP, SATURATING_GAP])
    judge(Goal.REACTION, f"By webhook, calm write queue: a mention every {CALM_GAP:.0f} s",
          spread_ms(calm), "p95 under 250 ms", p95(calm) < 0.25)
    judge(Goal.REACTION, f"By webhook, saturated write queue: one every {SATURATING_GAP:.0f} s",
          spread_ms(saturated), "p95 under 250 ms", p95(saturated) < 0.25)
    judge(Goal.REACTION, "Polling every 5 s, calm write queue", spread_ms(polled),
          "all within 6 s", max(polled) < 6)
    show("Polling every 5 s, saturated write queue", spread_ms(polled_saturated))


if __name__ == "__main__":
    main()
