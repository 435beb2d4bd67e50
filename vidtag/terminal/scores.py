"""Times, scores and counts as people read them."""

from vidtag.core.result import Scale


def score_text(score: float, scale: Scale) -> str:
    if scale == "probability":
        return f"{min(score, 0.99):.0%}"  # a model is never certain
    return f"{round(score, 1):g}" if scale == "votes" else f"{score:.3f}"
