"""Reading the library's corrections into the `CorrectionSet` that a run is handed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sqlite_utils import Database

from vidtag.core.arrays import unit
from vidtag.core.clock import shifted
from vidtag.core.collection import Block
from vidtag.core.corrections import Correction, CorrectionSet, Example
from vidtag.core.tags import tag_key
from vidtag.library import corrections, vectors
from vidtag.library.database import reading
from vidtag.library.upgrading import OpenedFile, upgrade_for_file, upgraded_corrections
from vidtag.plugins.settings import Settings
from vidtag.support.errors import VidtagError, one_line


def load_corrections(settings: Settings, video: Path) -> CorrectionSet:
    """The corrections for a run on the file `video`. If the library is unusable, only a notice."""
    path = settings.library_file
    try:
        if not (settings.corrections and path.exists()):
            return CorrectionSet()
        file = upgrade_for_file(path, video)
        with reading(path) as db:
            return read_corrections(db, file)
    except VidtagError as error:
        cause = str(error)
    except (OSError, ValueError, TypeError) as error:  # SQLite does not notice damage within a value
        cause = f"Cannot use the library {path} ({one_line(error)}). Check it, or restore a backup."
    return CorrectionSet(notices=[f"Your corrections could not be read, so none were applied. {cause}"])


def read_corrections(db: Database, file: OpenedFile | None = None) -> CorrectionSet:
    """Every correction with its examples. Those of an opened `file` are on the player's clock."""
    # There are any only if the library could not be written.
    upgraded = {correction.id: correction for correction in upgraded_corrections(db, file)} if file else {}
    made = [upgraded.get(correction.id, correction) for correction in corrections.read(db)]
    by_subject: dict[tuple[str, str], list[Correction]] = {}
    for correction in (each for each in made if each.kind == "seen"):
        by_subject.setdefault((correction.video, tag_key(correction.tag)), []).append(correction)

    examples = []
    for history in by_subject.values():
        for place, correction in enumerate(history):
            delay = (correction.picture_start or 0) if correction.id in upgraded else 0
            later = history[place + 1 :]
            examples += [each for each in _examples(db, correction, delay) if not _is_overruled(each, later)]
    return CorrectionSet(made, examples)


def _is_overruled(example: Example, later: Sequence[Correction]) -> bool:
    return any(correction.start <= example.time < correction.end for correction in later)


def _examples(db: Database, correction: Correction, delay: float) -> Iterator[Example]:
    sql = "select likeness_to_rest from corrections where id = ?"
    (likeness,) = db.execute(sql, [correction.id]).fetchone()
    video = correction.sha256 or correction.video
    for time, shot, blob, model, dimensions, boxes in db.execute(
        "select time, shot, directions, model, dimensions, boxes from examples join models on model = id"
        " where correction = ? order by model, time",
        [correction.id],
    ):
        views = np.frombuffer(blob, np.int8).reshape(1, -1, dimensions)
        block = Block(unit(views[:, 0]), model=model)
        if views.shape[1] > 1:
            block = replace(block, regions=views[:, 1:], boxes=vectors.boxes_in(boxes, views.shape[1] - 1))
        yield Example(correction.tag, correction.present, video, shifted(time, delay), shot, block, likeness)
