"""How the process collects garbage, and when it gives memory back to the system."""

import atexit
import ctypes
import gc
import sys

_M_ARENA_MAX = -8


def tune_memory_management() -> None:
    """It holds for the whole process, so only the command line calls it."""
    # Modules and word lists are many objects that never die. Checking them takes a fifth of a rerun.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # What each thread frees would be kept for that thread alone, which comes to 200 MB.
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_freed_memory() -> None:
    """Give back what many small arrays have left free. A large one cannot use it."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
