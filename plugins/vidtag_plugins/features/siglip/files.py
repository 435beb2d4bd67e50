"""Where the model's files are: in a folder that the user names, or fetched once from the model hub."""

import logging
import os
import shutil
from pathlib import Path
from typing import Any

from vidtag import VidtagError, home, log, progress
from vidtag_plugins.features.siglip.model import REPOSITORY, REVISION

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.model"
FILE_BYTES = {TOKENIZER: 4_241_003, WEIGHTS: 1_500_800_904}


def own_folder() -> Path:
    return home("models") / f"siglip2-{REVISION[:8]}"


def locate(folder: Path | None) -> Path:
    """The folder that holds the model's files: the user's, or else vidtag's own, filled on first use."""
    if folder is None:
        if missing(own_folder()):
            _download(own_folder())
        return own_folder()
    if lacking := missing(folder):
        raise VidtagError(
            f"{folder / lacking[0]} is missing or incomplete. Get it from huggingface.co/{REPOSITORY}."
        )
    return folder


def missing(folder: Path) -> list[str]:
    paths = {folder / name: size for name, size in FILE_BYTES.items()}
    return [path.name for path, size in paths.items() if not path.is_file() or path.stat().st_size != size]


def _download(folder: Path) -> None:
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        names = missing(folder)  # again, as another run may have held the lock
        if not (size := sum(FILE_BYTES[name] for name in names)):
            return
        if shutil.disk_usage(folder).free < size:
            raise VidtagError(
                f"The model needs {size / 1e9:.1f} GB in {folder}. Free some space, or set VIDTAG_HOME."
            )
        _fetch(names, size, folder)


def _fetch(names: list[str], size: int, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    label = f"Downloading SigLIP 2 ({size / 1e9:.1f} GB, once)"
    with progress(label, size) as advance:

        class Bar(tqdm):
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]
                advance(options.get("initial", 0))

            def update(self, n: float | None = 1) -> None:
                advance(n or 0)

        for name in names:
            try:
                (folder / name).unlink(missing_ok=True)
                hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, tqdm_class=Bar)
            except Exception as error:  # the hub's client raises its own, its HTTP library's and Xet's
                raise VidtagError(
                    f"Cannot download the model from huggingface.co/{REPOSITORY} ({type(error).__name__}). "
                    "Check the connection, or name a copy with --set siglip2.folder=DIR."
                ) from error
            if name == names[0]:
                log.info("%s to %s", label, folder)
