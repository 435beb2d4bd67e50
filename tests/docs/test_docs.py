"""The code in the docs runs, and their lists are complete."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import get_args

import pytest

import vidtag
from vidtag import testing
from vidtag.core.result import Verdict
from vidtag.plugins.engine import Engine
from vidtag.plugins.hookspecs import KINDS
from vidtag.plugins.options import parameters
from vidtag.plugins.settings import Config

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def listed(text):
    """The names in the first column of the tables."""
    return {name for cell in re.findall(r"^\|(.*?)\|", text, re.M) for name in re.findall(r"`(\w+)", cell)}


def test_the_tutorial(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = []
    for language, file, code in BLOCK.findall(page("plugins/tutorial.md")):
        if file:
            Path(file).write_text(code, encoding="utf-8")
            assert len(code.splitlines()) <= 30
        elif language == "sh":
            for program, *arguments in map(shlex.split, code.replace("\\\n", "").splitlines()):
                if program == "python":
                    subprocess.run([sys.executable, *arguments], check=True)
                elif arguments[0] == "localize":
                    results.append(vidtag.Result.from_json(run(*arguments, "--json").stdout))
                else:
                    run(*arguments)
        else:
            assert code in (ROOT / "plugins" / "example" / "pyproject.toml").read_text("utf-8")
    voted, heard = results
    assert [(span.start, span.end) for span in voted["blue square"].spans] == [(2, 4)]
    assert voted["yellow hexagon"].verdict == "not-seen"
    assert heard["blue square"].spans and [each.kind for each in heard["blue square"].mentions] == ["said"]
    [euclid] = heard["Euclid"].mentions
    assert euclid.kind == "said" and euclid.end <= 2
    assert heard["Isaac Newton"].verdict == "not-seen" and "said" in heard["Isaac Newton"].checked
    methods = json.loads(Path("report.json").read_bytes())["methods"]
    assert list(methods) == ["default", "voting", "hue-voting"]
    assert all(figures["f1"] > 0.7 for figures in methods.values())
    assert "hue-voting" in Path("report.html").read_text("utf-8")


def test_the_reference_has_an_example_of_each_kind_that_conforms(shapes, tmp_path):
    code = [code for _, file, code in BLOCK.findall(page("plugins/hooks.md")) if not file]
    (tmp_path / "examples.py").write_text("\n".join(code), encoding="utf-8")
    names = runpy.run_path(str(tmp_path / "examples.py"))
    classes = re.findall(r"^class (\w+)", "\n".join(code), re.M)
    options = {"source": {"folder": shapes}, "photo-source": {"folder": shapes / "photos"}}
    (tmp_path / "talk.labels.txt").write_text("0.5\t1.5\ta red circle\n", encoding="utf-8")
    examples = {"source": "archive:clip0", "text-source": str(testing.write_video(tmp_path / "talk.mp4"))}
    for kind, name in zip(KINDS, classes, strict=True):
        testing.check(kind, names[name], options.get(kind), example=examples.get(kind))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_the_reference_has_every_hook_and_member(kind):
    text = page("plugins/hooks.md")
    optional = re.findall(r"^\s+(\w+)\S*(?:, \S+ ?\S*)?: ", kind.protocol.__doc__, re.M)
    members = {name for name in [*vars(kind.protocol), *optional] if name[0].islower()}
    assert kind.hook in text and members <= listed(text)


def test_the_api_page_lists_exactly_the_public_names():
    main, _, kit = page("plugins/api.md").partition("## `vidtag.testing`")
    assert listed(main) == set(vidtag.__all__)
    assert listed(kit) == set(testing.__all__)


def test_the_configuration_page_has_every_setting_method_and_variable():
    text = page("configuration.md")
    sources = [*ROOT.glob("vidtag/**/*.py"), *ROOT.glob("plugins/vidtag_plugins/**/*.py")]
    code = "".join(path.read_text("utf-8") for path in sources)
    variables = re.findall(r'(?:environ(?:\[|\.\w+\()|envvar=)"(\w+)"', code)
    names = [*variables, *(field.name for field in fields(vidtag.Settings)), *Config.built_in().methods]
    assert variables and not [name for name in names if f"`{name}`" not in text]


def test_the_text_page_has_every_option_of_the_default_text_sources():
    engine, text = Engine(vidtag.Settings()), page("text.md")
    sources = [engine.registry.find("text-source", name) for name in engine.choices.text_sources]
    options = [f"{source.name}.{option}" for source in sources for option in parameters(source)]
    assert options and not [option for option in options if f"`{option}`" not in text]


def test_the_results_page_has_every_verdict_and_key():
    keys = [
        field.name
        for part in (vidtag.Result, vidtag.TagResult, vidtag.Span, vidtag.Mention)
        for field in fields(part)
        if field.metadata.get("json", True)
    ]
    assert not [name for name in (*get_args(Verdict), *keys) if f"`{name}`" not in page("results.md")]


def test_the_config_files_on_that_page_work(tmp_path):
    for language, _, code in BLOCK.findall(page("configuration.md")):
        if language == "toml":
            (path := tmp_path / "config.toml").write_text(code, encoding="utf-8")
            for method in Config.read(path).methods:
                options = vidtag.Settings(config=path, method=method).resolve().options
                assert Engine(vidtag.Settings(config=path, method=method, options=options)).refiner()


def test_the_architecture_page_places_every_part_of_the_host():
    parts = [
        path for path in (ROOT / "vidtag").iterdir() if path.name[0] not in "_." and path.name != "py.typed"
    ]
    names = [f"`{path.name}{'/' * path.is_dir()}`" for path in parts]
    assert not [name for name in names if name not in page("architecture.md")]


def test_the_commands_page_is_up_to_date():
    made = runpy.run_path(str(ROOT / "scripts" / "make_commands_page.py"))["page"]()
    assert page("commands.md") == made, "Run python scripts/make_commands_page.py"
