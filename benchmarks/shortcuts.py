"""What the decoder's shortcuts cost in accuracy on a folder of labelled videos, and what they save.

usage: shortcuts.py VIDEOS WORDS

Few labelled videos are large enough to have their loop filter skipped, so one row skips it at every size.
That overstates the harm, as blocks vanish when a large frame is scaled down.
"""

import os
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import vidtag
from vidtag.video import decoding
from vidtag_plugins.detectors.transitions import TransitionDetector

VARIANTS = {
    "the default": nullcontext(),
    "every frame decoded": patch.object(TransitionDetector, "skips_frames", False),
    "no loop filter at any size": patch.object(decoding, "NO_LOOP_FILTER_LINES", 0),
}
FIGURES = ("f1", "decoys_claimed", "correct_suggestions", "boundary_f1")


def main(videos: Path, words: Path) -> None:
    print(
        "| decoding | processor seconds |", " | ".join(FIGURES), "|\n|---" + "|--:" * (1 + len(FIGURES)) + "|"
    )
    for name, variant in VARIANTS.items():
        began = time.process_time()
        with variant, tempfile.TemporaryDirectory() as home, patch.dict(os.environ, VIDTAG_HOME=home):
            [report] = vidtag.evaluate(videos, text_sources=[], vocabulary=words).methods.values()
        figures = (f"{report.figures[figure]:.3f}" for figure in FIGURES)
        print("|", " | ".join([name, f"{time.process_time() - began:.0f}", *figures]), "|", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    os.environ["VIDTAG_MODELS"] = str(vidtag.home("models"))  # no variant may leave its vectors in the cache
    main(*map(Path, sys.argv[1:]))
