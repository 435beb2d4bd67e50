"""How often tags are called seen in 20 minutes of joined clips, with and without the long-video rule.

usage: long_video.py DATASET FOOTAGE      FOOTAGE is the folder that footage.py made from DATASET
"""

import sys
from pathlib import Path
from unittest.mock import patch

import vidtag
from footage import ffmpeg
from vidtag_plugins.refiners.default import context


def main(dataset: Path, footage: Path) -> None:
    # The clips come again, mirrored, to fill the 20 minutes.
    clips = ["-f", "concat", "-i", footage / "parts" / "list.txt"]
    joining = "-filter_complex [1]hflip[again];[0][again]concat,scale=640:360 -t 1200 -preset ultrafast"
    video = ffmpeg(footage / "20min-360p.mp4", joining, *clips, *clips)

    every = vidtag.read_dataset(dataset).labels.values()
    moments = [moment for labels in every for moment in labels.moments]
    visible = {tag.casefold() for moment in moments for tag in moment.visible}
    unsure = {tag.casefold() for moment in moments for tag in moment.unsure}
    groups = {
        "absent": {tag.casefold() for labels in every for tag in labels.decoys} - visible - unsure,
        "present": {tag.casefold() for labels in every for tag in labels.tags} & visible,
    }
    for rule, weight in {"with": context.PRESENT_SHARE_WEIGHT, "without": 1e9}.items():
        with patch.object(context, "PRESENT_SHARE_WEIGHT", weight):
            for name, tags in groups.items():
                result = vidtag.localize(video, sorted(tags), vocabulary=[], corrections=False)
                print(f"{rule} the rule, {name} tags: {len(result.seen)} of {len(tags)} seen", end="")
                print(f" ({', '.join(tag.tag for tag in result.seen)})" if name == "absent" else "")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
