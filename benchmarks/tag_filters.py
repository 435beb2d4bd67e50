"""What the default filters do to a data set's tags.

python benchmarks/tag_filters.py DATASET [INFO_JSON_FOLDER]

DATASET holds a truth.json. The tags of each .info.json in the second folder are listed with their fate.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from vidtag import Settings, Tag, read_text, tag_key
from vidtag.plugins.engine import Engine
from vidtag_plugins.filters.visual import labelled_tags
from vidtag_plugins.sources.info import video_from_info


def measure(engine: Engine, dataset: Path) -> None:
    kinds = defaultdict(list)
    for video in json.loads(read_text(dataset / "truth.json")).values():
        visible = {word for moment in video["moments"] for word in moment["visible"]}
        groups = {"visible": visible, "decoys": video["decoys"], "nonvisual": video["nonvisual"]}
        for tag in engine.filter_tags([Tag(text) for text in video["tags"]]):
            kinds[next((kind for kind in groups if tag.text in groups[kind]), "unsure")].append(tag)
    listed = set(map(tag_key, labelled_tags()))
    for kind, tags in sorted(kinds.items()):
        unlisted = [tag for tag in tags if tag_key(tag.query) not in listed]
        print(
            f"{kind}: {share_filtered(tags)} filtered; not in the labelled list: {share_filtered(unlisted)}"
        )
        if mistakes := [tag.text for tag in tags if (tag.reason is None) == (kind == "nonvisual")]:
            print(f"  {'kept' if kind == 'nonvisual' else 'filtered'}: {', '.join(mistakes)}")


def share_filtered(tags: list[Tag]) -> str:
    return f"{sum(tag.reason is not None for tag in tags)} of {len(tags)}"


def show(engine: Engine, path: Path) -> None:
    video = video_from_info(json.loads(read_text(path)), path.name, path, public=False)
    print(f"\n{path.name}")
    for tag in engine.filter_tags([Tag(text) for text in video.tags], video):
        print(f"  {tag.text:45} {tag.reason or '-> ' + tag.query}")


if __name__ == "__main__":
    default = Engine(Settings())
    measure(default, Path(sys.argv[1]))
    for folder in sys.argv[2:]:
        for sidecar in sorted(Path(folder).glob("*.info.json")):
            show(default, sidecar)
