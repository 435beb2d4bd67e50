"""Recognising subtitles that hold something other than speech."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from vidtag import everyday_words, tag_key
from vidtag_plugins.exporters.subtitles import ROW_LABELS
from vidtag_plugins.text_sources.captions.cues import Cue

_MENTION_LABELS = (ROW_LABELS["said"], ROW_LABELS["written"])
_MIN_TAG_SHARE = 0.7
_MAX_TAG_WORDS = 4
# Captions that show one word at a time repeat their words too, but in cues shorter than this.
_MIN_TAG_CUE_SECONDS = 1.5
_MAX_DIGIT_SHARE = 0.25
_MIN_TELEMETRY_DIGITS = 30


def is_tag_export(cues: Sequence[Cue], video_tags: Sequence[str]) -> bool:
    """Whether these are vidtag's own subtitles, which name tags.

    They lack their mark if an earlier version wrote them or another program converted them. They are then
    known by their form: cues that never overlap, with a list of tags in each row, and a label before
    every list but that of the tags that are seen.
    """
    if not all(row.startswith(_MENTION_LABELS) for cue in cues for row in cue.rows[1:]):
        return False
    if any(before.end > after.start for before, after in pairwise(cues)):
        return False
    return _tag_share(cues, video_tags) >= _MIN_TAG_SHARE


def is_telemetry(cues: Sequence[Cue]) -> bool:
    """Whether the cues are mostly numbers, as in the SRT files that drones and dashcams write."""
    characters = [character for cue in cues for character in cue.text if character.isalnum()]
    digits = sum(map(str.isdigit, characters))
    return digits >= _MIN_TELEMETRY_DIGITS and digits > _MAX_DIGIT_SHARE * len(characters)


def _tag_share(cues: Sequence[Cue], video_tags: Sequence[str]) -> float:
    """The share of the comma-separated items that are labelled or known as tags, or that recur as tags do."""
    known = {tag_key(tag) for tag in (*video_tags, *everyday_words())}
    lists = [(cue, row.split(", ")) for cue in cues for row in cue.rows]
    counts = Counter(item for _, items in lists for item in items)
    tags = 0
    for cue, items in lists:
        could_be_list = len(items) > 1 or cue.end - cue.start >= _MIN_TAG_CUE_SECONDS
        for item in items:
            if item in video_tags or items[0].startswith(_MENTION_LABELS):
                tags += 1
            elif item[-1:].isalnum() and len(item.split()) <= _MAX_TAG_WORDS:
                tags += tag_key(item) in known or (could_be_list and counts[item] > 1)
    return tags / max(1, counts.total())
