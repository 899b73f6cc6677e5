"""The manual's links, anchors and pictures resolve, and the guide stays short."""

import re

import pytest

from tests.support.paths import ROOT

DOCS = ROOT / "docs"
MANUAL = sorted(DOCS.rglob("*.md"))
PAGES = [*MANUAL, *sorted(ROOT.glob("*.md")), ROOT / "tests/releases/README.md"]
GUIDE = sorted((DOCS / "guide").glob("*.md"))
SOURCES = ["app", "build-aux", "data/help", "engine", "tests", "training", "ui"]


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link or picture, other than to the web."""
    for link in re.findall(r"\]\((?!https://)([^)]*)\)", re.sub("`[^`]*`", "", prose(page))):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.is_file() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_contents_list_every_page():
    contents = DOCS / "README.md"
    assert set(MANUAL) - {target for target, _ in links(contents)} == {contents}


def test_sources_name_pages_that_exist():
    named = {
        name.decode()
        for folder in SOURCES
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix in {"", ".c", ".h", ".py", ".sh"}
        for name in re.findall(rb"\bdocs/[\w/-]+\.md", path.read_bytes())
    }
    assert len(named) > 10
    assert {name for name in named if not (ROOT / name).is_file()} == set()


def test_changelogs_follow_the_version():
    """meson.build gives the version to all else. AppStream has only the date by hand."""

    def find(name, pattern):
        return re.search(pattern, (ROOT / name).read_text(), re.MULTILINE).groups()

    version, date = find("CHANGELOG.md", r"^## (\S+) \((.*)\)")
    assert find("meson.build", r"^  version: '(.*)'") == (version,)
    assert find("debian/changelog", r"\((.*?)\)") == (version,)
    assert find("data/org.organza.Organza.metainfo.xml.in", r'date="(.*?)"') == (date,)


def test_guide_is_short():
    assert 2000 < sum(len(page.read_text().split()) for page in GUIDE) <= 6000


def test_guide_shows_every_screenshot_and_they_are_small():
    shown = {target for page in GUIDE for target, _ in links(page) if target.suffix == ".png"}
    assert len(shown) >= 12
    assert shown == set(DOCS.rglob("*.png"))
    assert sum(picture.stat().st_size for picture in shown) < 2_500_000
