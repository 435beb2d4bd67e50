"""Where a model's files are: in a folder that the user names, or fetched once from the model hub."""

from pathlib import Path

from vidtag import VidtagError, download_model, expect_model, home
from vidtag_plugins.features.siglip.model import Model

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.model"


def file_bytes(model: Model) -> dict[str, int]:
    return {TOKENIZER: 4_241_003, WEIGHTS: model.weights_bytes}


def own_folder(model: Model) -> Path:
    return home("models") / f"siglip2-{model.revision[:8]}"


def expect(model: Model) -> None:
    """Count the model, if it is still to be fetched, in the size that is given before the first download."""
    expect_model(model.revision, file_bytes(model), own_folder(model), label=model.label)


def locate(model: Model, folder: Path | None = None) -> Path:
    """The folder that holds the model's files: the user's, or else vidtag's own, filled on first use."""
    if folder is None:
        remedy = f"Check the connection, or name a copy with --set {model.plugin}.folder=DIR."
        files, folder = file_bytes(model), own_folder(model)
        return download_model(
            model.repository, model.revision, files, folder, label=model.label, remedy=remedy
        )
    for name, size in file_bytes(model).items():
        if not (path := folder / name).is_file() or path.stat().st_size != size:
            raise VidtagError(
                f"{path} is missing or incomplete. Get it from huggingface.co/{model.repository}."
            )
    return folder
