"""The largest inputs that vidtag accepts. Anything larger is refused before work starts."""

from vidtag.support.errors import VidtagError

TAGS = 1_000
TAG_CHARACTERS = 200
VOCABULARY_WORDS = 20_000
FRAME_PIXELS = 8192 * 8192
PHOTO_PIXELS = 150_000_000
TEXT_FILE_BYTES = 256_000_000


def require_at_most(limit: int, amount: int, what: str, remedy: str) -> None:
    if amount > limit:
        raise VidtagError(f"{what}: {amount:,} is past the limit of {limit:,}. {remedy}")
