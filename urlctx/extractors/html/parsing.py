"""Parses a page, and moves into place the content that a browser would move there."""

import json
import re
from codecs import BOM_UTF8
from html import escape

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from urlctx.extractors.html.limits import check_complexity

_MAX_SHADOW_DEPTH = 16
_MAX_FALLBACK_NODES = 50
_HEAD_BYTES = 16_384
_OPEN_FRAME = re.compile(rb"<iframe[^<>]*>(?=\s*</noscript)", re.I)


def decode_and_parse(body: bytes, content_type: str | None, url: str) -> tuple[str, LexborHTMLParser]:
    """The page's source and its tree, or `too_complex`."""
    encoding, source = html_to_unicode(content_type, body, url=url or None)
    # The parser reads UTF-8, which most bodies are already.
    markup = body.removeprefix(BOM_UTF8) if encoding == "utf-8" else source.encode(errors="replace")
    tree = _parse(markup)
    # A browser skips a <noscript>. The parser enters it, and a frame left open there takes the rest as text.
    if any("</noscript" in frame.text() for frame in tree.tags("iframe")):
        tree = _parse(_OPEN_FRAME.sub(rb"\g<0></iframe>", markup))
    if templates := tree.tags("template"):
        _place_streamed_segments(tree, templates)
        if any("shadowrootmode" in template.attrs for template in templates):
            _attach_shadow_roots(tree)
    if b"iscourse" in markup[:_HEAD_BYTES]:
        _show_preloaded_posts(tree)
    return source, tree


def _parse(markup: bytes) -> LexborHTMLParser:
    check_complexity(markup)
    # Mutation events make a long <select> quadratic, and nothing here needs them.
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def _show_preloaded_posts(tree: LexborHTMLParser) -> None:
    """Discourse, the forum software, sends a topic's posts as JSON for its scripts to display."""
    holder = tree.css_first("#data-preloaded")
    if holder is None or tree.body is None or tree.css_first(".crawler-post, .cooked") is not None:
        return
    try:
        preloaded = json.loads(holder.attrs.get("data-preloaded") or holder.text())
        topic = next(json.loads(value) for key, value in preloaded.items() if re.fullmatch(r"topic_\d+", key))
        posts = "".join(
            f'<article class="topic-post"><header class="author">{escape(post["username"])}</header>'
            f'<div class="post cooked">{post["cooked"]}</div></article>'
            for post in topic["post_stream"]["posts"]
        )
        markup = f"<main><h1>{escape(topic['title'])}</h1>{posts}</main>".encode(errors="replace")
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration):
        return
    check_complexity(markup)
    tree.body.inner_html = markup.decode()


def _place_streamed_segments(tree: LexborHTMLParser, templates: list[LexborNode]) -> None:
    """React streams `<div hidden id="S:0">` late, to take the place of `<template id="B:0">` or "P:0"."""
    slots = {name[2:]: node for node in templates if (name := node.id or "").startswith(("B:", "P:"))}
    if not slots:
        return
    for segment in tree.css('div[hidden][id^="S:"]'):
        slot = slots.pop((segment.id or "")[2:], None)
        if slot is None or _contains(segment, slot):
            continue
        if (slot.id or "").startswith("B:"):
            _remove_fallback(slot)
        slot.insert_before(segment, move=True)


def _contains(ancestor: LexborNode, node: LexborNode | None) -> bool:
    while node is not None and node.mem_id != ancestor.mem_id:
        node = node.parent
    return node is not None


def _remove_fallback(slot: LexborNode) -> None:
    """The "Loading..." that stands between a slot and the comment that ends its boundary."""
    fallback: list[LexborNode] = []
    node = slot.next
    while node is not None and not node.is_comment_node and len(fallback) < _MAX_FALLBACK_NODES:
        fallback.append(node)
        node = node.next
    if node is not None and node.comment_content == "/$":
        for placeholder in fallback:
            placeholder.decompose(recursive=False)


def _attach_shadow_roots(tree: LexborHTMLParser) -> None:
    """Replace each declarative shadow root by its content, with the host's children in their slots."""
    for _ in range(_MAX_SHADOW_DEPTH):
        roots = tree.css("template[shadowrootmode]")
        if not roots:
            return
        for root in roots:
            host = root.parent
            assert host is not None
            shadow = tree.create_node("shadow-root")
            for node in list(root.template_fragments()[0].iter(include_text=True)):
                shadow.insert_child(node)
            root.decompose(recursive=False)
            _fill_slots(host, shadow)
            first = host.first_child
            (host.insert_child if first is None else first.insert_before)(shadow, move=True)


def _fill_slots(host: LexborNode, shadow: LexborNode) -> None:
    slots = {slot.attrs.sget("name"): slot for slot in reversed(shadow.css("slot"))}
    filled = set()
    for child in list(host.iter(include_text=True)):
        name = child.attributes.get("slot") or ""
        if name in slots:
            slots[name].insert_before(child, move=True)
            if not child.is_empty_text_node:
                filled.add(name)
    for name in filled:
        slots[name].decompose(recursive=False)
