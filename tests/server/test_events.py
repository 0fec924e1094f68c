from irisd.events import EventLog


async def test_a_subscriber_that_falls_behind_is_told_how_much_it_missed():
    log = EventLog(kept=3)
    for number in range(5):
        log.publish("action", "owner", "session", {"n": number})
    events = log.follow(0)
    seen = [await anext(events) for _ in range(4)]
    assert [(event.seq, event.type) for event in seen] == [
        (2, "missed"),
        (3, "action"),
        (4, "action"),
        (5, "action"),
    ]
    assert seen[0].data == {"count": 2}
