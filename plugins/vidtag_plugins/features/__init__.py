"""Feature extractors."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_features() -> Offer:
    return {
        "siglip2": f"{__name__}.siglip.extractor:Siglip2",
        "siglip2-large": f"{__name__}.siglip.extractor:Siglip2Large",
        "correlogram": f"{__name__}.correlogram:Correlogram",
        "edge-histogram": f"{__name__}.edge_histogram:EdgeHistogram",
        "top-sift": f"{__name__}.top_sift:TopSift",
        "colour-moments": f"{__name__}.colour_moments:ColourMoments",
        "wavelet-texture": f"{__name__}.wavelet_texture:WaveletTexture",
        "edge-directions": f"{__name__}.edge_directions:EdgeDirections",
        "gist": f"{__name__}.gist:Gist",
    }
