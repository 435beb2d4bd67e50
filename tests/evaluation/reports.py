"""The labels of the videos of flat colours, and readers for the JSON of a report."""

import json
from pathlib import Path

PLUGIN = Path(__file__).with_name("paints.py")
VIDEOS = {"one.mp4": ["red", "blue"], "two.mp4": ["green", "yellow", "blue"]}
TRUTH = """video,category,tag,start,end,input
one.mp4,Music,red,0,2,
one.mp4,Music,green,,,
two.mp4,Sports,green,0:00,0:02,
two.mp4,Sports,blue,0:04,0:06,no
"""


def figures(outcome):
    return json.loads(outcome.stdout)


def whole_table(document, title):
    (found,) = [table for table in document["tables"] if table["title"] == title]
    return found


def table(document, title):
    """The cells of each row, by its name."""
    return {row[0]: row[1:] for row in whole_table(document, title)["rows"]}
