import json
import subprocess
import sys

import pytest

from stand_ins import KEY, Reply
from vidtag import localize

pytestmark = pytest.mark.usefixtures("loopback_only")

SPY = """
import sys
from vidtag.commands import cli

def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("CONNECTED", file=sys.stderr)
        raise OSError("No connection is allowed")

sys.addaudithook(forbid)
cli(sys.argv[1:], standalone_mode=False)
clients = {"httpx", "httpx2", "requests", "urllib3", "flickrapi", "wikipediaapi", "yt_dlp"}
assert not clients & set(sys.modules), clients & set(sys.modules)
"""


@pytest.fixture(scope="module", autouse=True)
def model(suite_home, clip):
    """Fetches the model, if need be, before the tests that allow no connection."""
    localize(clip, "koala", vocabulary=["fur"])


@pytest.fixture
def run(run, tmp_path):
    """With few words to suggest, as each costs the model time, and with deadline for a slow machine."""
    (words := tmp_path / "words.txt").write_text("fur\neucalyptus\nmarsupial\n")
    return lambda *arguments: run(*arguments, "--vocabulary", words, "--wait", 600)


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("source", ["flickr", "openverse", "folder"])
def test_one_command_takes_a_page_to_a_result(run, services, photos, monkeypatch, method, source):
    if source == "flickr":
        monkeypatch.setenv("FLICKR_API_KEY", KEY)
    command = ["localize", f"{services.url}/watch/main", "--method", method, "--json"]
    command += ["--photos", photos] if source == "folder" else []
    # Drawn scenes are no koalas to the model, so its threshold is lifted to see who votes.
    command += ["--threshold", 0] if method == "default" else ["--set", "tagrel.k=6"]
    outcome = run(*command)
    result = json.loads(outcome.stdout)
    tags = {tag["tag"]: tag for tag in result["tags"]}
    assert set(services.requests) == {"watch", "media", "results", "wikipedia"} | (
        set() if source == "folder" else {source, "images"}
    )
    assert (result["video"]["title"], result["lacking"], tags["2019"]["verdict"]) == (
        "Wildlife",
        [],
        "filtered",
    )
    credits = {photo["id"]: photo for photo in result["photos"]}
    voters = tags["koala"]["spans"][0]["photos"]
    assert voters
    assert all(credits[voter]["title"].startswith("koala") for voter in voters)
    if method == "paper":
        spans = {
            tag: [(s["start"], s["end"]) for s in tags[tag]["spans"]]
            for tag in ("koala", "Wild Horses", "fur")
        }
        assert spans == {"koala": [(0, 2)], "Wild Horses": [(2, 4)], "fur": [(0, 2)]}
    assert KEY not in outcome.output

    services.requests.clear()
    assert json.loads(run(*command).stdout) == result
    assert not services.requests


def test_the_default_method_finishes_without_a_service_and_says_so(run, services, clip):
    services.faults["openverse"] = [Reply("<html>Blocked</html>", 403)]
    outcome = run("localize", clip, "--tags", "koala", "--online", "--expanders", "", "--json")
    result = json.loads(outcome.stdout)
    assert result["lacking"] == ["openverse"]
    assert "Openverse refused the request (HTTP 403)" in result["notices"][0]
    assert "Openverse refused the request (HTTP 403)" in outcome.stderr


def test_offline_fetches_the_video_and_nothing_else(run, services):
    run("localize", f"{services.url}/watch/main", "--offline")
    assert set(services.requests) == {"watch", "media"}


@pytest.mark.usefixtures("services", "flickr_key")
def test_a_local_files_default_run_opens_no_connection_and_loads_no_client(clip):
    command = [sys.executable, "-c", SPY, "localize", clip, "--tags", "koala", "--json"]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert outcome.returncode == 0, outcome.stderr
    assert "CONNECTED" not in outcome.stderr
    assert json.loads(outcome.stdout)["tags"][0]["tag"] == "koala"
