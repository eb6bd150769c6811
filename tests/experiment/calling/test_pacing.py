import math
from itertools import count, pairwise

from ghaib.experiment.calling.pacing import Pace


def simulate(pace, admits, seconds=60, most=400):
    """When requests are accepted and refused, for a client that could send `most` a second."""
    now, accepted, refused = 0.0, [], []
    while now < seconds:
        pace.sent(now, 100)
        if admits(now):
            accepted.append(now)
            pace.accepted(now)
        else:
            refused.append(now)
            pace.throttled(now, 1)
        now += max(1 / most, pace.wait(now))
    return accepted, refused


def test_the_token_limit():
    pace = Pace()
    pace.tokens_per_minute = 30_000
    accepted, _ = simulate(pace, lambda _: True)
    # Each request counts 100 tokens, and the simulation lasts a minute.
    assert 299 <= len(accepted) <= 301
    assert min(b - a for a, b in pairwise(accepted)) > 0.1


def test_an_unstated_limit_is_learnt_and_used():
    windows = {}
    accepted, refused = simulate(
        Pace(), lambda t: next(windows.setdefault(math.floor(t), count())) < 50
    )
    assert len(accepted) >= 0.98 * 50 * 60
    assert sum(moment > 20 for moment in refused) < 0.25 * 50 * 40


def test_stray_429s_do_not_slow_a_run():
    number = count()
    accepted, _ = simulate(Pace(), lambda _: next(number) % 20)
    assert len(accepted) > 0.9 * 400 * 60
