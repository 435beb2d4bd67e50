"""Downloading a model's files from the Hugging Face Hub.

The hub's own `hf_hub_download` discards an interrupted download, with or without Xet. So each file is
fetched here over plain HTTP, with the hub client's endpoint, token and session.
"""

import logging
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from vidtag.support.errors import VidtagError
from vidtag.support.progress import Advance, log, progress


def expect_model(
    revision: str, files: Mapping[str, int], folder: Path, *, label: str, when: str = ""
) -> None:
    """Count a model in the one line that gives the total size before the first download.

    Call it when the plugin is built, with what `download_model` will get. `when` is a condition on the
    download, such as "if there is speech".
    """
    _announcer.expect(folder, _Expected(label, when, _model_files(revision, files, folder)))


def download_model(
    repository: str, revision: str, files: Mapping[str, int], folder: Path, *, label: str, remedy: str
) -> Path:
    """Download the model's files that `folder` lacks, and return `folder`.

    `revision` is a commit hash, and `files` gives each file's name in the repository and its size in
    bytes. `label` names the model on the progress bar. `remedy` is the sentence that ends the error
    if the download fails.

    An interrupted download resumes on the next call. Once every file is on disk, no connection is opened.
    """
    _delete_abandoned_downloads(folder)
    wanted = _model_files(revision, files, folder)
    if all(file.is_complete() for file in wanted):
        return folder

    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        # Another run may have downloaded them while this one waited for the lock.
        if missing := [file for file in wanted if not file.is_complete()]:
            _download_all(repository, missing, folder, label, remedy)
    return folder


@dataclass(frozen=True)
class _ModelFile:
    revision: str
    name: str
    size: int
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def partial_path(self) -> Path:
        """The revision is in the name so that bytes of two revisions are never joined."""
        return self.folder / f"{self.name}.{self.revision[:8]}.part"

    def is_complete(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size == self.size

    def bytes_received(self) -> int:
        return self.partial_path.stat().st_size if self.partial_path.is_file() else 0


def _model_files(revision: str, files: Mapping[str, int], folder: Path) -> list[_ModelFile]:
    return [_ModelFile(revision, name, size, folder) for name, size in files.items()]


def _bytes_to_come(files: list[_ModelFile]) -> int:
    return sum(file.size - file.bytes_received() for file in files if not file.is_complete())


@dataclass(frozen=True)
class _Expected:
    label: str
    when: str
    files: list[_ModelFile]


class _Announcer:
    """Says in one line, as the first model starts to arrive, how much all the expected ones will fetch."""

    def __init__(self) -> None:
        self._expected: dict[Path, _Expected] = {}
        self._announced: set[Path] = set()
        self._lock = Lock()

    def expect(self, folder: Path, model: _Expected) -> None:
        with self._lock:
            if folder not in self._announced and _bytes_to_come(model.files):
                self._expected.setdefault(folder, model)

    def announce(self, folder: Path, model: _Expected) -> None:
        """Call it as `model` starts to arrive. It says nothing if an earlier line counted that model."""
        with self._lock:
            if folder in self._announced:
                return
            models, self._expected = self._expected | {folder: model}, {}
            self._announced |= models.keys()
            sizes = [(each, size) for each in models.values() if (size := _bytes_to_come(each.files))]
        total = _size_text(sum(size for _, size in sizes))
        if len(sizes) == 1:
            log.info("Downloading %s (%s, once) to %s", model.label, total, folder.parent)
            return
        parts = [
            f"{each.label} ({', '.join(filter(None, [_size_text(size), each.when]))})" for each, size in sizes
        ]
        limit = "up to " if any(each.when for each, _ in sizes) else ""
        log.info("Downloading %s%s of models, once, to %s: %s", limit, total, folder.parent, ", ".join(parts))


_announcer = _Announcer()


class _WrongSizeError(Exception):
    """The server sent something other than the file, such as a network's login page."""


def _delete_abandoned_downloads(folder: Path) -> None:
    """The hub's client leaves these behind when it is killed, and never uses them again."""
    for path in folder.glob(".cache/huggingface/download/**/*.incomplete"):
        with suppress(OSError):  # a shared folder may be read-only
            path.unlink()


def _download_all(repository: str, files: list[_ModelFile], folder: Path, label: str, remedy: str) -> None:
    total = sum(file.size for file in files)
    received = sum(file.bytes_received() for file in files)
    if shutil.disk_usage(folder).free < total - received:
        raise VidtagError(
            f"The model needs {_size_text(total - received)} in {folder}. "
            "Free some space, or set VIDTAG_HOME."
        )

    # Said only once the hub has answered, so that a refusal is the run's only line.
    announce = partial(_announcer.announce, folder, _Expected(label, "", files))
    with progress(f"Downloading {label} ({_size_text(total)})", total) as advance:
        advance(received)
        for file in files:
            try:
                _download(repository, file, advance, announce)
            except Exception as error:  # the errors of the hub's HTTP library differ between releases
                if isinstance(error, OSError) and error.errno:
                    raise  # a fault of the disk, which the remedy would not cure
                raise VidtagError(
                    f"Cannot download the model from huggingface.co/{repository} "
                    f"({_describe(error)}). {remedy}"
                ) from error


def _download(repository: str, file: _ModelFile, advance: Advance, announce: Callable[[], None]) -> None:
    """Complete one file. A broken connection is reopened for as long as each one gets further."""
    file.path.parent.mkdir(parents=True, exist_ok=True)
    while (before := file.bytes_received()) < file.size:
        try:
            _request_rest(repository, file, advance, announce)
        except Exception:
            if file.bytes_received() <= before:
                raise
    if file.bytes_received() > file.size:
        file.partial_path.unlink()
        raise _WrongSizeError
    file.partial_path.replace(file.path)


def _request_rest(repository: str, file: _ModelFile, advance: Advance, announce: Callable[[], None]) -> None:
    """Make one request, and append what arrives to the partial file."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, hf_hub_url, hf_raise_for_status
    from huggingface_hub.utils import build_hf_headers, http_stream_backoff  # type: ignore[attr-defined]

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    received = file.bytes_received()
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if received:
        headers["Range"] = f"bytes={received}-"
    url = hf_hub_url(repository, file.name, revision=file.revision)
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with http_stream_backoff("GET", url, headers=headers, timeout=timeout, retry_on_exceptions=()) as reply:
        hf_raise_for_status(reply)
        announce()
        _save_reply(reply, file, advance)


def _save_reply(reply: Any, file: _ModelFile, advance: Advance) -> None:
    resumes = reply.status_code == 206  # a server that ignores Range sends the whole file
    expected = file.size - file.bytes_received() if resumes else file.size
    if int(reply.headers.get("Content-Length", expected)) != expected:
        raise _WrongSizeError
    if not resumes:
        advance(-file.bytes_received())
    with file.partial_path.open("ab" if resumes else "wb") as stream:
        for chunk in reply.iter_bytes():
            stream.write(chunk)
            advance(len(chunk))
    if file.bytes_received() != file.size:
        file.partial_path.unlink()
        raise _WrongSizeError


def _describe(error: Exception) -> str:
    """The cause in a few words. The error's own text may quote a signed address."""
    if isinstance(error, _WrongSizeError):
        return "the reply has the wrong size"
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"HTTP {status}"
    return type(error).__name__


def _size_text(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
