"""Flickr, Openverse, their image host, Wikipedia, a video site and a model hub, on one loopback port.

The replies have the shapes of recorded ones. Each service is named by the first part of its path.
"""

import html
import json
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Lock, Thread
from urllib.parse import parse_qsl, urlsplit
from zlib import crc32

from vidtag import tag_key
from vidtag_plugins.photo_sources.folder import Folder

KEY = "0123456789abcdef0123456789abcdef"


@dataclass
class Reply:
    body: object = b""
    """Bytes, text, or anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    reason: str | None = None


SILENCE = Reply()
"""The server accepts the request and never answers."""


@dataclass
class Request:
    path: list
    query: dict
    headers: dict
    status: int | None = None
    time: float = field(default_factory=time.time)


@dataclass
class Page:
    title: str
    tags: list
    file: Path | None = None
    description: str = ""
    channel: str | None = None


def flickr_error(code, message="Sorry, the Flickr API service is not currently available."):
    return Reply({"stat": "fail", "code": code, "message": message})


def file_reply(data, request, content_type="video/mp4"):
    """The whole file, or its end from where the request's Range starts."""
    if start := int(request.headers.get("Range", "bytes=0-")[6:].partition("-")[0]):
        return Reply(data[start:], 206, {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"})
    return Reply(data, headers={"Content-Type": content_type})


class StandIns(ThreadingHTTPServer):
    """Stocked with the photos of a tagged folder. It serves for as long as a `with` block runs."""

    request_queue_size = 64

    def __init__(self, photos, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.stock = Folder(photos)
        self.articles = {}
        """Wikitext by language and title. It may be a #REDIRECT, or hold {{disambiguation}}."""
        self.pages = {}
        """The video site's, by name. A search or a playlist lists them all."""
        self.photo_statuses = {}
        """By a photo's file name: the HTTP status that the image host always gives in its place."""
        self.model_files = {}
        """The model hub's bytes, by their name in any repository."""
        self.faults = {}
        """By service: replies to give first, in turn. None among them lets one request through."""
        self.requests = defaultdict(list)
        self.openverse_per_minute = 20
        self.closing = Event()
        self._files = {}
        self._lock = Lock()

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def config(self):
        """A config file that points every service here."""
        return f"""
            [options]
            flickr = {{ url = "{self.url}/flickr", image_hosts = ["{self.url}"] }}
            openverse = {{ url = "{self.url}/openverse", image_hosts = ["{self.url}"] }}
            wikipedia = {{ url = "{self.url}/wikipedia/{{language}}" }}
            related = {{ url = "{self.url}/results?search_query={{query}}" }}
        """

    def answer(self, service, request):
        with self._lock:
            self.requests[service].append(request)
            faults = self.faults[service] = iter(self.faults.get(service, ()))
            missing = Reply("Not Found", 404)
            reply = next(faults, None) or getattr(self, f"_{service}", lambda _: missing)(request) or missing
            request.status = reply.status
            return reply

    def _flickr(self, request):
        if request.query.get("api_key") != KEY:
            return flickr_error(100, "Invalid API Key (Key has invalid format)")
        assert request.query["method"] == "flickr.photos.search"
        extras = request.query["extras"].split(",")
        rows = []
        for photo, number, stem in self._find(request.query["text"], request.query["per_page"]):
            optional = {"tags": " ".join(map(tag_key, photo.tags)), "license": "4", "url_m": f"{stem}.jpg"}
            rows.append(
                {
                    "id": number,
                    "owner": photo.owner or f"{number}@N00",
                    "secret": stem[-8:],
                    "server": "65535",
                }
                | {"farm": 66, "title": photo.title, "ispublic": 1, "isfriend": 0, "isfamily": 0}
                | {name: value for name, value in optional.items() if name in extras}
                | ({"url_n": f"{stem}_n.jpg", "width_n": 320} if "url_n" in extras else {})
                | ({"ownername": photo.author or ""} if "owner_name" in extras else {})
            )
        return Reply(
            {"photos": {"page": 1, "pages": 1, "total": str(len(rows)), "photo": rows}, "stat": "ok"}
        )

    def _openverse(self, request):
        recent = [r for r in self.requests["openverse"] if r.time > request.time - 60 and r.status != 429]
        left = self.openverse_per_minute - len(recent)
        if left < 0:
            return Reply({"detail": "Request was throttled."}, 429, {"Retry-After": "60"})
        if int(request.query["page_size"]) > 20:
            return Reply({"detail": "page_size may not exceed 20 for anonymous requests"}, 401)
        rows = [
            {"id": f"00000000-0000-4000-8000-{number:0>12}", "title": photo.title, "url": f"{stem}_b.jpg"}
            | {"foreign_landing_url": f"https://www.flickr.com/photos/{photo.owner or number}/{number}"}
            | {
                "creator": photo.author,
                "creator_url": f"https://www.flickr.com/photos/{photo.owner or number}",
            }
            | {
                "license": "by-sa",
                "license_version": "2.0",
                "source": "flickr",
                "width": None,
                "height": None,
            }
            | {"tags": [*(_openverse_tag(tag) for tag in photo.tags), _openverse_tag("machine-made", 0.9)]}
            for photo, number, stem in self._find(request.query["q"], request.query["page_size"])
        ]
        quota = {
            "X-RateLimit-Limit-anon_burst": f"{self.openverse_per_minute}/min",
            "X-RateLimit-Available-anon_burst": str(left),
        }
        return Reply({"result_count": len(rows), "page_count": 1, "page": 1, "results": rows}, headers=quota)

    def _find(self, words, count):
        for photo in self.stock.search(words, int(count)):
            number = str(crc32(photo.title.encode()))
            self._files[number] = photo.location
            yield photo, number, f"{self.url}/images/65535/{number}_{photo.id[-8:]}"

    def _images(self, request):
        file = self._files.get(request.path[-1].partition("_")[0])
        if file and (status := self.photo_statuses.get(Path(file).name)):
            return Reply(status=status)
        return file and Reply(Path(file).read_bytes(), headers={"Content-Type": "image/jpeg"})

    def _wikipedia(self, request):
        articles = self.articles.get(request.path[0], {})
        if words := request.query.get("srsearch"):
            hits = [{"ns": 0, "title": title} for title in articles if words.lower() in title.lower()]
            return Reply({"batchcomplete": "", "query": {"search": hits}})
        assert request.query["rvsection"] == "0"
        query = defaultdict(list, pages={})
        for number, asked in enumerate(request.query["titles"].split("|"), start=1):
            title = asked[0].upper() + asked[1:]
            if title != asked:
                query["normalized"].append({"from": asked, "to": title})
            if articles.get(title, "").startswith("#REDIRECT") and "redirects" in request.query:
                query["redirects"].append({"from": title, "to": (title := articles[title][12:-2])})
            if title not in articles:
                query["pages"][str(-number)] = {"ns": 0, "title": title, "missing": ""}
                continue
            lead = {"contentmodel": "wikitext", "*": articles[title].partition("\n==")[0]}
            page = {"pageid": number, "ns": 0, "title": title, "revisions": [{"slots": {"main": lead}}]}
            if "{{disambiguation}}" in articles[title]:
                page["pageprops"] = {"disambiguation": ""}
            query["pages"][str(number)] = page
        return Reply({"batchcomplete": "", "query": query})

    def _watch(self, request):
        if not (page := self.pages.get(name := request.path[0])):
            return None
        video = {"@context": "https://schema.org", "@type": "VideoObject", "name": page.title}
        video |= {"contentUrl": f"{self.url}/media/{name}.mp4", "keywords": ",".join(page.tags) or None}
        video |= {"description": page.description, "author": page.channel, "encodingFormat": "video/mp4"}
        script = f'<script type="application/ld+json">{json.dumps(video)}</script>'
        return Reply(f"<html><head><title>{html.escape(page.title)}</title>{script}</head></html>")

    def _media(self, request):
        return file_reply(self.pages[request.path[0].removesuffix(".mp4")].file.read_bytes(), request)

    def _hub(self, request):
        """Redirects OWNER/MODEL/resolve/REVISION/NAME to the file's bytes, as the real hub does."""
        name = "/".join(request.path[4:])
        if name not in self.model_files:
            return None
        headers = {"X-Repo-Commit": request.path[3], "X-Linked-Size": len(self.model_files[name])}
        headers |= {"X-Linked-Etag": crc32(self.model_files[name]), "Location": f"{self.url}/cdn/{name}"}
        return Reply(status=302, headers=headers)

    def _cdn(self, request):
        return file_reply(self.model_files["/".join(request.path)], request, "application/octet-stream")

    def _results(self, request):
        items = "".join(f"<item><link>{self.url}/watch/{name}</link></item>" for name in self.pages)
        feed = f'<?xml version="1.0"?><rss version="2.0"><channel><title>All</title>{items}</channel></rss>'
        return Reply(feed, headers={"Content-Type": "application/rss+xml"})

    _playlist = _results


def _openverse_tag(name, accuracy=None):
    return {"name": tag_key(name), "accuracy": accuracy, "unstable__provider": "flickr"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        service, *path = address.path.strip("/").split("/")
        reply = self.server.answer(
            service, Request(path, dict(parse_qsl(address.query or form)), self.headers)
        )
        if reply is SILENCE:
            self.server.closing.wait()
            return
        body, kind = reply.body, "text/html; charset=utf-8"
        if not isinstance(body, bytes | str):
            body, kind = json.dumps(body), "application/json"
        body = body.encode() if isinstance(body, str) else body
        with suppress(ConnectionError):  # A client hangs up on a reply that is too long.
            self.send_response(reply.status, reply.reason)
            for name, value in ({"Content-Type": kind, "Content-Length": len(body)} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass
