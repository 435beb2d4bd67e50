"""Tag filters."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_filters() -> Offer:
    return {
        "rules": f"{__name__}.rules:Rules",
        "sensitive": f"{__name__}.sensitive:Sensitive",
        "visual": f"{__name__}.visual:Visual",
        "wordnet": f"{__name__}.wordnet:WordNet",
    }
