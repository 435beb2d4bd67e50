"""Text and address helpers that several exporters use."""

from pathlib import Path

from vidtag import VideoFacts, log, printable


def one_line(text: str) -> str:
    """A tag or title without line breaks, or any character that XML forbids."""
    return " ".join(printable(text).replace("\ufffe", " ").replace("\uffff", " ").split())


def address(video: VideoFacts) -> str:
    """The video's URL if it was downloaded, and otherwise its path."""
    return (video.url if is_web(video.source) else video.path) or video.source


def warn_if_fetched(video: VideoFacts) -> None:
    if is_web(video.source):
        log.warning(
            "This uses vidtag's own small copy of %s, which may have no sound. "
            "For full quality, download the video and localize the file.",
            video.source,
        )


def is_web(link: str | None) -> bool:
    return (link or "").lower().startswith(("http://", "https://"))


def save_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace", newline="\n")
