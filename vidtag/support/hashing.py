"""The hash of a whole file. Unlike the sampled fingerprint, it tells any two files apart."""

import hashlib
from pathlib import Path

from vidtag.support.cache import Cache, cache_key
from vidtag.support.files import fingerprint


def content_hash(path: Path) -> str:
    """The file's SHA-256. It is cached until the file changes, so a large video is read only once."""
    stat = path.stat()
    # A program can put the modification date back after an edit, but not the change time.
    state = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    cache, key = Cache("hashes"), cache_key(str(path.resolve()), state, fingerprint(path))
    if known := cache.get(key):
        return known.decode()
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    cache.put(key, digest.encode())
    return digest
