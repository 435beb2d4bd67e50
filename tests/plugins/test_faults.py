"""A faulty plugin is named in one line, and only a run that needs it fails."""

import json

import pytest

GREY = "class Mine:\n    def embed_images(self, images): return np.ones((len(images), 2))\n"
HOOK = "@vidtag.hookimpl\ndef vidtag_features(): "
UNLOADABLE = {
    "import missing_library": "No module named 'missing_library'",
    "def (": "SyntaxError",
    "raise SystemExit('needs a GPU')": "needs a GPU",
    "raise RuntimeError('two\\nlines')": "two lines",
    "@vidtag.hookimpl\ndef vidtag_feature(): return {}": "Did you mean 'vidtag_features'?",
    "def vidtag_features(): return {}": "vidtag_features is not marked",
    "": "no function marked",
    "@vidtag.hookimpl\ndef vidtag_features(register): pass": "register",
    HOOK + "return 1 / 0": "ZeroDivisionError",
    HOOK + "return [dict]": "must return classes by name",
    HOOK + "return {'mine': object()}": "must return classes by name",
}


def only_line(outcome):
    (line,) = outcome.stderr.splitlines()
    return line


@pytest.mark.parametrize(("code", "cause"), UNLOADABLE.items())
def test_a_package_that_cannot_load_is_named_and_skipped(run, install, code, cause):
    install(code)
    outcome = run("plugins", "--kind", "index")
    assert "exact" in outcome.stdout
    assert "from stranger" in only_line(outcome) and cause in only_line(outcome)


@pytest.mark.parametrize(("code", "cause"), UNLOADABLE.items())
def test_a_file_that_cannot_load_stops_the_run_that_names_it(localize, plugin_file, code, cause):
    line = only_line(localize("--plugin", plugin_file(code), status=1))
    assert "idea.py" in line and cause in line


def test_only_the_run_that_needs_a_broken_package_fails(localize, install, vidtag_home):
    install("import missing_library")
    (vidtag_home / "config").mkdir()
    (vidtag_home / "config" / "config.toml").write_text("[options.mine]\nsize = 3")
    assert json.loads(localize("--json").stdout)["tags"][0]["tag"] == "red circle"
    assert "from stranger" in localize("--features", "mine", status=1).stderr


def test_a_class_that_cannot_be_imported_later_fails_only_then(run, localize, install):
    install(HOOK + "return {'mine': 'missing_library:Mine'}")
    assert not localize().stderr
    assert "'mine' from stranger cannot be imported" in only_line(localize("--features", "mine", status=1))
    assert "missing_library" in only_line(run("plugins", "--check", "--kind", "feature", status=1))


def test_a_package_cannot_take_a_built_in_name(localize, install):
    install(GREY, "features", "colour-moments")
    outcome = localize("--json")
    assert "from stranger is not used: vidtag has that name" in only_line(outcome)
    assert json.loads(outcome.stdout)["settings"]["versions"].keys() == {"vidtag"}


def test_a_name_that_two_packages_want_serves_neither(localize, install):
    install(GREY, "features", package="first")
    install(GREY, "features", package="second")
    assert "from second is not used: first has that name" in only_line(localize())
    localize("--features", "mine", status=1)


def test_a_built_in_never_runs_in_place_of_the_users_file(localize, plugin_file):
    path = plugin_file(GREY, "features", "colour-moments")
    assert "idea.py is not used" in localize("--plugin", path, status=1).stderr


def method(signature, answer, *members):
    return "\n    ".join(["class Mine:", *members, f"def {signature}: return {answer}"])


def feature(answer, *members):
    return "features", method("embed_images(self, images)", answer, *members)


def refiner(answer, *members):
    return "refiners", method("score(self, q, c)", answer, "def fit(self, photos): pass", *members)


def index(rows, distances="np.zeros((len(v), k))"):
    answer = f"vidtag.Neighbours({rows}, {distances})"
    return "indexes", method("search(self, v, k)", answer, "def fit(self, block): pass")


def source(answer):
    return "sources", method("fetch(self, source)", answer, "def claims(self, source): return False")


ONES = "np.ones((len(images), 2))"
ZEROS = "np.zeros((len(q), len(c)))"
CHOOSERS = {
    "features": "--features",
    "refiners": "--refiner",
    "indexes": "--index",
    "sources": "--video-source",
    "detectors": "--detector",
    "filters": "--filters",
}
MISBEHAVING = [
    (*feature("1 / 0"), "ZeroDivisionError"),
    (*feature("__import__('sys').exit()"), "SystemExit"),
    (*feature("np.ones(len(images))"), "returned the shape"),
    (*feature("np.ones((len(images) + 1, 2))"), "returned the shape"),
    (*feature(f"{ONES} * np.nan"), "NaN"),
    (*feature("None"), "NaN"),
    (*feature("['a'] * len(images)"), "no array of numbers"),
    (*feature("np.ones((len(images), len(images)))"), "dimensions from embed_images, after"),
    (*feature(ONES, "metric = 'euclid'"), "the metric 'euclid'"),
    (*feature(ONES, "batch_size = 0"), "batch_size"),
    (*feature(ONES, "boxes = [(0, 0, 1, 1)]"), "no `embed_regions`"),
    (*feature(ONES, "def fit(self, images): pass"), "no `model`"),
    (*feature(ONES, "def __init__(self): 1 / 0"), "ZeroDivisionError"),
    (*feature(ONES, "model = property(lambda self: 1 / 0)"), "ZeroDivisionError"),
    ("features", "class Mine:\n    embed_images = staticmethod(lambda images: 1 / 0)", "ZeroDivisionError"),
    ("features", "class Mine:\n    def embed(self, images): pass", "no `embed_images`"),
    (*refiner("{}['sea']"), "KeyError"),
    (*refiner(ZEROS), "not vidtag.Scores"),
    (*refiner("vidtag.Scores(np.zeros(len(q)))"), "of the shape"),
    (*refiner(f"vidtag.Scores({ZEROS} + np.nan)"), "NaN"),
    (*refiner(f"vidtag.Scores({ZEROS} + 2)"), "outside 0 to 1"),
    (*refiner(f"vidtag.Scores({ZEROS}, 'logit')"), "the scale 'logit'"),
    (*refiner(f"vidtag.Scores({ZEROS}, threshold=np.nan)"), "as a threshold"),
    (*refiner(f"vidtag.Scores({ZEROS}, neighbours=np.full((len(q), 1), 999))"), "`neighbours`"),
    (*refiner(f"vidtag.Scores({ZEROS}, regions=np.zeros(1, int))"), "`regions`"),
    (*refiner(ZEROS, "needs = 'pictures'"), "needs ['pictures']"),
    (*refiner(ZEROS, "def restore(self, photos, arrays): pass"), "no `fitted`"),
    (*refiner(ZEROS, "restore = fitted = lambda self: {'model': self}"), "arrays of numbers"),
    (*index("np.full((len(v), k), 999)"), "rows of its block"),
    (*index("np.zeros((len(v), k + 1), int)"), "padded"),
    (*index("np.zeros((len(v), k), int)", "np.full((len(v), k), np.nan)"), "NaN"),
    (*source("source"), "vidtag.Video"),
    (*source("vidtag.Video(source, source, tags='a, b')"), "tuple of strings"),
    ("detectors", method("detect(self, frames)", "[2.0]"), "gave float"),
    ("detectors", method("detect(self, frames)", "None"), "gave NoneType"),
    ("detectors", method("detect(self, frames)", "[vidtag.Transition(np.nan)]"), "NaN"),
    ("detectors", method("detect(self, frames)", "(1 / 0 for frame in frames)"), "ZeroDivisionError"),
    ("filters", method("filter(self, tags, video)", "[]"), "each tag"),
    ("filters", method("filter(self, tags, video)", "None"), "each tag"),
]


@pytest.mark.parametrize(("hook", "code", "cause"), MISBEHAVING, ids=[f"{h} {c}" for h, _, c in MISBEHAVING])
def test_a_plugin_that_misbehaves_is_named(localize, plugin_file, hook, code, cause):
    line = only_line(localize("--plugin", plugin_file(code, hook), CHOOSERS[hook], "mine", status=1))
    assert "'mine' from idea.py" in line and cause in line


@pytest.mark.parametrize("answer", ["1 / 0", "[0.5]", "{'figure': np.nan}"])
def test_a_faulty_evaluator_is_left_out_unless_it_is_asked_for(run, install, shapes, quick, answer):
    install(method("evaluate(self, trials)", answer), "evaluators")
    arguments = ["evaluate", shapes, "--json", *(f"--{name}={value}" for name, value in quick.items())]
    outcome = run(*arguments)
    assert "'mine' from stranger" in only_line(outcome) and "f1" in json.loads(outcome.stdout)
    assert "'mine' from stranger" in only_line(run(*arguments, "--evaluators", "mine", status=1))


@pytest.mark.parametrize("member", ["def claims(self, source): 1 / 0", "def __init__(self, token): pass"])
def test_a_faulty_source_does_not_keep_a_file_from_opening(localize, install, member):
    install(method("fetch(self, source)", "None", "claims = bool", member), "sources")
    assert "'mine' from stranger" in only_line(localize())


def test_debug_shows_where_it_failed(localize, plugin_file):
    with pytest.raises(Exception, match="'mine'") as caught:
        localize("--debug", "--features=mine", "--plugin", plugin_file(feature("1 / 0")[1], "features"))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
