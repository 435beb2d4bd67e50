"""Made-up results in which tags are said and written."""

from dataclasses import replace

from results import made_up
from vidtag import Mention, TagResult
from vidtag.scoring.verdicts import with_tags


def with_mentions(result, mentions, possible=()):
    """`mentions` and `possible` are by tag. A tag that the result lacks is added to its own."""
    tags = {tag.tag: tag for tag in (*result.tags, *result.near_misses)}
    for field, by_tag in (("mentions", mentions), ("possible_mentions", possible)):
        for name, own in dict(by_tag).items():
            tag = tags.get(name, TagResult(name, "video", "not-seen"))
            tags[name] = replace(tag, checked=("seen", "said", "written"), **{field: tuple(own)})
    return with_tags(result, list(tags.values()))


def talk(**facts):
    """A minute of picture and more of sound. One tag is seen, two are mentioned, and one is unsure."""
    mentions = {
        "koala": [Mention("said", 4, 4.4, 0.95, "this koala sleeps")],
        "Tasmania": [Mention("written", 4, 30, 0.99, "Hobart, Tasmania")],
        "Ann Lee": [
            Mention("said", 40, 41, 0.9, "I am Ann Lee"),
            Mention("said", 64, 65, 0.8, "bye, Ann Lee"),
        ],
    }
    possible = {"wombat": [Mention("said", 50, 51, 0.4, "a warm bat")]}
    return with_mentions(made_up([0, 20, 60], {"koala": [0.9, 0]}, **facts), mentions, possible)
