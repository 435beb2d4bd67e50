"""Where the model's files are: in a folder that the user names, or fetched once from the model hub."""

from pathlib import Path

from vidtag import VidtagError, download_model, home
from vidtag_plugins.features.siglip.model import REPOSITORY, REVISION

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.model"
FILE_BYTES = {TOKENIZER: 4_241_003, WEIGHTS: 1_500_800_904}


def own_folder() -> Path:
    return home("models") / f"siglip2-{REVISION[:8]}"


def locate(folder: Path | None) -> Path:
    """The folder that holds the model's files: the user's, or else vidtag's own, filled on first use."""
    if folder is None:
        remedy = "Check the connection, or name a copy with --set siglip2.folder=DIR."
        return download_model(REPOSITORY, REVISION, FILE_BYTES, own_folder(), label="SigLIP 2", remedy=remedy)
    if lacking := missing(folder):
        raise VidtagError(
            f"{folder / lacking[0]} is missing or incomplete. Get it from huggingface.co/{REPOSITORY}."
        )
    return folder


def missing(folder: Path) -> list[str]:
    paths = {folder / name: size for name, size in FILE_BYTES.items()}
    return [path.name for path, size in paths.items() if not path.is_file() or path.stat().st_size != size]
