"""Works out the title, author, date and language."""

import re
from collections.abc import Iterator
from datetime import date

from selectolax.lexbor import LexborHTMLParser

from urlctx.document import Metadata
from urlctx.extractors.html.escaping import strip_invisible
from urlctx.extractors.html.head import Head
from urlctx.extractors.html.outline import HEADINGS, Block, Outline
from urlctx.extractors.html.structured import Entity, objects, plain, types_of

TITLE_SEPARATOR = re.compile(r" [-–—|·•»/:]{1,2} |\s?[|｜]\s?")
_AUTHOR_TAGS = ("author", "article:author", "citation_author", "dc.creator", "parsely-author", "byl")
_DATE_TAGS = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date", "date"),
    *("dc.date", "dc.date.issued", "dcterms.date", "dcterms.created", "pubdate", "publishdate"),
)
_MONTHS = {
    name: number
    for number, names in enumerate(
        ["jan", "feb", "mar mär", "apr", "may mai", "jun", "jul", "aug", "sep", "oct okt", "nov", "dec dez"],
        1,
    )
    for name in names.split()
}
_DATE_FORMS = [
    re.compile(r"(?<!\d)(?P<y>\d{4})(?:[-/.年]|년) ?(?P<m>\d\d?)(?:[-/.月]|월) ?(?P<d>\d\d?)(?!\d)"),
    re.compile(r"\b(?P<m>[^\W\d]{3})[^\W\d]{0,6}\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})"),
    re.compile(r"\b(?P<d>\d\d?)(?:st|nd|rd|th|\.)? (?P<m>[^\W\d]{3})[^\W\d]{0,6}[.,]? (?P<y>\d{4})"),
    re.compile(r"\b(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})"),
]
BYLINE = re.compile(r"(?i:(?:written |posted )?by|von|par|por|author|autor|作者|著者)(?::? |：)(?=[^a-z\d])")
_AFTER_NAME = re.compile(r" [-–—|·•/] |[|·•]|,? (?:on|am|in|[Uu]pdated|[Pp]ublished|Last)\b|,? \S+\.? \d| \d")
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8})*(?![\w-])")


def find_headline(head: Head, outline: Outline) -> int | None:
    """The index of the block that shows the page's title: the heading that the declared titles repeat."""
    declared = _fold(" ".join([head.title, head.meta.get("og:title", ""), _main(head, "headline")]))
    best, best_score = None, 0.0
    for box in outline.boxes:
        if box.tag in HEADINGS and box.end > box.start:
            text = outline.blocks[box.start].text
            repeated = len(text) <= len(declared) + 20 and _fold(text) in declared
            score = (min(len(text), 60) if repeated and 4 * len(text) > len(head.title) else 0) + (
                15 if box.tag == "h1" and len(text) > 2 else 0
            )
            if score > best_score:
                best, best_score = box.start, score
    return best


def _fold(text: str) -> str:
    return "".join(text.lower().split()).replace("’", "'").replace("–", "-")


def find_title(head: Head, headline: str) -> str:
    """The title without the site's name. A headline that the declared title repeats is the cleanest form."""
    declared = _clean(head.meta.get("og:title") or head.title or _main(head, "headline"))
    site = head.meta.get("og:site_name", "").lower()
    if declared.lower() == site:
        declared = _clean(head.title) or declared
    parts = TITLE_SEPARATOR.split(declared[:1_000])
    if headline and headline.lower() != site:
        if not declared or _fold(headline) in map(_fold, (declared, parts[0], max(parts, key=len))):
            return _clean(headline)
        if head.declares_article and len(headline) > 15:
            return _clean(headline)
    if len(parts) > 1 and parts[-1].lower() == site:
        return declared.removesuffix(parts[-1]).rstrip(" -–—|｜·•»/:")
    return declared


def find_metadata(tree: LexborHTMLParser, head: Head, outline: Outline, headline: int | None) -> Metadata:
    """Declared values first; for author and date, then the lines round the headline."""
    nearby = [] if headline is None else outline.blocks[headline + 1 : headline + 8]
    if headline is not None:
        nearby += outline.blocks[max(headline - 2, 0) : headline]
    nearby = [block for block in nearby if len(block.text) < 120]
    language = _LANGUAGE.match(
        head.language.strip() or head.meta.get("content-language") or head.meta.get("og:locale") or ""
    )
    return Metadata(
        author=next(filter(None, map(_name, _authors(head, outline, nearby))), None),
        date=next(filter(None, map(parse_date, _dates(tree, head, nearby))), None),
        language=language[0].replace("_", "-") if language else None,
        description=_clean(head.meta.get("description") or head.meta.get("og:description") or "") or None,
        site_name=_clean(head.meta.get("og:site_name") or _main(head, "publisher")) or None,
        rating=_clean(", ".join(dict.fromkeys(head.ratings))) or None,
    )


def _clean(text: str) -> str:
    return " ".join(strip_invisible(text).split())


def _works(head: Head) -> list[Entity]:
    """The entities that stand for the page itself, articles first."""
    works = [entity for entity in head.entities if not {"Review", "Comment"} & set(types_of(entity))]
    return sorted(works, key=lambda entity: "headline" not in entity)


def _main(head: Head, name: str) -> str:
    """A property of the page's main entity, following a reference by `@id`."""
    for entity in _works(head):
        if name in entity:
            ids = [item["@id"] for item in objects(entity[name])[:20] if "@id" in item]
            if text := plain(entity[name]) or plain([e for e in head.entities[:200] if e.get("@id") in ids]):
                return text
    return ""


def _authors(head: Head, outline: Outline, nearby: list[Block]) -> Iterator[str]:
    yield _main(head, "author")
    yield from (head.meta.get(name, "") for name in _AUTHOR_TAGS)
    for block in nearby:
        label = f"{outline.boxes[block.box].attributes.get('class')} {block.hints}".lower()
        if BYLINE.match(block.text) or "author" in label or "byline" in label:
            yield _AFTER_NAME.split(block.text)[0]


def _name(text: str) -> str:
    text = _clean(text)
    if match := BYLINE.match(text):
        text = text[match.end() :]
    is_placeholder = text.lower().strip(":") in ("by", "author", "written by", "null", "undefined", "unknown")
    if is_placeholder or len(text) > 200 or re.search(r"://|[{}]|^[\W\d]*$", text) or parse_date(text):
        return ""
    return text.strip(" ,")


def _dates(tree: LexborHTMLParser, head: Head, nearby: list[Block]) -> Iterator[str]:
    yield _main(head, "datePublished")
    yield from (head.meta.get(name, "") for name in _DATE_TAGS)
    yield from (block.text for block in nearby)
    yield from (node.attrs.sget("datetime") for node in tree.tags("time")[:1])


def parse_date(text: str) -> str | None:
    """The first date in a short text, as YYYY-MM-DD. Forms such as 03/04/2024 are ambiguous, and skipped."""
    for form in _DATE_FORMS if re.search(r"\d{4}", text) else ():
        if match := form.search(text[:200]):
            month = int(match["m"]) if match["m"].isdecimal() else _MONTHS.get(match["m"].lower(), 0)
            try:
                found = date(int(match["y"]), month, int(match["d"]))
            except ValueError:
                continue
            if found.year > 1500 and found != date(1970, 1, 1):
                return found.isoformat()
    return None
