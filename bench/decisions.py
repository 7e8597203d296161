"""Router requests per decision, one trigger at a time and in a burst."""

from figures import scripted_rig, show

REQUESTS = 20


def measure(label: str, at_once: bool) -> None:
    with scripted_rig() as (model, rig):
        rig.configure(github={"poll_seconds": 0.2, "write_interval_ms": 0})
        model.latency_seconds = 0.25 if at_once else 0
        rig.start()
        for count in range(1, REQUESTS + 1):
            rig.mention(f"@agent look at part {count}")
            if not at_once or count == REQUESTS:
                rig.wait("the tickets to end", lambda: len(rig.daemon.tickets("done")) == count
                         and rig.daemon.is_idle())
        requests = model.conversations("router")
        deciding = [each for each in requests if each.new_inputs("trigger")]
        decided = sum(len(each.new_inputs("trigger")) for each in deciding)
        show(f"Router requests per decision, {label}",
             f"{len(deciding) / decided:.2f} ({len(deciding)} for {decided})", "at most 1")
        show(f"Other Router requests per relayed report, {label}",
             f"{(len(requests) - len(deciding)) / REQUESTS:.2f}")


if __name__ == "__main__":
    measure("one request at a time", at_once=False)
    measure(f"{REQUESTS} requests at once", at_once=True)
