"""Faults that a user can act on. Each message is one line: the input, the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class VidtagError(Exception):
    """The base of every error that vidtag raises on purpose."""


class PluginError(VidtagError):
    """A plugin could not be loaded, raised, or returned something unusable."""


class ServiceError(VidtagError):
    """An outside service is down, throttled or refusing. A run may go on without it."""


class Throttled(ServiceError):  # noqa: N818
    """A site is limiting requests. Send it no more for now: the same request should work later."""


def unknown(what: str, name: str, known: Iterable[str]) -> VidtagError:
    """The error for a name that is not among the `known` ones."""
    names = sorted(known)
    guess = "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, names, n=1))
    choices = f"Choose from: {', '.join(names)}." if names else "There are none."
    return VidtagError(f"Unknown {what} {name!r}.{guess} {choices}")


def one_line(error: BaseException) -> str:
    """An exception's type and text on one line, for use inside a message."""
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".:")
