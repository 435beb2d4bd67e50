"""Downloading a model's files from the Hugging Face Hub.

The hub's own `hf_hub_download` discards an interrupted download, with or without Xet. So each file is
fetched here over plain HTTP, with the hub client's endpoint, token and session.
"""

import logging
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vidtag.support.errors import VidtagError
from vidtag.support.progress import Advance, log, progress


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
    wanted = [_ModelFile(repository, revision, name, size, folder) for name, size in files.items()]
    if all(file.is_complete() for file in wanted):
        return folder

    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        # Another run may have downloaded them while this one waited for the lock.
        if missing := [file for file in wanted if not file.is_complete()]:
            _download_all(missing, folder, label, remedy)
    return folder


@dataclass(frozen=True)
class _ModelFile:
    repository: str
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


class _WrongSizeError(Exception):
    """The server sent something other than the file, such as a network's login page."""


def _delete_abandoned_downloads(folder: Path) -> None:
    """The hub's client leaves these behind when it is killed, and never uses them again."""
    for path in folder.glob(".cache/huggingface/download/**/*.incomplete"):
        with suppress(OSError):  # a shared folder may be read-only
            path.unlink()


def _download_all(files: list[_ModelFile], folder: Path, label: str, remedy: str) -> None:
    total = sum(file.size for file in files)
    received = sum(file.bytes_received() for file in files)
    if shutil.disk_usage(folder).free < total - received:
        raise VidtagError(
            f"The model needs {_size_text(total - received)} in {folder}. "
            "Free some space, or set VIDTAG_HOME."
        )

    heading = f"Downloading {label} ({_size_text(total)}, once)"
    with progress(heading, total) as advance:
        advance(received)
        for file in files:
            try:
                _download(file, advance)
            except Exception as error:  # the errors of the hub's HTTP library differ between releases
                if isinstance(error, OSError) and error.errno:
                    raise  # a fault of the disk, which the remedy would not cure
                raise VidtagError(
                    f"Cannot download the model from huggingface.co/{file.repository} "
                    f"({_describe(error)}). {remedy}"
                ) from error
            # Said only once the hub has answered, so that a refusal is the run's only line.
            if file is files[0]:
                log.info("%s to %s", heading, folder)


def _download(file: _ModelFile, advance: Advance) -> None:
    """Complete one file. A broken connection is reopened for as long as each one gets further."""
    file.path.parent.mkdir(parents=True, exist_ok=True)
    while (before := file.bytes_received()) < file.size:
        try:
            _request_rest(file, advance)
        except Exception:
            if file.bytes_received() <= before:
                raise
    if file.bytes_received() > file.size:
        file.partial_path.unlink()
        raise _WrongSizeError
    file.partial_path.replace(file.path)


def _request_rest(file: _ModelFile, advance: Advance) -> None:
    """Make one request, and append what arrives to the partial file."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, hf_hub_url, hf_raise_for_status
    from huggingface_hub.utils import build_hf_headers, http_stream_backoff  # type: ignore[attr-defined]

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    received = file.bytes_received()
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if received:
        headers["Range"] = f"bytes={received}-"
    url = hf_hub_url(file.repository, file.name, revision=file.revision)
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with http_stream_backoff("GET", url, headers=headers, timeout=timeout, retry_on_exceptions=()) as reply:
        hf_raise_for_status(reply)
        _save_reply(reply, file, advance)


def _save_reply(reply: Any, file: _ModelFile, advance: Advance) -> None:
    resumes = reply.status_code == 206  # a server that ignores Range sends the whole file
    expected = file.size - file.bytes_received() if resumes else file.size
    if int(reply.headers.get("Content-Length", expected)) != expected:
        raise _WrongSizeError
    if not resumes:
        advance(-file.bytes_received())
    with file.partial_path.open("ab" if resumes else "wb") as partial:
        for chunk in reply.iter_bytes():
            partial.write(chunk)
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
