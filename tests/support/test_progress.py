import pytest

from vidtag.support import progress as module
from vidtag.support.progress import progress, show_progress


@pytest.fixture
def clock(monkeypatch):
    """A list whose one item is the time in seconds."""
    now = [0.0]
    monkeypatch.setattr(module, "monotonic", lambda: now[0])
    return now


def test_a_stage_shows_the_time_left_only_while_it_is_known(clock):
    with show_progress():
        display = module._displays[-1]
        display.get_time = lambda: clock[0]

        def shown():
            return display.columns[-1].render(display.tasks[0]).plain

        with progress("Watching", 100) as advance:
            assert shown() == "0:00:00 so far"
            for _ in range(10):
                clock[0] += 1
                advance()
            assert shown() == "0:01:30 left"
            clock[0] += 60
            assert shown() == "0:01:10 so far"
