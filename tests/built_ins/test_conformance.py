"""Every built-in plugin keeps the promises of its kind, and is listed as it really is."""

import sys

import pytest

from stand_ins import KEY, Page, StandIns
from vidtag import testing
from vidtag.plugins.describe import describe, from_import
from vidtag.plugins.hookspecs import KINDS
from vidtag.plugins.registry import Registry

BUILT_INS = [entry for entry in Registry() if entry.built_in]
MARKS = {"siglip2-large": pytest.mark.large}
each_built_in = pytest.mark.parametrize(
    "entry",
    [pytest.param(each, id=f"{each.kind} {each.name}", marks=MARKS.get(each.name, ())) for each in BUILT_INS],
)


@pytest.fixture
def services(shapes, tmp_path, monkeypatch):
    with StandIns(shapes / "photos") as services:
        services.articles["en"] = {"Red circle": "A '''red circle''' is a [[disc]]."}
        services.pages = {
            name: Page(name, ["red circle", "disc"], shapes / "clip0.mp4", channel=name) for name in "ab"
        }
        (tmp_path / "config.toml").write_text(services.config(), encoding="utf-8")
        monkeypatch.setenv("VIDTAG_CONFIG", str(tmp_path / "config.toml"))
        monkeypatch.setenv("FLICKR_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield services


def test_there_are_built_ins_of_every_kind():
    assert {entry.kind for entry in BUILT_INS} == set(KINDS) == set(testing.conformance.CHECKS)


@each_built_in
def test_it_conforms(entry, services, shapes):
    options = {"path": shapes / "photos"} if entry.name == "folder" else {}
    example = f"{services.url}/watch/a" if entry.name == "yt-dlp" else None
    testing.check(entry.kind, entry.name, options, example=example)


@each_built_in
def test_its_source_reads_as_its_import(entry):
    read, imported = describe(entry), from_import(entry)
    names = vars(sys.modules[entry.load().__module__])
    assert read.summary.endswith(".")
    assert read.docstring == imported.docstring
    assert {name: text and repr(eval(text, names)) for name, text in read.options.items()} == imported.options
