"""Related words from Wikipedia."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from vidtag import Cache, Rate, Service, ServiceError, Tag, Video, cache_key, tag_key
from vidtag_plugins.expanders.wikitext import anchors

KEEP_SECONDS = 30 * 24 * 3600
MOST_TITLES = 50
"""The API's limit for one request."""
MOST_SEARCHES = 6
"""With two requests for leads, this stays within the ten a minute of a caller who gives no contact."""
_LANGUAGE = re.compile(r"[a-z]{2,3}(?![a-z])")
_EDITIONS = {"iw": "he", "in": "id", "nb": "no", "fil": "tl", "und": "en", "mul": "en", "zxx": "en"}
_NOT_A_TITLE = re.compile(r"[#<>\[\]{}|:\x00-\x1f]")

Links = list[tuple[str, str]]
"""An article's anchors, each with the article's title."""


@dataclass
class Wikipedia:
    """The links in the lead of the Wikipedia article that is titled as each tag."""

    per_tag: int = 10
    language: str | None = None
    url: str = "https://{language}.wikipedia.org/w/api.php"
    fresh: bool = False

    def __post_init__(self) -> None:
        if self.per_tag < 1:
            raise ValueError("per_tag must be at least 1")
        if self.language and not re.fullmatch(r"[a-z]+(-[a-z]+)*", self.language):
            raise ValueError("language must be the code of a Wikipedia, such as de")
        rates = [Rate(4, 1), Rate(200 if Service.contact() else 10, 60)]
        self._service = Service("Wikipedia", self.url, rates)

    def expand(self, tags: Sequence[str], video: Video) -> Iterator[Tag]:
        """Yield every article's first link, then every article's second, and so on."""
        titles = [tag for tag in tags if not _NOT_A_TITLE.search(tag)][:MOST_TITLES]
        edition = _Edition(self._service, self.url, self.language or edition_for(video.language), self.fresh)
        links: dict[str, Links | None] = {}
        try:
            links |= edition.leads(titles)
            # Titles ignore case only in their first letter, so "great barrier reef" needs a search.
            unmatched = [title for title in titles if links[title] is None][:MOST_SEARCHES]
            found = {tag: title for tag in unmatched if (title := edition.title_for(tag))}
            leads = edition.leads(list(found.values()))
            links |= {tag: leads[title] for tag, title in found.items()}
        except ServiceError:
            yield from self._interleaved(links)
            raise
        yield from self._interleaved(links)

    def _interleaved(self, links: dict[str, Links | None]) -> Iterator[Tag]:
        rounds = zip_longest(*(article[: self.per_tag] for article in links.values() if article))
        for anchor, title in filter(None, chain.from_iterable(rounds)):
            yield Tag(anchor, "suggested", source=f"wikipedia: {title}")


def edition_for(language: str | None) -> str:
    """The Wikipedia for a language such as "pt-BR". It becomes part of a host's name."""
    match = _LANGUAGE.match((language or "").lower())
    code = match[0] if match else "en"
    return _EDITIONS.get(code, code)


class _Edition:
    """One language's Wikipedia. Each answer is cached by itself, so that videos share them."""

    def __init__(self, service: Service, url: str, language: str, fresh: bool) -> None:
        self._service, self._language, self._fresh = service, language, fresh
        self._url = url.replace("{language}", language)
        self._cache = Cache("wikipedia")

    def leads(self, titles: Sequence[str]) -> dict[str, Links | None]:
        """The links in the lead section of each title's article, or None if there is no such page.

        It calls the API directly, as wikipedia-api gives neither a lead's links nor disambiguation.
        """
        keys = {title: cache_key(self._url, "lead", title) for title in titles}
        stored = {} if self._fresh else self._cache.get_many(keys.values())
        if missing := [title for title in keys if keys[title] not in stored]:
            answers = self._service.call(lambda: self._fetch_leads(missing))
            new = {keys[title]: json.dumps(links).encode() for title, links in answers.items()}
            self._cache.put_many(new, KEEP_SECONDS)
            stored |= new
        return {title: json.loads(stored[key]) for title, key in keys.items()}

    def title_for(self, tag: str) -> str:
        """The title that is the tag but for letter case, spaces and punctuation. It is empty if none is."""
        key = cache_key(self._url, "title", tag)
        if self._fresh or (title := self._cache.get(key)) is None:
            titles = self._service.call(lambda: self._search(tag))
            title = next((title for title in titles if tag_key(title) == tag_key(tag)), "").encode()
            self._cache.put(key, title, KEEP_SECONDS)
        return title.decode()

    def _fetch_leads(self, titles: Sequence[str]) -> dict[str, Links | None]:
        parameters = {
            "action": "query",
            "format": "json",
            "titles": "|".join(titles),
            "redirects": 1,
            "prop": "pageprops|revisions",
            "ppprop": "disambiguation",
            "rvprop": "content",
            "rvslots": "main",
            "rvsection": 0,
        }
        with self._service.reading():
            answer = self._query(parameters)
            pages = {page.get("title"): page for page in answer.get("pages", {}).values()}
            targets = list(titles)
            for step in ("normalized", "redirects"):
                renames = {rename["from"]: rename["to"] for rename in answer.get(step, ())}
                targets = [renames.get(title, title) for title in targets]
            return {
                title: _links(pages.get(target, {})) for title, target in zip(titles, targets, strict=True)
            }

    def _search(self, tag: str) -> list[str]:
        import httpx
        import wikipediaapi

        # The library has no option for the address, ignores proxies and sleeps for any Retry-After.
        transport = httpx.MockTransport(
            lambda request: httpx.Response(200, json={"query": self._query(request.url.params)})
        )
        wiki = wikipediaapi.Wikipedia(
            Service.user_agent(), self._language, max_retries=0, transport=transport
        )
        with self._service.reading():
            return list(wiki.search(tag, limit=5).pages)

    def _query(self, parameters: Any) -> dict[str, Any]:
        """Call the API. An error inside HTTP 200 has no "query", and so counts as an unreadable reply."""
        reply = self._service.request("GET", self._url, params=parameters)
        if reply.status == 403:
            verb = "Check that VIDTAG_CONTACT is" if Service.contact() else "Set VIDTAG_CONTACT to"
            raise ServiceError(
                f"Wikipedia refused the request (HTTP 403). {verb} your e-mail or web address, "
                "which Wikimedia asks of every program."
            )
        return json.loads(self._service.accepted(reply))["query"]


def _links(page: dict[str, Any]) -> Links | None:
    """The links in a page's lead: none for a disambiguation page, and None for a missing one."""
    if "revisions" not in page:
        return None
    if "disambiguation" in page.get("pageprops", ()):
        return []
    lead = page["revisions"][0]["slots"]["main"].get("*", "")
    return [(anchor, page["title"]) for anchor in dict.fromkeys(anchors(lead)) if anchor]
