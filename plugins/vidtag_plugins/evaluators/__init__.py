"""Evaluators."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_evaluators() -> Offer:
    return {
        "f1": f"{__name__}.own_tags:F1",
        "temporal-iou": f"{__name__}.own_tags:TemporalIoU",
        "own-tag-map": f"{__name__}.average_precision:OwnTagAveragePrecision",
        "absent-tags": f"{__name__}.own_tags:AbsentTags",
        "found-tags": f"{__name__}.evidence:FoundTags",
        "evidence-times": f"{__name__}.evidence:EvidenceTimes",
        "accuracy": f"{__name__}.accuracy:Accuracy",
        "word-recall": f"{__name__}.accuracy:WordRecall",
        "f-scores": f"{__name__}.f_scores:FScores",
        "map": f"{__name__}.average_precision:MeanAveragePrecision",
        "ranking": f"{__name__}.ranking:Ranking",
        "boundary-f1": f"{__name__}.boundaries:BoundaryF1",
        "calibration": f"{__name__}.calibration:Calibration",
    }
