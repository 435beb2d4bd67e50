"""Shot detectors."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_detectors() -> Offer:
    return {
        "transitions": f"{__name__}.transitions:TransitionDetector",
        "adaptive": f"{__name__}.pyscenedetect:Adaptive",
        "content": f"{__name__}.pyscenedetect:Content",
        "hash": f"{__name__}.pyscenedetect:Hash",
        "histogram": f"{__name__}.pyscenedetect:Histogram",
        "threshold": f"{__name__}.pyscenedetect:Threshold",
    }
