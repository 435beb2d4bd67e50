"""What is listed, and what is never imported."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from click.shell_completion import ShellComplete

from vidtag.commands import cli

HEAVY = {"numpy", "scipy", "sklearn", "cv2", "av", "PIL", "onnxruntime", "torch", "pydantic", "rich", "httpx"}
TRAP = "open(__file__ + '.ran', 'w').close()\n"
DOCUMENTED = '''
@dataclass
class Mine:
    """Sees all.

    size: how much.
    """
    token: str
    size: int = 3
    fresh: bool = False
'''


def python(*arguments, **keywords):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stderr
    return done


def packages_imported(*arguments):
    lines = python("-X", "importtime", *arguments).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


@pytest.mark.parametrize("command", ["--help", "plugins"])
def test_help_and_the_listing_import_nothing_heavy(command):
    imported = packages_imported("-m", "vidtag", command)
    assert "click" in imported and not imported & HEAVY


def test_the_conformance_kit_needs_neither_pytest_nor_a_model():
    assert not packages_imported("-c", "import vidtag.testing") & {"pytest", "onnxruntime", "huggingface_hub"}


def test_the_listing_says_all_about_a_plugin(run, install):
    install(DOCUMENTED, "features", version="2.5")
    assert [row for row in json.loads(run("plugins", "--json").stdout) if row["package"] != "vidtag"] == [
        {"kind": "feature", "name": "mine", "package": "stranger", "version": "2.5"}
        | {"summary": "Sees all.", "options": {"token": None, "size": "3"}}
    ]
    words = " ".join(run("plugins", "mine").stdout.split())
    assert words == "feature (stranger 2.5) mine Sees all. size: how much. token, size=3"


def test_a_class_that_is_named_by_a_string_is_listed_without_its_import(run, install, plugin_file):
    hooks = install("@vidtag.hookimpl\ndef vidtag_features(): return {'mine': 'slow_to_import:Mine'}")
    plugin_file(TRAP + DOCUMENTED, path=hooks.with_name("slow_to_import.py"))
    assert "token, size=3" in run("plugins", "--kind", "feature").stdout
    assert not list(hooks.parent.glob("*.ran"))


@pytest.mark.parametrize(
    "start", [["-m", "vidtag"], ["-c", "from vidtag.commands import main; main()"]], ids=["-m", "-c"]
)
def test_nothing_is_loaded_from_the_current_folder_or_the_videos(start, install, shapes, quick):
    folder = install(TRAP).parent
    install(TRAP, package="vidtag_plugin")
    shadows = ["click", "numpy", "vidtag_plugins"] if "-m" in start else []
    for name in ["conftest", "plugins", *shadows]:
        (folder / f"{name}.py").write_text(TRAP)
    (folder / "config.toml").write_text("not TOML")
    shutil.copy(shapes / "clip0.mp4", folder)
    arguments = [f"--{name}={value}" for name, value in quick.items()]
    done = python(*start, "localize", "clip0.mp4", "--tags=red circle", *arguments, cwd=folder)
    assert not done.stderr and not list(folder.glob("*.ran"))


def test_the_current_folder_counts_once_the_user_puts_it_on_the_path(install):
    folder = install(DOCUMENTED, "features").parent
    done = python("-m", "vidtag", "plugins", "mine", cwd=folder, env=os.environ | {"PYTHONPATH": str(folder)})
    assert "Sees all." in done.stdout


@pytest.mark.parametrize(
    ("words", "start", "completed"), [([], "lo", "localize"), (["localize"], "--ref", "--refiner")]
)
def test_commands_and_options_complete(words, start, completed):
    offered = ShellComplete(cli, {}, "vidtag", "_VIDTAG_COMPLETE").get_completions(words, start)
    assert [item.value for item in offered] == [completed]
