"""How good a tag a phrase that is said or written would make."""

import json
import math
from functools import cache
from importlib.resources import files

from vidtag.scoring.matching.calibration import Weights, probability
from vidtag.scoring.phrases.content import KNOWN_ZIPF, VideoContent
from vidtag.scoring.phrases.lexicon import look_up
from vidtag.scoring.phrases.phrases import Phrase
from vidtag.scoring.phrases.screen import SMALL
from vidtag.scoring.suggesting.pictured import noun_entry

Signals = dict[str, float]

_ORDINARY_ZIPF = 4.3
_TERMS_OF_A_SHORT_VIDEO = 500
"""In more text than this, a phrase needs more uses to stand out as much."""
_OPENING_SECONDS = 8.0
_LONGEST_SHOWING = 60.0


@cache
def fitted_weights() -> Weights:
    """Those that `benchmarks/fit_suggestions.py` wrote."""
    return json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))


def worded_usefulness(phrase: Phrase, content: VideoContent, picture_fit: float = 0) -> float:
    """From 0 to 1."""
    return probability(signals_of(phrase, content, picture_fit), fitted_weights())


def signals_of(phrase: Phrase, content: VideoContent, picture_fit: float) -> Signals:
    return _of_wording(phrase) | _of_uses(phrase, content) | {"fits the pictures": picture_fit}


def _of_wording(phrase: Phrase) -> Signals:
    terms = phrase.terms
    keys = [term.key for term in terms]
    is_english = any(use.clause.language == "en" for use in phrase.uses)
    head = noun_entry(keys if is_english else [])
    is_compound = is_english and len(terms) > 1 and look_up(" ".join(keys)) is not None
    is_description = terms[0].part == "modifier" or (is_english and keys[0].endswith("ing"))
    return {
        "rarity": _ORDINARY_ZIPF - max(KNOWN_ZIPF, min(term.zipf for term in terms)),
        "one ordinary word": len(terms) == 1 and terms[0].zipf > _ORDINARY_ZIPF and head.subject <= 0,
        "several words": len(terms) > 1,
        "further words": max(0, len(terms) - 2),
        "compound": is_compound,
        "description": is_description and not is_compound,
        "use as a tag": head.use,
        "subject": head.subject,
    }


def _of_uses(phrase: Phrase, content: VideoContent) -> Signals:
    uses = phrase.uses
    said = [use for use in uses if use.clause.kind == "said"]
    captioned = [use for use in uses if use.is_passing and use.clause.block]
    shown = [use.clause.block for use in uses if use.clause.block and not use.is_passing]
    size = max((block.size for block in shown), default=0)
    seconds = min(sum(block.seconds for block in shown), _LONGEST_SHOWING)
    dilution = math.sqrt(max(1, content.term_count / _TERMS_OF_A_SHORT_VIDEO))
    return {
        "repetition": math.log(max(len(said), len(captioned), 1) / dilution),
        "size and time on screen": min(size / SMALL, 2) * math.log1p(seconds) / 4,
        "heading": any(use.is_heading for use in uses),
        "said and written": 0 < len(said) < len(uses),
        "in the opening": min(use.start for use in uses) < _OPENING_SECONDS,
        "stands alone": math.sqrt(sum(use.is_whole for use in uses) / len(uses)),
        "name": sum(use.is_name for use in uses) / len(uses),
    }
