import time
from email.utils import formatdate
from itertools import repeat

import pytest

from stand_ins import SILENCE, Reply
from vidtag import Rate, Service, ServiceError
from vidtag.services import rate_limiter, service

pytestmark = pytest.mark.usefixtures("loopback_only")


def get(services, **options):
    """One call, as a new run would make it."""
    caller = Service("It", services.url, **options)
    return caller.call(lambda: caller.request("GET", f"{services.url}/results"))


def test_the_user_agent_names_vidtag_and_the_operator(services, monkeypatch):
    monkeypatch.setenv("VIDTAG_CONTACT", "zoë@example.org\r\nX-Other: 1")
    get(services)
    (request,) = services.requests["results"]
    assert request.headers["User-Agent"].startswith("vidtag/")
    assert "(zo%C3%AB@example.org" in request.headers["User-Agent"]
    assert "X-Other" not in request.headers


@pytest.mark.parametrize("status", [429, 503])
def test_a_short_retry_after_is_waited_out(services, status):
    services.faults["results"] = [Reply(status=status, headers={"Retry-After": "1"})]
    assert get(services).status == 200
    first, second = services.requests["results"]
    assert second.time >= first.time + 1


@pytest.mark.parametrize(
    ("header", "minutes"),
    [("600", 10), (formatdate(time.time() + 7200, usegmt=True), r"1\d\d"), ("soon", 5), ("9" * 400, 1440)],
    ids=["seconds", "date", "unreadable", "endless"],
)
def test_a_throttled_service_is_left_alone_by_later_runs(services, monkeypatch, header, minutes):
    services.faults["results"] = [Reply(status=429, headers={"Retry-After": header})]
    for _ in range(2):
        with pytest.raises(ServiceError, match=rf"^It is at its rate limit\. Run again in {minutes} minutes"):
            get(services, cool_off=300)
    assert len(services.requests["results"]) == 1
    monkeypatch.setattr(rate_limiter, "time", lambda: time.time() + rate_limiter.LONGEST_PAUSE)
    assert get(services).status == 200


def test_runs_share_a_quota(services):
    for _ in range(2):
        get(services, rates=[Rate(2, 3600)])
    with pytest.raises(ServiceError, match="rate limit"):
        get(services, rates=[Rate(2, 3600)])
    assert len(services.requests["results"]) == 2


def test_the_rate_is_kept_without_a_usable_cache(vidtag_home):
    (vidtag_home / "cache").touch()
    caller = Service("It", "nowhere", [Rate(1, 3600)])
    assert caller.call(lambda: "answer") == "answer"
    with pytest.raises(ServiceError, match="rate limit"):
        caller.call(lambda: "answer")


def test_a_silent_server_times_out(services, monkeypatch):
    monkeypatch.setattr(service, "SILENCE_SECONDS", 0.05)
    services.faults["results"] = repeat(SILENCE)
    with pytest.raises(ServiceError, match="did not answer in time"):
        get(services)


def test_a_reply_that_breaks_off_is_tried_again(services):
    services.faults["results"] = [Reply(b"half", headers={"Content-Length": 100})]
    assert get(services).body.endswith(b"</rss>")
