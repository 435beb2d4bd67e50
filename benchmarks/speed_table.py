"""Prints the first table of docs/speed.md: whole processes with default settings, in turns with a peer.

Both peers take `VIDEO --tags "a,b"`. FOOTAGE is the folder that footage.py made.
"""

import argparse
import json
import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import vidtag
from speed import TAGS, measure

PICTURES_ONLY = ("--text-sources", "")
ENCODINGS = {
    "360p H.264": "10min-360p.mp4",
    "720p H.264": "10min-720p.mp4",
    "1080p H.264": "10min-1080p.mp4",
    "720p VP9": "10min-720p-vp9.webm",
    "720p AV1": "10min-720p-av1.mp4",
}
# Like `TAGS`, none is in the built-in vocabulary. A tag's vector is cached, so each rerun has its own.
ABSENT_TAGS = (
    "marimba band,hay barn,ice cavern,tram depot,pottery kiln,canal lock,bee smoker,salt pans",
    "oboe reed,chess clock,abacus beads,yak herd,sewing box,stamp album,loom shuttle,anvil horn",
)
DOUBTFUL_TAGS = "ski jacket,sun lotion,dinner date,space rocket,soccer player,wild horses,sea birds,red hair"


def localize(video: Path, tags: str, *options: str) -> tuple[float, float]:
    return measure(
        [sys.executable, "-m", "vidtag", "localize", str(video), "--tags", tags, "--json", *options]
    )


def in_turns(label: str, videos: dict[Path, str], peer: Sequence[str], *options: str) -> None:
    ours, theirs = [], []
    for video, tags in videos.items():
        ours.append(localize(video, tags, "--fresh", *options))
        theirs.append(measure([*peer, str(video), "--tags", tags]))
    print_row(label, ours, theirs)


def print_row(
    label: str, ours: list[tuple[float, float]], theirs: Sequence[tuple[float, float]] = ()
) -> None:
    """The runs' total seconds, and their highest peak of memory."""
    seconds, peer_seconds = (sum(time for time, _ in runs) for runs in (ours, theirs))
    memory, peer_memory = (
        f"{max(peak for _, peak in runs):,.0f} MB" if runs else "" for runs in (ours, theirs)
    )
    compared = [f"{peer_seconds:.1f} s", f"{peer_seconds / seconds:.1f}"] if theirs else ["", ""]
    print("|", " | ".join([label, f"{seconds:.1f} s", *compared, memory, peer_memory]), "|", flush=True)


def main(footage: Path, talk: Path, peer: list[str], hearing_peer: list[str]) -> None:
    talks = {
        talk / name: ",".join(v["tags"]) for name, v in json.loads((talk / "truth.json").read_bytes()).items()
    }
    # Neither side should pay for a cold disk, or for what it does only once.
    warm_up = min(talks, key=lambda path: path.stat().st_size)
    localize(warm_up, TAGS)
    measure([*hearing_peer, str(warm_up), "--tags", TAGS])

    print("| work | vidtag | peer | times as fast | vidtag's memory | peer's memory |")
    print("|---|" + "--:|" * 5)
    in_turns(f"{len(talks)} talks, one command each", talks, hearing_peer)
    in_turns("10 min of speech over slides, 720p", {footage / "10min-speech.mp4": TAGS}, hearing_peer)
    in_turns("The same, with captions", {footage / "10min-captions.mp4": TAGS}, hearing_peer)
    for label, name in ENCODINGS.items():
        in_turns(f"10 min, pictures only, {label}", {footage / name: TAGS}, peer, *PICTURES_ONLY)
    busy = footage / ENCODINGS["720p H.264"]
    print_row(
        "The speech again, with eight other tags", [localize(footage / "10min-speech.mp4", ABSENT_TAGS[0])]
    )
    print_row("The 720p H.264 again, with eight other tags", [localize(busy, ABSENT_TAGS[1], *PICTURES_ONLY)])
    print_row("The same, with tags that get second looks", [localize(busy, DOUBTFUL_TAGS, *PICTURES_ONLY)])
    print_row("2 hours at 360p, seen, heard and read", [localize(footage / "2h-360p.mp4", TAGS, "--fresh")])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("talk", type=Path)
    parser.add_argument("--peer", type=shlex.split, required=True, help="a script that looks at pictures")
    parser.add_argument(
        "--hearing-peer", type=shlex.split, required=True, help="one that also hears and reads"
    )
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"VIDTAG_MODELS": str(vidtag.home("models")), "VIDTAG_HOME": home}
        main(**vars(parser.parse_args()))
