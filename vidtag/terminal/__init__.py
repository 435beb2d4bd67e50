"""Results as a terminal shows them."""

from vidtag.support.text import clock
from vidtag.terminal.timeline import print_result

__all__ = ["clock", "print_result"]
