"""mypy sees every plugin call, and the wrappers stay transparent at run time."""

import os
import subprocess
import sys
from pathlib import Path
from typing import get_args, get_overloads, get_type_hints

import pytest

import vidtag
from vidtag.plugins.checked import WRAPPERS
from vidtag.plugins.engine import Engine
from vidtag.plugins.hookspecs import KINDS
from vidtag.testing.conformance import CHECKS

ROOT = Path(__file__).parents[2]

# Strict mypy reports an `ignore` that is not needed, so each marked line must be rejected, and no other.
CALLS = """
from pathlib import Path

import vidtag
from vidtag.plugins.engine import Engine
from vidtag_plugins.features.siglip.extractor import Siglip2
from vidtag_plugins.photo_sources.flickr import Flickr
from vidtag_plugins.refiners.taught import Taught

engine = Engine(vidtag.Settings())
engine.build("refinery", "x")  # type: ignore[call-overload]
engine.build("refiner", "x").scroe  # type: ignore[attr-defined]
engine.build("detector", "x").search("koala", 3)  # type: ignore[attr-defined]
engine.build("photo-source", "x").search(3, 3)  # type: ignore[arg-type]
engine.build("exporter", "x").write(path=Path())  # type: ignore[call-arg]

source: vidtag.VideoSource = engine.build("source", "x")
detector: tuple[vidtag.ShotDetector, vidtag.HasDelay, vidtag.HasSkipsFrames] = (
    (d := engine.build("detector", "x")), d, d
)
extractor: vidtag.SupportsTexts = engine.build("feature", "x")
tag_filter: vidtag.TagFilter = engine.build("filter", "x")
expander: vidtag.TagExpander = engine.build("expander", "x")
photo_source: vidtag.PhotoSource = engine.build("photo-source", "x")
index: vidtag.NeighbourIndex = engine.build("index", "x")
refiner: vidtag.Refiner = engine.build("refiner", "x")
evaluator: vidtag.Evaluator = engine.build("evaluator", "x")
exporter: vidtag.Exporter = engine.build("exporter", "x")

texts: vidtag.SupportsTexts = Siglip2()
regions: vidtag.SupportsRegions = Siglip2()
available: vidtag.SupportsAvailable = Flickr()
notice: vidtag.HasNotice = Flickr()
teachable: vidtag.SupportsTeach = Taught()
restorable: vidtag.SupportsRestore = Taught()  # type: ignore[assignment]
"""


def test_mypy_rejects_wrong_plugin_calls(tmp_path):
    pytest.importorskip("mypy")
    (calls := tmp_path / "calls.py").write_text(CALLS)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(calls)]
    checked = subprocess.run(
        command, cwd=ROOT, env=os.environ | {"MYPYPATH": str(ROOT)}, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout


def test_each_kind_has_a_wrapper_an_overload_and_a_conformance_check():
    overloads = [get_type_hints(overload) for overload in get_overloads(Engine.build)]
    assert {get_args(hints["kind"])[0]: hints["return"] for hints in overloads} == WRAPPERS
    assert KINDS.keys() == WRAPPERS.keys() == CHECKS.keys()


def test_a_wrapper_forwards_the_plugins_own_members_and_invents_no_method():
    engine = Engine(vidtag.Settings())
    tagrel = engine.build("refiner", "tagrel", k=7)
    assert tagrel.k == 7
    assert not hasattr(tagrel, "teach")
    assert hasattr(engine.build("refiner", "taught"), "teach")


@pytest.mark.parametrize("name", ["tagrel", "rwr"])  # the second has a `base`, but no `teach`
def test_a_correction_refiner_that_cannot_learn_is_refused_before_any_work(quick, name):
    with pytest.raises(vidtag.VidtagError, match=f"'{name}' cannot learn from corrections"):
        vidtag.Localizer(vidtag.Settings(correction_refiner=name, **quick))
