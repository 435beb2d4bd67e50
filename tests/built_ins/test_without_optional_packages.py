"""Some platforms have no wheel of OpenTimelineIO or Deno."""

import subprocess
import sys

import vidtag
from results import wildlife

WITHOUT_THEM = """
import sys
sys.modules.update(opentimelineio=None, otio_fcp_adapter=None, deno=None)
"""


def run_without_them(code, *arguments):
    command = [sys.executable, "-c", WITHOUT_THEM + code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_only_final_cut_7_needs_opentimelineio(tmp_path):
    vidtag.export(wildlife(), saved := tmp_path / "x.json")
    export = "from vidtag.commands import main; main()", "export", saved
    files = [tmp_path / f"x.{ending}" for ending in ("otio", "edl", "fcpxml")]
    assert run_without_them(*export, *(f"-o{file}" for file in files)).returncode == 0
    assert all("koala" in file.read_text("utf-8") for file in files)
    refusal = run_without_them(*export, "-o", tmp_path / "x.xml")
    (line,) = refusal.stderr.splitlines()
    assert refusal.returncode == 1
    assert "needs OpenTimelineIO" in line


def test_the_advice_on_javascript_asks_for_no_wheel_of_deno():
    warn = "from vidtag_plugins.sources.messages import Messages; Messages().warning(sys.argv[1])"
    advice = run_without_them(warn, "No supported JavaScript runtime could be found").stderr
    assert 'Install Deno from deno.com, and run: pip install -U "yt-dlp[default]"' in advice
