import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from vidtag.commands import cli
from vidtag.support.files import home

pytest_plugins = [
    f"fixtures.{name}" for name in ("exports", "pages", "photos", "plugins", "scans", "services")
]

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

MODELS = home("models")


@pytest.fixture(scope="session", autouse=True)
def suite_home(tmp_path_factory):
    """Keeps fixtures of wider scope out of the user's own home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FLICKR_API_KEY", raising=False)
        patch.delenv("VIDTAG_LIBRARY", raising=False)
        patch.delenv("VIDTAG_CONFIG", raising=False)
        patch.setenv("VIDTAG_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("VIDTAG_MODELS", str(MODELS))
        yield


@pytest.fixture(autouse=True)
def vidtag_home(suite_home, tmp_path_factory, monkeypatch):
    """An empty home for each test. Only the model is shared, as it takes a while to fetch and build."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("VIDTAG_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def sample():
    return Path(__file__).with_name("silent_sample") / "sample.mp4"


@pytest.fixture(scope="session")
def narrated_sample():
    return Path(__file__).parents[1] / "data" / "sample.mp4"


@pytest.fixture
def run():
    """Runs the command line in this process. A traceback fails the test, as does the wrong exit status."""

    def invoke(*arguments, status=0):
        outcome = CliRunner().invoke(
            cli, [str(a) for a in arguments], catch_exceptions=False, prog_name="vidtag"
        )
        assert outcome.exit_code == status, outcome.output
        return outcome

    return invoke


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
