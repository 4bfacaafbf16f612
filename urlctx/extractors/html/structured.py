"""Reads JSON-LD, and writes the recipes, products, events and FAQs that the page's text lacks."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborNode

from urlctx.extractors.html.escaping import escape, escape_line_start, live_delimiters, strip_invisible

Entity = dict[str, Any]

_MAX_DEPTH = 6
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_DURATION = re.compile(r"P(?:(\d{1,4})D)?T?(?:(\d{1,4})H)?(?:(\d{1,5})M)?(?:[\d.]+S)?")
_NOT_WORD = re.compile(r"\W+")
# Each look-up scans the page's text, so their number is bounded; later facts are kept unchecked.
_MAX_LOOKUPS = 400


def read_entities(scripts: list[LexborNode]) -> list[Entity]:
    """The things that the page describes at top level. Broken JSON-LD is skipped."""
    entities: list[Entity] = []
    for script in scripts:
        if "ld+json" in script.attrs.sget("type").lower():
            source = script.text().strip().removeprefix("<!--").removesuffix("-->").rstrip(";")
            try:
                # Numbers stay as written: a price of 19.90 is not 19.9.
                entities += _flatten(json.loads(source, strict=False, parse_float=str, parse_int=str))
            except (ValueError, RecursionError):
                continue
    return entities


def _flatten(value: Any, depth: int = 0) -> Iterator[Entity]:
    for entity in objects(value) if depth < _MAX_DEPTH else ():
        yield entity
        yield from _flatten(entity.get("@graph"), depth + 1)
        yield from _flatten(entity.get("mainEntity"), depth + 1)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def objects(value: Any) -> list[Entity]:
    """The objects in a property, which may hold one value or many."""
    return [item for item in _listed(value) if isinstance(item, dict)]


def types_of(entity: Entity) -> list[str]:
    """An entity's schema.org types, without any prefix."""
    return [name.rpartition("/")[2] for name in _listed(entity.get("@type")) if isinstance(name, str)]


def plain(value: Any) -> str:
    """A property as one line of text: the names of its values, without the HTML that sites put in them."""
    texts = []
    for item in _listed(value):
        text = item.get("name") or item.get("text") or item.get("@value") if isinstance(item, dict) else item
        if isinstance(text, str):
            text = _TAG.sub(" ", html.unescape(text)).encode(errors="replace").decode()
            texts.append(" ".join(strip_invisible(text).split()))
    return ", ".join(dict.fromkeys(filter(None, texts)))


def missing_facts(entities: list[Entity], text: str) -> str:
    """Markdown for the facts that `text`, the page's chosen words, does not already give."""
    facts = _Facts(text)
    sections: list[str] = []
    for entity in entities:
        kinds = types_of(entity)
        if "Recipe" in kinds:
            parts = _recipe(entity, facts)
        elif "Product" in kinds or "ProductGroup" in kinds:
            parts = _product(entity, facts)
        elif any(kind.endswith("Event") or kind == "Festival" for kind in kinds):
            parts = _event(entity, facts)
        elif "FAQPage" in kinds:
            sections += _questions(entity, facts)
            continue
        else:
            continue
        if body := [part for part in parts if part]:
            sections += [f"## {_escaped(plain(entity.get('name'))) or kinds[0]}", *body]
    # A page about one thing has named it already.
    if sum(section.startswith("## ") for section in sections) == 1:
        sections = ["## Details" if s.startswith("## ") and facts.shown(s[3:]) else s for s in sections]
    return "\n\n".join(sections)


class _Facts:
    """Remembers what has been said, so that each fact is given once."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._folded: str | None = None
        self._written: set[str] = set()
        self._lookups = 0

    def shown(self, value: str) -> bool:
        """Whether the text has the value's opening or closing words, however punctuated."""
        self._lookups += 1
        if self._lookups > _MAX_LOOKUPS:
            return False
        if len(value) > 12 and value[:40] in self._text:
            return True
        if self._folded is None:
            self._folded = f" {_fold(self._text)} "
        words = _fold(value)
        if len(words) <= 40:
            return (f" {words} " if words.isascii() else words) in self._folded
        return words[:40] in self._folded or words[-40:] in self._folded

    def first_time(self, text: str) -> bool:
        is_new = text not in self._written
        self._written.add(text)
        return is_new

    def fields(self, owner: Entity, fields: dict[str, str]) -> str:
        """A list of the labelled values that are new."""
        lines = [
            f"- {label}: {_escaped(value)}"
            for label, value in fields.items()
            if value and not self.shown(value) and self.first_time(f"{owner.get('name')} {label} {value}")
        ]
        return "\n".join(lines)

    def items(self, title: str, values: list[str], *, numbered: bool = False) -> str:
        """A whole titled list, unless most of it is on the page."""
        values = [value for value in values if value]
        if 2 * sum(map(self.shown, values)) >= len(values) + 1 or not self.first_time("".join(values)):
            return ""
        lines = (f"{f'{n}.' if numbered else '-'} {_escaped(value)}" for n, value in enumerate(values, 1))
        return f"### {title}\n\n" + "\n".join(lines) if values else ""

    def description(self, entity: Entity) -> str:
        """The description, for a page that has little text of its own."""
        text = plain(entity.get("description")) if len(self._text) < 500 else ""
        return _escaped(text) if text and not self.shown(text) and self.first_time(text) else ""


def _fold(text: str) -> str:
    return _NOT_WORD.sub(" ", text.lower()).strip()


def _escaped(text: str) -> str:
    return escape_line_start(escape(text, live_delimiters(text, formatted=False)))


def _recipe(recipe: Entity, facts: _Facts) -> list[str]:
    ingredients = facts.items(
        "Ingredients", [plain(item) for item in _listed(recipe.get("recipeIngredient"))]
    )
    steps = facts.items("Instructions", list(_steps(recipe.get("recipeInstructions"))), numbered=True)
    fields = {
        "Yield": plain(_listed(recipe.get("recipeYield"))[-1:]),
        "Preparation time": _duration(recipe.get("prepTime")),
        "Cooking time": _duration(recipe.get("cookTime")),
        "Total time": _duration(recipe.get("totalTime")),
        "Calories": plain([item.get("calories") for item in objects(recipe.get("nutrition"))]),
    }
    return [facts.description(recipe), facts.fields(recipe, fields), ingredients, steps]


def _steps(value: Any, depth: int = 0) -> Iterator[str]:
    for step in _listed(value):
        if not isinstance(step, dict):
            yield plain(step)
        elif "itemListElement" in step and depth < _MAX_DEPTH:
            yield from _steps(step["itemListElement"], depth + 1)
        else:
            yield plain(step.get("text") or step.get("name"))


def _duration(value: Any) -> str:
    match = _DURATION.fullmatch(text := plain(value))
    if match is None:
        return text
    amounts = zip((int(amount or 0) for amount in match.groups()), ("day", "hour", "minute"), strict=True)
    return " ".join(f"{amount} {unit}{'s' * (amount > 1)}" for amount, unit in amounts if amount)


def _product(product: Entity, facts: _Facts) -> list[str]:
    variants = objects(product.get("hasVariant"))
    offers = [offer for item in (product, *variants) for offer in objects(item.get("offers"))]
    fields = _offer_fields(offers, facts)
    for rating in objects(product.get("aggregateRating"))[:1]:
        value, count = (
            plain(rating.get("ratingValue")),
            rating.get("reviewCount") or rating.get("ratingCount"),
        )
        if value and not facts.shown(value):
            fields["Rating"] = f"{value} ({plain(count)} reviews)" if count else value
    if fields["Price"]:
        fields |= {"Brand": plain(product.get("brand")), "SKU": plain(product.get("sku"))}
    elif fields["Availability"] == "In stock":
        del fields["Availability"]  # a price on the page says as much
    return [facts.description(product), facts.fields(product, fields)]


def _offer_fields(offers: list[Entity], facts: _Facts) -> dict[str, str]:
    prices: dict[str, str] = {}
    for offer in offers:
        for source in (offer, *objects(offer.get("priceSpecification"))):
            for name in ("price", "lowPrice", "highPrice"):
                prices.setdefault(plain(source.get(name)), plain(source.get("priceCurrency")))
    prices.pop("", None)
    is_shown = any(facts.shown(form) for amount in list(prices)[:10] for form in _price_forms(amount))
    states = [plain(offer.get("availability")).rpartition("/")[2] for offer in offers]
    return {
        "Price": "" if is_shown else ", ".join(f"{amount} {unit}".strip() for amount, unit in prices.items()),
        "Availability": re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain(states)).capitalize(),
    }


def _price_forms(amount: str) -> set[str]:
    """How a page may print an amount: 1299.5 as 1299.50 or 1,299.50."""
    try:
        value = float(amount)
    except ValueError:
        return {amount}
    return {f"{value:{grouping}.2f}".removesuffix(".00") for grouping in ("", ",")}


def _event(event: Entity, facts: _Facts) -> list[str]:
    places = [event.get("location")]
    for place in objects(event.get("location")):
        places += [place.get("address"), place.get("url") if "VirtualLocation" in types_of(place) else None]
        for address in objects(place.get("address")):
            places += [address.get(key) for key in ("streetAddress", "addressLocality", "addressRegion")]
    status = plain(event.get("eventStatus")).rpartition("Event")[2]
    fields = {
        "Starts": plain(event.get("startDate")),
        "Ends": plain(event.get("endDate")),
        "Status": "" if status == "Scheduled" else status,
        "Place": plain([plain(place) for place in places]),
        "Performer": plain(event.get("performer")),
        **_offer_fields(objects(event.get("offers")), facts),
    }
    return [facts.description(event), facts.fields(event, fields)]


def _questions(page: Entity, facts: _Facts) -> Iterator[str]:
    for question in objects(page.get("mainEntity")):
        asked = plain(question.get("name"))
        answer = plain([item.get("text") for item in objects(question.get("acceptedAnswer"))])
        if asked and answer and not facts.shown(answer) and facts.first_time(asked):
            yield f"### {_escaped(asked)}\n\n{_escaped(answer)}"
