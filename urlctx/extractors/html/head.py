"""What a page declares about itself: meta tags, JSON-LD, its base URL and any refresh."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from urlctx.extractors.html.inline import absolute_url
from urlctx.extractors.html.structured import Entity, read_entities, types_of

_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.I | re.S)

# Open Graph's tags, and microdata's.
_PRICE_TAGS = ("product:price:amount", "og:price:amount", "price")
_CURRENCY_TAGS = ("product:price:currency", "og:price:currency", "pricecurrency")


@dataclass(frozen=True)
class Head:
    """`meta` holds the first content for each lower-case name; `refresh` is a delay and an absolute URL."""

    title: str
    language: str
    base_url: str
    meta: dict[str, str]
    ratings: list[str]
    entities: list[Entity]
    types: frozenset[str]
    has_scripts: bool
    refresh: tuple[int, str] | None
    # The page's product, where only its meta tags give the price.
    tagged_product: Entity | None

    @property
    def declares_article(self) -> bool:
        """Whether the page calls itself an article or a blog post."""
        return self.meta.get("og:type", "").lower() == "article" or any(
            kind.endswith(("Article", "BlogPosting")) for kind in self.types
        )


def read_head(tree: LexborHTMLParser, url: str) -> Head:
    """Gather the declarations, wherever in the document they stand."""
    base = next((href for node in tree.tags("base") if (href := node.attrs.get("href"))), None)
    base_url = (base and absolute_url(url, base)) or url
    meta: dict[str, str] = {}
    ratings: list[str] = []
    prices: set[str] = set()
    refresh = None
    for node in tree.tags("meta"):
        attributes = node.attributes
        content = (attributes.get("content") or "").strip()
        name = attributes.get("property") or attributes.get("name") or attributes.get("http-equiv")
        name = (name or attributes.get("itemprop") or "").strip().lower()
        if not content:
            continue
        meta.setdefault(name, content)
        if name == "rating" and "itemprop" not in attributes:
            ratings.append(content)
        elif name in _PRICE_TAGS:
            prices.add(content)
        elif name == "refresh" and "http-equiv" in attributes and not _inside(node, "noscript"):
            refresh = refresh or _refresh(content, base_url, url)
    scripts = tree.tags("script")
    entities = read_entities(scripts)
    return Head(
        title=next((node.text() for node in tree.tags("title") if not _inside(node, "svg")), ""),
        language=(tree.root and (tree.root.attrs.get("lang") or tree.root.attrs.get("xml:lang"))) or "",
        base_url=base_url,
        meta=meta,
        ratings=ratings,
        entities=entities,
        types=frozenset(kind for entity in entities for kind in types_of(entity)),
        has_scripts=any("json" not in script.attrs.sget("type") for script in scripts),
        refresh=refresh,
        tagged_product=None if any("offers" in each for each in entities) else _product(prices, meta),
    )


def _product(prices: set[str], meta: dict[str, str]) -> Entity | None:
    """With several prices, nothing says which is the page's own."""
    currency = next((meta[name] for name in _CURRENCY_TAGS if name in meta), None)
    if len(prices) != 1 or currency is None:
        return None
    offer = {"price": min(prices), "priceCurrency": currency}
    return {"@type": "Product", "name": meta.get("og:title"), "offers": offer}


def _inside(node: LexborNode, tag: str) -> bool:
    parent = node.parent
    for _ in range(6):
        if parent is None or parent.tag == tag:
            return parent is not None
        parent = parent.parent
    return False


def _refresh(content: str, base_url: str, url: str) -> tuple[int, str] | None:
    match = _REFRESH.match(content)
    if match is None:
        return None
    reference = match[2].strip()
    if reference[:1] in ("'", '"'):
        reference = reference[1:].partition(reference[0])[0]
    target = absolute_url(base_url, reference) if reference.lower() not in ("", "url=") else None
    if not target or target.partition("#")[0] == (absolute_url(url, url) or url).partition("#")[0]:
        return None
    return int(match[1]), target
