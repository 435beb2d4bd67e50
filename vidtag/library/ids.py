"""A video's id in the library: its fingerprint, with a suffix if another file has the same one."""

from sqlite_utils import Database

_SUFFIX_DIGITS = 16


def video_id(db: Database, fingerprint: str, sha256: str) -> str:
    """The id that a file's video and corrections have, or would have if they were stored now."""
    suffixed = f"{fingerprint}-{sha256[:_SUFFIX_DIGITS]}"
    hashes = dict(
        db.execute(
            "select video, sha256 from corrections where video in (:plain, :suffixed) and sha256 is not null"
            " union all select id, sha256 from videos where id in (:plain, :suffixed)",
            {"plain": fingerprint, "suffixed": suffixed},
        ).fetchall()
    )
    if suffixed in hashes or hashes.get(fingerprint, sha256) != sha256:
        return suffixed
    return fingerprint
