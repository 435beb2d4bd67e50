"""The docs' relative links, their anchors and the source paths that they name all exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    page
    for pattern in ("*.md", "docs/**/*.md", "data/*.md", "plugins/example/*.md")
    for page in ROOT.glob(pattern)
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """Its headings, as GitHub names them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_relative_links_resolve(page):
    links = [link for link in re.findall(r"\]\((\S+?)\)", prose(page)) if "://" not in link]
    assert not [link for link in links if not resolves(page, link)]


@each_page
def test_source_files_that_are_named_exist(page):
    pattern = r"(?<=[` ])(?:vidtag|plugins/vidtag_plugins|benchmarks|scripts|tests)/[\w/]+\.\w+"
    paths = [] if page.name == "CHANGELOG.md" else re.findall(pattern, page.read_text("utf-8"))
    assert not [path for path in paths if not (ROOT / path).exists()]
