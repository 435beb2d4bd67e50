"""Makes glibc give freed memory back. It would keep hundreds of megabytes of Whisper's buffers for reuse."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BLOCK_BYTES = 4_000_000
"""Larger than a 1080p frame, as the memory of frames is quicker to reuse."""
_SPARE_BYTES = 16_000_000

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def stop_keeping_large_blocks() -> None:
    """From now on, in the whole process, a large block goes back to the system when it is freed."""
    if _glibc:
        _glibc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)
        _glibc.mallopt(_M_TRIM_THRESHOLD, _SPARE_BYTES)


def release_freed_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
