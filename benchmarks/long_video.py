"""The verdicts on present and absent tags in 20 minutes of joined clips.

usage: long_video.py DATASET FOOTAGE      FOOTAGE is the folder that footage.py made from DATASET
"""

import sys
from collections import Counter
from pathlib import Path

import vidtag
from footage import ffmpeg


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
    for name, tags in groups.items():
        result = vidtag.localize(video, sorted(tags), vocabulary=[], corrections=False)
        print(f"{len(tags)} {name} tags:", dict(Counter(tag.verdict for tag in result)))
        for tag in result.seen if name == "absent" else ():
            best = result.keyframes[max(tag.scores, key=tag.scores.__getitem__)]
            print(f"  {tag.tag}: {tag.best_score:.2f} at {best.time:.1f} s")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
