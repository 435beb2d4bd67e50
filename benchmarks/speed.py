"""Times whole processes in turns: vidtag, a peer script and a bare decode. Prints a Markdown table.

The peer takes `VIDEO --tags "a,b"`. Give its command at the faster of its settings:

    speed.py --peer "other-venv/bin/python script.py --bf16" footage/10min-*.mp4
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

# None is in the built-in vocabulary, whose vectors ship ready-made.
TAGS = "snow tubing,red jacket,beach towel,barbell,matcha,rally car,violinist,fans,sand castle,old town"
DECODE = """
import av, sys
with av.open(sys.argv[1]) as container:
    container.streams.video[0].thread_type = "AUTO"
    for frame in container.decode(video=0):
        pass
"""


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {shlex.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def medians(commands: dict[str, list[str]], runs: int) -> dict[str, tuple[float, float]]:
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: (statistics.median(r[name][0] for r in rounds), max(r[name][1] for r in rounds))
        for name in commands
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--with", dest="extra", type=shlex.split, default=[], help="more options for vidtag")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("| video | vidtag | peer | times as fast | bare decode | vidtag's memory | peer's memory |")
    print("|---|" + "--:|" * 6)
    for video in map(str, arguments.videos):
        localize = ["localize", video, "--tags", TAGS, "--fresh", "--json", *arguments.extra]
        commands = {
            "vidtag": [sys.executable, "-m", "vidtag", *localize],
            "decode": [sys.executable, "-c", DECODE, video],
        }
        if arguments.peer:
            commands["peer"] = [*arguments.peer, video, "--tags", TAGS]
        found = medians(commands, arguments.runs)
        (ours, memory), (peer, peer_memory) = found["vidtag"], found.get("peer", (float("nan"),) * 2)
        cells = f"{ours:.1f} s", f"{peer:.1f} s", f"{peer / ours:.1f}", f"{found['decode'][0]:.1f} s"
        row = " | ".join([Path(video).name, *cells, f"{memory:,.0f} MB", f"{peer_memory:,.0f} MB"])
        print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()
