"""Recognises pages whose content is elsewhere: behind a refresh, or waiting for scripts.

Sizes are in UTF-8 bytes of visible text.
"""

from urlctx.document import Reason
from urlctx.errors import refusal
from urlctx.extractors.base import Refresh
from urlctx.extractors.html import phrases
from urlctx.extractors.html.outline import Block, total_size
from urlctx.extractors.html.reading import Reading

_THIN = 900
_NOTICE = 300
_SENTENCE = 40
_FRAME_BLOCKS = 8
_FRAME_SCORE = 0.5
# Seconds. A longer refresh on a page with little text is a session timeout or a slide show.
_SHORT_DELAY = 5
_LONGEST_WAIT = 60
_APP_ROOT = "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #svelte, app-root, discourse-assets"


def check_refresh(page: Reading) -> None:
    """Raise `Refresh` if a visitor is sent on at once, or has nothing to read while waiting."""
    if page.head.refresh is None:
        return
    delay, target = page.head.refresh
    is_stub = delay <= _LONGEST_WAIT and page.selection.kept_size < _NOTICE
    if delay <= _SHORT_DELAY or is_stub or not page.content:
        raise Refresh(target)


def check_rendered(page: Reading) -> None:
    """Raise if the page is a shell whose content only scripts would bring."""
    if page.selection.kept_size > _THIN:
        return
    is_frame = _is_bare_frame(page)
    if _is_shell(page) or (is_frame and page.head.has_scripts):
        raise refusal(Reason.NEEDS_JAVASCRIPT, "the page has no content until its scripts run in a browser")
    if is_frame:
        raise refusal(Reason.EMPTY, "the page holds only the site's menus and footer")


def _is_bare_frame(page: Reading) -> bool:
    """Whether a site's header and footer stand round nothing: no headline, and nothing the model believes."""
    outline, scores = page.outline, page.selection.scores
    if page.headline is not None or scores.max(initial=0) >= _FRAME_SCORE:
        return False
    if any(box.tag in ("main", "article") and box.end > box.start for box in outline.boxes):
        return False
    if (
        sum(len(b.text) > _SENTENCE and b.text.endswith((".", "。")) and not b.linked for b in page.content)
        > 4
    ):
        return False
    # With no menu and no link there is no site round the text, however little the model thinks of it.
    has_site = outline.skipped_menus > 0 or any(block.linked for block in outline.blocks)
    return has_site and (len(scores) >= _FRAME_BLOCKS or not outline.blocks) and not _is_contents(page)


def _is_contents(page: Reading) -> bool:
    """Whether this is a chapter's list of links: a page without scripts, named after a heading of its own."""
    if page.head.has_scripts:
        return False
    unnumbered = (heading.lstrip("0123456789. ") for heading in page.headings)
    return any(text and page.head.title.startswith(text) for text in unnumbered)


def _is_shell(page: Reading) -> bool:
    has_scripts = page.head.has_scripts
    waiting = [block for block in page.outline.blocks if phrases.is_placeholder(block.text)]
    is_waiting = bool(waiting) or page.outline.pleads_for_scripts
    own = list(filter(_is_own, page.content))
    size = total_size(own)
    headline = page.headline_text.lower()
    # A page about cookies or scripts says what a shell's notices say.
    if "cookie" in headline and len(page.content) > 1 and not is_waiting:
        return False
    if "script" in headline and phrases.is_placeholder(headline):
        return size < _NOTICE and not phrases.EXPLAINER_TITLE.match(headline)
    if size >= 3 * _SENTENCE:
        return False
    if any(not root.text(strip=True) for root in page.tree.css(_APP_ROOT)):
        return not own or (has_scripts and (is_waiting or size < _SENTENCE))
    if is_waiting:
        has_sentence = any(block.text.endswith((".", "。")) for block in own)
        return size < _SENTENCE and not has_sentence and (has_scripts or page.outline.pleads_for_scripts)
    is_only_banner = all(phrases.COOKIE_NOTICE.search(b.text.lower()) for b in page.content)
    return has_scripts and not own and (is_only_banner or bool(page.tree.css("main:empty")))


def _is_own(block: Block) -> bool:
    """Whether a block is the page's own text, rather than a link or what every shell of a site says."""
    return (
        block.linked < 0.8 * len(block.text)
        and not phrases.is_placeholder(block.text)
        and not phrases.COOKIE_NOTICE.search(block.text.lower())
    )
