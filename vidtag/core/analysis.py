"""All that is known of a video before any tag. It is what gets cached, indexed and sent between machines."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidtag.core.collection import Block, Collection
from vidtag.core.result import Keyframe, Shot
from vidtag.core.timed_text import Transcript


@dataclass(frozen=True)
class Timeline:
    """What one pass over a video's frames finds."""

    duration: float
    shots: tuple[Shot, ...]
    keyframes: tuple[Keyframe, ...]
    frame_rate: float | None = None
    width: int | None = None
    height: int | None = None
    timecode: str | None = None
    damage: str | None = None
    """A sentence on where and why decoding stopped, if it did not reach the end."""
    picture_start: float = 0.0
    """The seconds on the player's clock at which the first frame shows."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """A video's shots, its keyframes with their thumbnails and vectors, and its timed text."""

    fingerprint: str
    timeline: Timeline
    blocks: Mapping[str, Block]
    thumbnails: Sequence[bytes]
    sha256: str = ""
    """Of the whole file."""
    transcripts: Sequence[Transcript] = ()
    """What the text sources gave. Each is cached apart from the rest."""

    def collection(self, tags: Sequence[str] = ()) -> Collection:
        """The keyframes, each carrying `tags`."""
        keyframes = self.timeline.keyframes
        video = self.sha256 or self.fingerprint
        return Collection(
            ids=[f"{video}@{keyframe.time}" for keyframe in keyframes],
            blocks=self.blocks,
            tags=[tuple(tags)] * len(keyframes),
            videos=[video] * len(keyframes),
            shots=np.array([keyframe.shot for keyframe in keyframes], dtype=np.intp),
            times=np.array([keyframe.time for keyframe in keyframes]),
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        facts = {
            "fingerprint": self.fingerprint,
            "sha256": self.sha256,
            "timeline": asdict(self.timeline),
            "blocks": [[name, block.metric, block.model, block.boxes] for name, block in self.blocks.items()],
            "thumbnail_sizes": [len(thumbnail) for thumbnail in self.thumbnails],
        }
        arrays: dict[str, NDArray[Any]] = {
            "facts": np.frombuffer(json.dumps(facts).encode(), np.uint8),
            "thumbnails": np.frombuffer(b"".join(self.thumbnails), np.uint8),
        }
        for number, block in enumerate(self.blocks.values()):
            arrays[f"vectors{number}"] = block.vectors
            if block.regions is not None:
                arrays[f"regions{number}"] = block.regions
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Analysis:
        facts = json.loads(arrays["facts"].tobytes())
        timeline = facts["timeline"]
        timeline["shots"] = tuple(Shot(**shot) for shot in timeline["shots"])
        timeline["keyframes"] = tuple(Keyframe(**keyframe) for keyframe in timeline["keyframes"])
        blocks = {}
        for number, (name, metric, model, boxes) in enumerate(facts["blocks"]):
            vectors, regions = arrays[f"vectors{number}"], arrays.get(f"regions{number}")
            blocks[name] = Block(vectors, metric, model, regions, tuple(map(tuple, boxes)))
        offsets = pairwise(accumulate(facts["thumbnail_sizes"], initial=0))
        thumbnails = [arrays["thumbnails"][start:end].tobytes() for start, end in offsets]
        return cls(facts["fingerprint"], Timeline(**timeline), blocks, thumbnails, facts["sha256"])
