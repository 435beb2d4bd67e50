"""The plugins that the host uses for a fixed purpose. `data/methods.toml` names them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from vidtag.plugins.settings import built_in_table


@dataclass(frozen=True)
class Roles:
    vocabulary_filters: Sequence[str]
    """The filters that decide which tags of a photo collection are words."""
    threshold_evaluators: Sequence[str]
    """The evaluators whose figures are plotted against the threshold."""
    category_evaluators: Sequence[str]
    """The evaluators that fill the table by category and threshold."""
    own_tag_evaluators: Sequence[str]
    """The evaluators that fill the tables by tag."""
    tags_kept_evaluator: str
    """The evaluator whose figures are plotted against the number of tags that a photo keeps."""
    picture_refiner: str
    """The refiner that is taught the pictures of a search, as its `teach` is taught corrections."""
    photo_folder_source: str
    """The photo source that is given --photos as its `path`."""
    photo_services: Sequence[str]
    """The photo sources for a run that chooses none. The first that is available is used."""


@cache
def roles() -> Roles:
    return Roles(**built_in_table("roles"))
