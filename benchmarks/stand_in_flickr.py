"""Run a command while stand-ins for Flickr and Openverse serve a tagged photo folder on loopback.

usage: stand_in_flickr.py PHOTOS COMMAND...

The command gets VIDTAG_CONFIG and FLICKR_API_KEY, so `vidtag ... --online` uses the stand-ins. The
stand-in Wikipedia and video site are empty, so the expanders add nothing.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from stand_ins import KEY, StandIns


def main(photos: str, *command: str) -> int:
    with StandIns(Path(photos)) as services, tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.write_text(services.config(), encoding="utf-8")
        settings = {"VIDTAG_CONFIG": str(config), "FLICKR_API_KEY": KEY, "VIDTAG_CONTACT": "a benchmark"}
        status = subprocess.call(command, env=os.environ | settings)
        counts = ", ".join(f"{name} {len(requests)}" for name, requests in services.requests.items())
        print(f"Requests: {counts or 'none'}", file=sys.stderr)
        return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
