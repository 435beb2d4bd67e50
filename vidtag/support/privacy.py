"""Removes the user's folders and login names from text that goes into a file for other people."""

import os
import re

_FOLDERS = re.compile(
    r"""
    (?<![^\s'"`(\[=,])                              # the start of a word, so not within an address
    (?:file://[^/\s]*(?:/[A-Za-z]:)?|[A-Za-z]:|~\w*|\.\.)?[/\\]+(?!\s)
    (?:
        (?:(?!:\ |\.\w{2,4}\ |\w{4}\.\ )[^/\\\n])+  # a folder, whose name stops at the end of a clause
        (?<![\s'"(])[/\\]+(?=[^\s/\\])
    )*
    (?=[^\s/\\])
    """,
    re.VERBOSE,
)
_LOGIN = re.compile(r"(?<=://)[^/\s]+@")


def without_folders(text: str) -> str:
    """The text with each absolute path cut to its last part, and no name or password in any address."""
    home = os.path.expanduser("~").rstrip("/\\")  # noqa: PTH111 - Path.home raises where there is no home
    if home:  # the last part of the home folder's own path is the user's name
        text = re.sub(rf"(?<![\w.]){re.escape(home)}(?=[/\\:,'\")]|\.?$)", "~", text).replace("file://~", "~")
    return _FOLDERS.sub("", _LOGIN.sub("", text))
