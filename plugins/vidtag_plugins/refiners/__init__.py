"""Refiners."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_refiners() -> Offer:
    return {
        "default": f"{__name__}.default.refiner:Default",
        "combined": f"{__name__}.combined:Combined",
        "taught": f"{__name__}.taught:Taught",
        "user-tags": f"{__name__}.user_tags:UserTags",
        "frequency": f"{__name__}.frequency:Frequency",
        "slt": f"{__name__}.label_transfer:LabelTransfer",
        "tagrel": f"{__name__}.tag_relevance:TagRelevance",
        "tagrel-fusion": f"{__name__}.fusion:Fusion",
        "tagprop": f"{__name__}.tagprop:TagProp",
        "fisher": f"{__name__}.fisher:FisherSvm",
        "cooccurrence": f"{__name__}.cooccurrence:Cooccurrence",
        "ridge": f"{__name__}.ridge:Ridge",
    }
