"""Choosing plugins and giving them options: on the command line, in a config file and from Python."""

import json
from pathlib import Path

import pytest

import vidtag
from vidtag import Settings, VidtagError
from vidtag.plugins.engine import Engine

EVERY_KIND = """
from pathlib import Path

@dataclass
class Mine:
    \"\"\"One class that serves as every kind, and notes each call.\"\"\"
    note: str = "default"
    online = False

    def noted(self, kind, answer):
        with Path(__file__).with_suffix(".log").open("a") as log:
            log.write(f"{kind}={self.note}\\n")
        return answer

    def claims(self, source): return False
    def fetch(self, source): return self.noted("source", vidtag.Video(source, source, tags=("sea",)))
    def detect(self, frames): return self.noted("detector", [])
    def embed_images(self, images): return self.noted("feature", np.ones((len(images), 2)))
    def filter(self, tags, video): return self.noted("filter", tags)
    def expand(self, tags, video): return self.noted("expander", [])
    def search(self, tag, count): return self.noted("photo-source", [])
    def load(self, photo): return b""
    def evaluate(self, trials): return self.noted("evaluator", {"figure": 1})
    def write(self, result, path): path.write_text(self.noted("exporter", "written"))

class Index(Mine):
    def fit(self, block): self.noted("index", None)

@dataclass
class Refiner(Mine):
    index: vidtag.NeighbourIndex = vidtag.named("exact")
    def fit(self, reference): pass
    def score(self, queries, tags):
        self.index.fit(queries.blocks["my-feature"])
        return self.noted("refiner", vidtag.Scores(np.ones((len(queries), len(tags)))))

from vidtag.plugins.hookspecs import KINDS
for kind, spec in KINDS.items():
    offer = {f"my-{kind}": {"index": Index, "refiner": Refiner}.get(kind, Mine)}
    globals()[spec.hook] = vidtag.hookimpl(lambda offer=offer: offer)
"""
CHOICES = {
    "video_source": "my-source",
    "detector": "my-detector",
    "features": "my-feature",
    "filters": "my-filter",
    "expanders": "my-expander",
    "photo_source": "my-photo-source",
    "index": "my-index",
    "refiner": "my-refiner",
    "evaluators": "my-evaluator",
}
NAMES = [*CHOICES.values(), "my-exporter"]


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "vidtag.toml").write_text(text, encoding="utf-8")
        return tmp_path / "vidtag.toml"

    return write


@pytest.mark.parametrize("way", ["command line", "config file", "python"])
def test_every_kind_is_chosen_and_given_options(way, run, plugin_file, config, shapes, tmp_path):
    plugin, clip, output = plugin_file(EVERY_KIND), shapes / "clip0.mp4", f"my-exporter:{tmp_path / 'out'}"
    if way == "python":
        settings = CHOICES | {"plugins": plugin, "options": {name: {"note": way} for name in NAMES}}
        vidtag.export(vidtag.localize(clip, **settings), output, **settings)
        assert vidtag.evaluate(shapes, **settings).figures == {"figure": 1}
    else:
        if way == "command line":
            arguments = [f"--set={name}.note={way}" for name in NAMES]
            arguments += [f"--{choice.replace('_', '-')}={name}" for choice, name in CHOICES.items()]
        else:
            lines = [f"{choice} = {name!r}" for choice, name in CHOICES.items()]
            lines += [f"options.{name}.note = {way!r}" for name in NAMES]
            arguments = ["--config", config("\n".join(["[methods.mine]", *lines])), "--method=mine"]
        run("evaluate", shapes, "--plugin", plugin, *arguments)
        for_one_video = [argument for argument in arguments if "--evaluators" not in str(argument)]
        run("localize", clip, "--plugin", plugin, "-o", output, *for_one_video)
    calls = set(plugin.with_suffix(".log").read_text().splitlines())
    assert calls == {f"{name.removeprefix('my-')}={way}" for name in NAMES}


LAYERS = """
[options.tagrel]
k = 1
weighted = true

[methods.mine]
based-on = "paper"
features = "gist, correlogram"
options.tagrel.k = 2

[methods.other]
based_on = "mine"
refiner = "slt"
"""


def test_the_nearest_choice_wins(config):
    def resolved(**settings):
        return Settings(config=config(LAYERS), **settings).resolve()

    assert resolved(method="paper-photos").options["tagrel"] == {"k": 1, "weighted": True}
    mine = resolved(method="mine")
    assert (mine.features, mine.index, mine.detector) == (("gist", "correlogram"), "kmeans", "transitions")
    assert mine.options["tagrel"] == {"k": 2, "weighted": True}
    assert resolved(method="mine", options={"tagrel": {"k": 3}}).options["tagrel"]["k"] == 3
    assert (mine.threshold, resolved(method="other").threshold) == (1, None)  # it was tagrel's


def test_the_config_file_is_the_given_one_or_the_variables_or_the_usual(config, vidtag_home, monkeypatch):
    def k(**settings):
        return Settings(**settings).resolve().options["tagrel"]["k"]

    (usual := vidtag_home / "config" / "config.toml").parent.mkdir()
    usual.write_text("options.tagrel.k = 1")
    assert k() == 1
    monkeypatch.setenv("VIDTAG_CONFIG", str(config("\ufeffoptions.tagrel.k = 2\r\n")))
    assert (k(), k(config=usual)) == (2, 1)
    monkeypatch.setenv("VIDTAG_CONFIG", str(vidtag_home / "gone.toml"))
    with pytest.raises(VidtagError, match="Cannot read"):
        k()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[methods.mine", "not valid TOML"),
        ('options.folder.path = "C:\\Users\\me"', "backslashes in single ones"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("[method.mine]", "Did you mean 'methods'?"),
        ("methods = 3", "methods: Input should be"),
        ("[methods.mine]\nrefinr = 'slt'", "methods.mine.refinr: Unknown setting 'refinr'. Did you mean"),
        ("[methods.mine]\nthreshold = 'high'", "methods.mine.threshold: Input should be a valid number"),
        ("[methods.mine]\nplugins = ['idea.py']", "Unknown setting 'plugins'"),
        ("[methods.mine]\nbased_on = 'mine'", "based on itself"),
        ("[methods.mine]\nbased_on = 'papr'", "Did you mean 'paper'?"),
        ("[methods.paper]", "is built in"),
        ("[methods.mine]\n[options]\nk = 3", "options.k: Input should be"),
        ("[methods.mine]\n[options.tagrel]\nk = 'many'", "tagrel.k is wrong"),
    ],
)
def test_a_wrong_config_file_is_refused_in_one_line(localize, config, text, message):
    (line,) = localize("--config", config(text), "--method", "mine", status=1).stderr.splitlines()
    assert message in line


TYPED = """
from pathlib import Path
from typing import Literal

class Mine:
    def __init__(
        self, size: int = 1, on: bool = False, sizes: tuple[int, ...] | None = None, limit: float | None = 1,
        file: Path | None = None, mode: Literal["a", "b"] = "a", untyped=0.5, api_key: str = "",
    ):
        self.values = dict(locals())
    def evaluate(self, trials): pass
"""


@pytest.mark.parametrize(
    ("option", "text", "value"),
    [
        ("size", "12", 12),
        ("on", "true", True),
        ("on", "no", False),
        ("sizes", "1, 2", (1, 2)),
        ("limit", "none", None),
        ("file", "~/a b", Path.home() / "a b"),
        ("mode", "b", "b"),
        ("untyped", "2", 2.0),
        ("api-key", "a=b,c", "a=b,c"),
    ],
)
def test_text_becomes_the_options_own_type(plugin_file, option, text, value):
    engine = Engine(Settings(plugins=plugin_file(TYPED, "evaluators"), options={"mine": {option: text}}))
    given = engine.build("evaluator", "mine").values[option.replace("-", "_")]
    assert given == value and type(given) is type(value)


def test_a_secret_stays_out_of_results_and_of_a_plugins_identity(plugin_file):
    settings = Settings(plugins=plugin_file(TYPED, "evaluators"), options={"mine": {"api_key": "hunter2"}})
    engine = Engine(settings)
    assert "hunter2" not in json.dumps(engine.record()) + repr(engine.build("evaluator", "mine"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--refiner tagrell", "Did you mean 'tagrel'?"),
        ("--detector none", "Unknown detector"),
        ("--method papr", "Did you mean 'paper'?"),
        ("--set tagrell.k=1", "Unknown plugin 'tagrell'"),
        ("--set tagrel.kk=1", "Unknown tagrel option 'kk'"),
        ("--set tagrel.k=many", "tagrel.k is wrong"),
        ("--set tagrel.k=0", "options of the refiner 'tagrel'"),
        ("--set transitions.cut_threshold=-1", "options of the detector 'transitions'"),
        ("--features top-sift --set top-sift.top=0", "top must be at least 1"),
        ("--features ,", "No feature extractor"),
        ("--refiner default", "none of the chosen features reads text"),
        ("--refiner lres", "cannot score new pictures"),
        ("--refiner smoothing --set smoothing.base=lres", "cannot score new pictures"),
        ("--refiner smoothing --set smoothing.base=smoothing", "wraps itself"),
        ("--offline", "needs photos"),
    ],
)
def test_what_cannot_work_is_refused_before_the_video_is_opened(run, arguments, message):
    usual = ["--features", "colour-moments", "--refiner", "tagrel", "--filters", ""]
    (line,) = run("localize", "absent.mp4", *usual, *arguments.split(), status=1).stderr.splitlines()
    assert message in line
