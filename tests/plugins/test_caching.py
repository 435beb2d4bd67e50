"""What a plugin cached is reused until its options, its version or its code change."""

import pytest

import vidtag

COUNTING = """
from pathlib import Path
import os

def note(what):
    with Path(os.environ["CALLS"]).open("a") as file:
        file.write(what + "\\n")

@dataclass
class Mine:
    size: int = int(os.environ.get("DEFAULT_SIZE", 2))
    device: str | None = None
    model = object()  # a network, and not the name of a vector space
    version = os.environ.get("OWN_VERSION")

    def embed_images(self, images):
        note("photos" if len(images) == 6 else "keyframes")
        return np.ones((len(images), self.size))
    def embed_texts(self, texts):
        note("texts")
        return np.ones((len(texts), self.size))
    def detect(self, frames):
        note("shots")
        return []

class Refiner(Mine):
    needs = ("text",)
    def fit(self, reference): note("fit")
    def fitted(self): return {"weights": np.ones(2)}
    def restore(self, reference, arrays): assert arrays["weights"].tolist() == [1, 1]
    def score(self, queries, tags):
        return vidtag.Scores(np.zeros((len(queries), len(tags.vectors()))))

@vidtag.hookimpl
def vidtag_detectors(): return {"my-detector": Mine}
@vidtag.hookimpl
def vidtag_refiners(): return {"my-refiner": Refiner}
"""
EVERYTHING = {"photos", "keyframes", "texts", "shots", "fit"}


@pytest.fixture
def work(shapes, quick, tmp_path, monkeypatch):
    """Localizes, and says what had to be computed."""
    calls = tmp_path / "calls"
    monkeypatch.setenv("CALLS", str(calls))

    def done(**settings):
        calls.write_text("")
        mine = {"features": "mine", "detector": "my-detector", "refiner": "my-refiner", "vocabulary": []}
        vidtag.localize(shapes / "clip0.mp4", "red circle", **quick | mine | settings)
        return set(calls.read_text().split())

    return done


def test_an_option_redoes_only_what_rests_on_it(work, install):
    install(COUNTING, "features")
    assert work() == EVERYTHING
    assert work() == work(options={"mine": {"size": 2}}) == work(device="cpu") == set()
    assert work(options={"my-refiner": {"size": 3}}) == {"fit"}
    assert work(options={"my-detector": {"size": 3}}) == {"shots", "keyframes"}
    assert work(options={"mine": {"size": 3}}) == EVERYTHING
    assert work() == set()
    assert work(fresh=True) == EVERYTHING


@pytest.mark.parametrize("change", ["package version", "own version", "default value", "code"])
def test_a_changed_package_reuses_nothing(work, install, monkeypatch, change):
    install(COUNTING, "features")
    work()
    if variable := {"own version": "OWN_VERSION", "default value": "DEFAULT_SIZE"}.get(change):
        monkeypatch.setenv(variable, "3")
    code = COUNTING.replace("np.ones((", "-np.ones((") if change == "code" else COUNTING
    install(code, "features", version="1.1" if change == "package version" else "1.0")
    assert work() == EVERYTHING
    assert work() == set()


def test_an_edited_file_reuses_nothing(work, plugin_file):
    path = plugin_file(COUNTING, "features")
    assert work(plugins=[path, path]) == EVERYTHING
    assert work(plugins=path) == set()
    assert work(plugins=plugin_file(COUNTING.replace(", 2))", ", 3))"), "features")) == EVERYTHING
    assert not list(path.parent.glob("__pycache__"))
