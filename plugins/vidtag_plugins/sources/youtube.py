"""YouTube's addresses, and the pace at which vidtag downloads from it.

yt-dlp's wiki gives a guest about 300 videos or 1,000 requests an hour, and advises 5 to 10 s between
downloads. The `related` expander keeps to 300 of those requests, which leaves 700 for downloads.
"""

import re
from urllib.parse import parse_qs, urlsplit

from vidtag import Rate, Service, progress

# A download takes about five requests. The second rate spreads the hour's requests evenly, so that a
# long `index` waits a little and often, and is not stopped by the hourly limit.
DOWNLOAD_RATES = (Rate(1, 10), Rate(4, 110))
# The first is the mean pace of yt-dlp's `-t sleep`, in bursts that are long enough for one video.
REQUEST_RATES = (Rate(12, 9), Rate(700, 3600))
BAN_SECONDS = 3600
_HOST = re.compile(r"https?://([\w-]+\.)*(youtube(-nocookie|kids)?\.com|youtu\.be)([/?#:]|$)", re.IGNORECASE)


def is_youtube(address: str) -> bool:
    return bool(_HOST.match(address))


def video_identity(address: str) -> str:
    """The id of a YouTube video, so that /watch?v=ID and /shorts/ID compare equal, or else the address."""
    if not is_youtube(address):
        return address
    parts = urlsplit(address)
    if ids := parse_qs(parts.query).get("v"):
        return ids[0]
    return parts.path.rstrip("/").rpartition("/")[2]


class YouTubePacer:
    """Paces the requests of one download, or of one listing. Requests to other sites pass freely."""

    def __init__(self, with_cookies: bool, downloading: bool) -> None:
        # YouTube limits an account apart from a guest, so passing cookies ends a guest's wait.
        session = "account" if with_cookies else "guest"
        self._downloads = Service("YouTube", f"{session} downloads", DOWNLOAD_RATES).rate_limiter
        self._requests = Service("YouTube", f"{session} requests", REQUEST_RATES).rate_limiter
        self._downloading = downloading
        self._contacted = False

    def before_request(self, address: str) -> None:
        """Wait until the request is allowed, and count it. Raises `Throttled` if the wait is too long."""
        if not is_youtube(address):
            return
        # Counted here, and not by the video's address, as another site's page may embed a YouTube video.
        if self._downloading and not self._contacted:
            with progress("Pausing between YouTube downloads"):
                self._downloads.acquire()
        self._contacted = True
        self._requests.acquire()

    def record_ban(self) -> None:
        """If it was YouTube that refused, keep this run and later ones away until the ban is over."""
        if self._contacted:
            self._downloads.pause(BAN_SECONDS)
            self._requests.pause(BAN_SECONDS)
