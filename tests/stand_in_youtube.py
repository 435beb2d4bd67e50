"""Made-up YouTube replies for yt-dlp's real YouTube extractor.

It takes the place of yt-dlp's network layer for YouTube's hosts, so that addresses, cookies and the
choice of extractor are the real ones and nothing is sent. The replies hold the fields that yt-dlp reads.
"""

import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from yt_dlp.networking import RequestDirector, Response
from yt_dlp.networking.exceptions import HTTPError

from stand_ins import Reply, Request, file_reply
from vidtag.services import rate_limiter

SITE = "https://www.youtube.com"
STREAMS = "https://rr1.googlevideo.com"
SIGNATURE = "MADE-UP-SIGNATURE"
PLAYER_SCRIPT = "/s/player/0123abcd/player_ias.vflset/en_US/base.js"
SOUND_BITRATES = {599: 31_000, 139: 49_000, 140: 129_000}
"""By itag."""

BANNED = ("Video unavailable", "This content isn't available, try again later.")
BOT_CHECK = ("Sign in to confirm you’re not a bot", "This helps protect our community. Learn more")
PRIVATE = ("Private video", "Sign in if you've been granted access to this video")
REMOVED = ("Video unavailable", "This video has been removed by the uploader")


@dataclass
class Upload:
    title: str
    tags: list
    file: Path
    channel: str = "Us"
    category: str = "Pets & Animals"
    short: bool = False
    sound_tracks: dict = field(default_factory=dict)
    """Each track's name by its language, such as {"de": "German original"}. The first is the default."""
    sound_file: Path | None = None
    """What every sound track holds. Without it they hold `file`."""
    has_sound: bool = True
    captions: dict = field(default_factory=dict)
    """WebVTT text by language. Automatic captions have a code such as "a.de"."""
    refusal: tuple | None = None
    """The reason and the sub-reason that the player gives in place of streams."""


class YouTube:
    """A search or a playlist lists all the `uploads`."""

    def __init__(self, monkeypatch):
        self.uploads = {}
        """By id, which has 11 characters."""
        self.refusal = None
        """What the player says of every video, such as BANNED."""
        self.signs_out = False
        """Whether replies delete the account's cookies, as they do once a browser has replaced them."""
        self.faults = {}
        """By the last part of the path: replies to give first, in turn. None lets one request through."""
        self.requests = []
        """Those to youtube.com. Their times are the rate limiter's."""
        self.stream_requests = []
        self.translation_languages = []
        """The codes of the languages into which it offers to translate captions."""
        send = RequestDirector.send

        def intercept(director, request):
            if urlsplit(request.url).hostname.endswith(("youtube.com", "googlevideo.com")):
                if self.signs_out:
                    next(iter(director.handlers.values())).cookiejar.clear()
                return self._respond(request)
            return send(director, request)

        monkeypatch.setattr(RequestDirector, "send", intercept)

    def add(self, name, *arguments, **keywords):
        """Add an `Upload` whose id starts with `name`, and return its address."""
        video_id = name.ljust(11, "_")
        self.uploads[video_id] = Upload(*arguments, **keywords)
        return f"{SITE}/watch?v={video_id}"

    def _respond(self, sent):
        address = urlsplit(sent.url)
        query = dict(parse_qsl(address.query)) | json.loads(sent.data or "{}")
        request = Request(address.path.strip("/").split("/"), query, sent.headers, time=rate_limiter.time())
        (self.stream_requests if sent.url.startswith(STREAMS) else self.requests).append(request)
        name = _endpoint(request.path)
        faults = self.faults[name] = iter(self.faults.get(name, ()))
        reply = next(faults, None) or getattr(self, f"_{name}")(request)
        body = reply.body if isinstance(reply.body, bytes | str) else json.dumps(reply.body)
        body = body.encode() if isinstance(body, str) else body
        headers = {"Content-Length": str(len(body))} | reply.headers
        response = Response(io.BytesIO(body), sent.url, headers, reply.status, reply.reason)
        if reply.status >= 400:
            raise HTTPError(response)
        return response

    def _home(self, request):
        return _page()

    _tv = _home

    def _script(self, request):
        return Reply("var player = {signatureTimestamp: 20000};")

    def _watch(self, request):
        player = self._player_response(request.query["v"])
        return _page(ytInitialPlayerResponse=player, ytInitialData=self._watch_data(request.query["v"]))

    def _next(self, request):
        return Reply(self._watch_data(request.query["videoId"]))

    def _player(self, request):
        return Reply(self._player_response(request.query["videoId"]))

    def _videoplayback(self, request):
        upload = self.uploads[request.query["id"]]
        file = (
            upload.sound_file
            if int(request.query["itag"]) in SOUND_BITRATES and upload.sound_file
            else upload.file
        )
        return file_reply(file.read_bytes(), request)

    def _timedtext(self, request):
        prefix = "a." if request.query.get("kind") == "asr" else ""
        return Reply(self.uploads[request.query["v"]].captions[prefix + request.query["lang"]])

    def _search(self, request):
        items = [{"videoRenderer": self._list_item(video_id)} for video_id in self.uploads]
        results = {"primaryContents": _sections(items)}
        return Reply({"contents": {"twoColumnSearchResultsRenderer": results}})

    def _playlist(self, request):
        items = [{"playlistVideoRenderer": self._list_item(video_id)} for video_id in self.uploads]
        content = _sections([{"playlistVideoListRenderer": {"contents": items}}])
        tabs = [{"tabRenderer": {"selected": True, "content": content}}]
        return _page(ytInitialData={"contents": {"twoColumnBrowseResultsRenderer": {"tabs": tabs}}})

    def _list_item(self, video_id):
        upload = self.uploads[video_id]
        path = f"/shorts/{video_id}" if upload.short else f"/watch?v={video_id}"
        link = {"commandMetadata": {"webCommandMetadata": {"url": path}}}
        return {"videoId": video_id, "title": {"simpleText": upload.title}, "navigationEndpoint": link}

    def _watch_data(self, video_id):
        owner = {"videoOwnerRenderer": {"title": {"simpleText": self.uploads[video_id].channel}}}
        contents = [{"videoSecondaryInfoRenderer": {"owner": owner}}]
        return {"contents": {"twoColumnWatchNextResults": {"results": {"results": {"contents": contents}}}}}

    def _player_response(self, video_id):
        upload = self.uploads[video_id]
        if refusal := self.refusal or upload.refusal:
            reason, subreason = refusal
            screen = {"playerErrorMessageRenderer": {"subreason": {"simpleText": subreason}}}
            return {"playabilityStatus": {"status": "UNPLAYABLE", "reason": reason, "errorScreen": screen}}
        details = {"videoId": video_id, "title": upload.title, "keywords": upload.tags}
        details |= {"author": upload.channel, "lengthSeconds": "4", "isLiveContent": False}
        tracks = [_caption_track(video_id, code) for code in upload.captions]
        translations = [
            {"languageCode": code, "languageName": {"simpleText": code}}
            for code in self.translation_languages
        ]
        track_list = {"captionTracks": tracks, "translationLanguages": translations}
        return {
            "playabilityStatus": {"status": "OK"},
            "videoDetails": details,
            "microformat": {"playerMicroformatRenderer": {"category": upload.category}},
            "streamingData": {"adaptiveFormats": _formats(video_id, upload)},
            "captions": {"playerCaptionsTracklistRenderer": track_list},
        }


def _endpoint(path):
    if path[-1].endswith(".js"):
        return "script"
    if path[0] in ("", "embed"):
        return "home"
    return path[-1]


def _page(**variables):
    settings = {"PLAYER_JS_URL": PLAYER_SCRIPT, "VISITOR_DATA": "visitor"}
    settings["INNERTUBE_CONTEXT"] = {"client": {"clientName": "WEB", "clientVersion": "2.20260101.00.00"}}
    scripts = [f"ytcfg.set({json.dumps(settings)});"]
    scripts += [f"var {name} = {json.dumps(value)};" for name, value in variables.items()]
    return Reply("<html>" + "".join(f"<script>{script}</script>" for script in scripts) + "</html>")


def _sections(items):
    return {"sectionListRenderer": {"contents": [{"itemSectionRenderer": {"contents": items}}]}}


def _formats(video_id, upload):
    def stream(itag, mime_type, language="", **fields):
        url = f"{STREAMS}/videoplayback?id={video_id}&itag={itag}&lang={language}&sig={SIGNATURE}"
        return {"itag": itag, "url": url, "mimeType": mime_type, "bitrate": 100_000, **fields}

    picture = stream(134, 'video/mp4; codecs="avc1.4d401e"', width=640, height=360, quality="medium")
    tracks = [
        {
            "language": code,
            "audioTrack": {"id": f"{code}.4", "displayName": name, "audioIsDefault": number == 0},
        }
        for number, (code, name) in enumerate(upload.sound_tracks.items())
    ]
    sounds = [
        stream(
            itag, 'audio/mp4; codecs="mp4a.40.2"', bitrate=bitrate, audioQuality="AUDIO_QUALITY_LOW", **track
        )
        for track in tracks or [{}]
        for itag, bitrate in SOUND_BITRATES.items()
    ]
    return [picture, *sounds] if upload.has_sound else [picture]


def _caption_track(video_id, code):
    language = code.removeprefix("a.")
    url = f"{SITE}/api/timedtext?v={video_id}&lang={language}&signature={SIGNATURE}"
    track = {"languageCode": language, "name": {"simpleText": language}, "isTranslatable": True}
    if code.startswith("a."):
        return track | {"baseUrl": f"{url}&kind=asr", "vssId": code, "kind": "asr"}
    return track | {"baseUrl": url, "vssId": f".{code}"}
