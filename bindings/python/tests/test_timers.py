import random
from datetime import UTC, datetime, timedelta

import pytest
import sillstore
from sillstore import Store, Timer
from support import crowd_out


def test_timers_match_a_model(budgeted: Store, rng: random.Random) -> None:
    timers = budgeted.timers("t", key=int)
    model: dict[tuple[int, str], int] = {}

    def change(now: int) -> None:
        key, id = name = rng.randrange(-40, 40), rng.choice(["", "a", "é"])
        assert timers.get(key, id=id) == model.get(name)
        if rng.random() < 0.6:
            model[name] = now + rng.randrange(-20, 200)
            timers.set(key, model[name], id=id)
        else:
            timers.discard(key, id=id)
            model.pop(name, None)

    for now in range(-300, 300, 20):
        for _ in range(40):
            change(now)
        if now % 200 == 0:
            crowd_out(budgeted)
        for timer in timers.fire(now):
            earliest = min((time, *name) for name, time in model.items())
            assert (timer.time, timer.key, timer.id) == earliest
            assert model.pop((timer.key, timer.id)) <= now
            change(now)
            if rng.random() < 0.01:
                last = budgeted.current_checkpoint()
                budgeted.checkpoint(last.id + 1 if last else 0)
                budgeted.restore()
        assert timers.next_alarm == min(model.values()) > now


def test_times_may_be_datetimes_or_the_extremes(store: Store) -> None:
    noon = datetime(2025, 1, 1, 12, tzinfo=UTC)
    timers = store.timers("t", key=str, time=datetime)
    timers.set("ann", noon)
    assert list(timers.fire(noon - timedelta(microseconds=1))) == []
    assert list(timers.fire(noon)) == [Timer(key="ann", id="", time=noon)]
    assert timers.next_alarm is None

    extremes = store.timers("extremes")
    for time in 2**63 - 1, -(2**63), 0:  # The first firing does not end the timers.
        extremes.set(b"", time)
        assert [timer.time for timer in extremes.fire(2**63 - 1)] == [time]


def test_wrong_arguments(store: Store) -> None:
    timers = store.timers("t")
    with pytest.raises(TypeError, match="id is a str"):
        timers.get(b"", id=1)  # type: ignore[arg-type]
    with pytest.raises(sillstore.LimitError):
        timers.set(b"", 0, id="x" * 1025)
    with pytest.raises(TypeError):
        timers.fire("now")  # type: ignore[arg-type]
    assert timers.next_alarm is None
