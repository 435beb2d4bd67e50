"""Finds the converted Whisper model on disk. Downloads and converts it on first use."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vidtag import VidtagError, cache_key, download_model, expect_model, home, progress

Size = Literal["tiny", "base", "small"]

ORIGINAL_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


@dataclass(frozen=True)
class Release:
    revision: str
    file_bytes: tuple[int, int, int, int]
    """The size of each of `ORIGINAL_FILES`."""

    @property
    def files(self) -> dict[str, int]:
        return dict(zip(ORIGINAL_FILES, self.file_bytes, strict=True))


RELEASES: dict[Size, Release] = {
    "tiny": Release("169d4a4341b33bc18d8881c4b69c2e104e1cc0af", (1_983, 3_747, 2_480_466, 151_061_672)),
    "base": Release("e37978b90ca9030d5170a5c07aadb050351a65bb", (1_983, 3_807, 2_480_466, 290_403_936)),
    "small": Release("973afd24965f72e36ca33b3055d56a652f456b4d", (1_967, 3_868, 2_480_466, 966_995_080)),
}


def expect(size: Size) -> None:
    """Count the model, if it is still to be fetched, in the size that is given before the first download."""
    release, target = RELEASES[size], _own_folder(size)
    if not is_converted(target):
        folder = target.with_suffix(".download")
        expect_model(
            release.revision, release.files, folder, label=f"Whisper {size}", when="if there is speech"
        )


def locate(size: Size, folder: Path | None) -> Path:
    """The folder of the converted model. A user's `folder` overrides `size`, and is never written to."""
    try:
        if folder is None:
            return _downloaded(size)
        return folder if is_converted(folder) else _converted_copy(folder)
    except OSError as error:
        raise VidtagError(
            f"Cannot store the Whisper model in {home('models')} ({error.strerror or error}). "
            "Free some space, or set VIDTAG_HOME to a folder that you can write to."
        ) from error


def is_converted(folder: Path) -> bool:
    return (folder / "facts.json").is_file()


def require_model(folder: Path) -> None:
    """Raise unless the folder holds a model, either converted or as OpenAI publishes it."""
    missing = [name for name in ORIGINAL_FILES if not (folder / name).is_file()]
    if missing and not is_converted(folder):
        raise VidtagError(
            f"{folder} holds no Whisper model: it lacks {', '.join(missing)}. "
            "Get the files from huggingface.co/openai/whisper-base."
        )


def _own_folder(size: Size) -> Path:
    return home("models") / f"whisper-{size}-{RELEASES[size].revision[:8]}"


def _downloaded(size: Size) -> Path:
    release, target = RELEASES[size], _own_folder(size)
    if is_converted(target):
        return target
    with _lock(target):
        if not is_converted(target):  # another run may have made it while this one waited
            original = download_model(
                f"openai/whisper-{size}",
                release.revision,
                release.files,
                target.with_suffix(".download"),
                label=f"Whisper {size}",
                remedy="Check the connection, or name a copy with --set whisper.folder=DIR.",
            )
            _convert(original, target)
            shutil.rmtree(original, ignore_errors=True)
    return target


def _converted_copy(original: Path) -> Path:
    require_model(original)
    weights = (original / "model.safetensors").stat()
    key = cache_key(str(original.resolve()), weights.st_size, weights.st_mtime_ns)
    target = home("models") / f"whisper-converted-{key[:12]}"
    if is_converted(target):
        return target
    with _lock(target):
        if not is_converted(target):
            _convert(original, target)
    return target


@contextmanager
def _lock(target: Path) -> Iterator[None]:
    """Hold the lock on making `target`. Waits in short steps, so that the run can be cancelled."""
    from filelock import FileLock, Timeout

    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_suffix(".lock"))
    with progress("Waiting for another run to fetch Whisper") as advance:
        while not lock.is_locked:
            advance(0)
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
    try:
        yield
    finally:
        lock.release()


def _convert(original: Path, target: Path) -> None:
    """Convert in a scratch folder and rename it, so that `target` is whole or absent. Needs the lock."""
    from safetensors import SafetensorError

    from vidtag_plugins.text_sources.whisper.convert import convert

    scratch = target.with_suffix(".part")
    scratch.mkdir(exist_ok=True)
    try:
        with progress("Preparing Whisper (once)"):
            convert(original, scratch)
        shutil.rmtree(target, ignore_errors=True)
        scratch.rename(target)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise VidtagError(
            f"{original} holds a damaged model, or one that is not Whisper. Delete it and fetch it again."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
