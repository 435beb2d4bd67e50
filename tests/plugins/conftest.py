import sys
from textwrap import dedent

import pytest

from vidtag import testing

IMPORTS = "from dataclasses import dataclass, replace\nimport numpy as np\nimport vidtag\n"


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    return testing.write_dataset(tmp_path_factory.mktemp("kit") / "shapes", videos=1)


@pytest.fixture
def quick(shapes):
    """Settings for a run without the model."""
    return {"photos": shapes / "photos", "features": "colour-moments", "refiner": "tagrel", "filters": ""}


@pytest.fixture
def localize(run, shapes, quick):
    """Runs `vidtag localize` on a made-up video. Later arguments override the quick ones."""

    def invoke(*arguments, status=0):
        usual = [part for name, value in quick.items() for part in (f"--{name}", value)]
        return run("localize", shapes / "clip0.mp4", "--tags=red circle", *usual, *arguments, status=status)

    return invoke


@pytest.fixture
def plugin_file(tmp_path):
    """Writes a file with the code, and with a hook that offers its class `Mine` under the name."""

    def write(code, hook=None, name="mine", path=tmp_path / "idea.py"):
        offer = f"\n@vidtag.hookimpl\ndef vidtag_{hook}():\n    return {{{name!r}: Mine}}\n" if hook else ""
        path.write_text(IMPORTS + dedent(code) + offer, encoding="utf-8")
        return path

    return write


@pytest.fixture
def install(tmp_path, plugin_file, monkeypatch):
    """Lays a package out as an installer does, in a folder on the path."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    packages = set()

    def lay_out(code, hook=None, name="mine", package="stranger", version="1.0"):
        (folder := site / f"{package}-0.dist-info").mkdir(exist_ok=True)
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
        (folder / "entry_points.txt").write_text(f"[vidtag]\n{package} = {package}\n")
        packages.add(package)
        sys.modules.pop(package, None)
        path = plugin_file(code, hook, name, site / f"{package}.py")
        monkeypatch.syspath_prepend(site)  # drops what the import system remembers of the folder
        return path

    yield lay_out
    for package in packages:
        sys.modules.pop(package, None)
