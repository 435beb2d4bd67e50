"""Refiners."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_refiners() -> Offer:
    return {
        "default": f"{__name__}.default.refiner:Default",
        "combined": f"{__name__}.combined.refiner:Combined",
        "taught": f"{__name__}.taught:Taught",
        "user-tags": f"{__name__}.user_tags:UserTags",
        "frequency": f"{__name__}.frequency:Frequency",
        "slt": f"{__name__}.label_transfer:LabelTransfer",
        "slt-lasso": f"{__name__}.lasso_transfer:LassoTransfer",
        "reliable-tags": f"{__name__}.reliable_tags:ReliableTags",
        "tagrel": f"{__name__}.tag_relevance:TagRelevance",
        "tagrel-fusion": f"{__name__}.fusion:Fusion",
        "tagprop": f"{__name__}.tagprop:TagProp",
        "fisher": f"{__name__}.fisher:FisherSvm",
        "cooccurrence": f"{__name__}.cooccurrence:Cooccurrence",
        "ridge": f"{__name__}.ridge:Ridge",
        "rwr": f"{__name__}.rwr:RandomWalk",
        "rwtr": f"{__name__}.rwtr:TagRanking",
        "trvsc": f"{__name__}.trvsc:Consistency",
        "lres": f"{__name__}.lres:LowRank",
        "mpmf": f"{__name__}.mpmf:Factorisation",
        "rmtf": f"{__name__}.rmtf:TensorFactorisation",
        "tag-graphs": f"{__name__}.tag_graphs:TagGraphs",
        "synsets": f"{__name__}.synsets:VisualSynsets",
        "suggestion-score": f"{__name__}.suggestion_score:SuggestionScore",
        "smoothing": f"{__name__}.smoothing:Smoothing",
        "mil": f"{__name__}.mil:MultipleInstance",
        "shottagger": f"{__name__}.shottagger:ShotTagger",
        "video-detectors": f"{__name__}.video_detectors:VideoDetectors",
        "bipartite": f"{__name__}.bipartite:Bipartite",
        "concepts": f"{__name__}.concepts:ConceptSpace",
    }
