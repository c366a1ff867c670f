from types import SimpleNamespace

from unwrangle.tracer.worker.limits import MAX_STEPS
from unwrangle.tracer.worker.tallies import Tallies


def test_past_the_limit_steps_are_counted_and_that_is_said():
    sent = []
    tallies = Tallies(SimpleNamespace(send=lambda *messages: sent.extend(messages)))
    for site in range(MAX_STEPS):
        assert tallies.will_examine((site,))
        tallies.examine((site,))
    assert not tallies.will_examine((MAX_STEPS,))
    tallies.count((MAX_STEPS,), [7])
    assert [message["kind"] for message in sent] == ["unexamined", "tally"]
    assert (sent[1]["passes"], sent[1]["most_rows"]) == (1, 7)
