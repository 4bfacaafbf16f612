"""Recognises responses that stand in for the page: challenges, paywalls, sign-in forms and script shells.

Real pages mention captchas, carry login boxes and set paywall flags, so a sign counts only when there is
little else. Sizes are in UTF-8 bytes of visible text.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from urlctx.document import Reason
from urlctx.errors import refusal
from urlctx.extractors.html import phrases
from urlctx.extractors.html.head import Head
from urlctx.extractors.html.outline import HEADINGS, Block, Outline, text_size
from urlctx.extractors.html.structured import objects

# No page with more main content than this is refused.
THIN = 2_000
_CHALLENGE = 1_200
_TEASER = 900
_FORM = 400
_NOTICE = 300
_SENTENCE = 40

_CHALLENGE_MARKUP = re.compile(
    r"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|_Incapsula_Resource\?[CS]WUD"
    r"|AwsWafIntegration\.|gokuProps|anubis_challenge|sec-if-cpt|bm-verify|ddos-guard/js|sgcaptcha"
    r"|KPSDK\.|sucuri_cloudproxy|/errors/validateCaptcha|Incapsula incident|_Incapsula_Resource\?SWJIYLWA=5"
)
_CAPTCHA_WIDGET = ".g-recaptcha, .h-captcha, .cf-turnstile, #challenge-form"
_APP_ROOT = "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, #svelte, app-root"


def check_access(
    source: str, tree: LexborHTMLParser, head: Head, outline: Outline, content: list[Block]
) -> None:
    """Raise if the site withheld the page, of which `content` is the main text."""
    size = _size(content)
    if size > THIN:
        return
    notices = [block.text for block in outline.blocks if len(block.text) < _NOTICE]
    if size < _CHALLENGE and _is_challenge(source, tree, head, outline, notices):
        raise refusal(Reason.BOT_CHALLENGE, "the site answered with a check for human visitors, not the page")
    if _is_paywalled(tree, head, notices, size):
        raise refusal(Reason.PAYWALL, "the page shows only a teaser; the rest is for subscribers")
    if size < _TEASER and _is_login(tree, head, outline, content):
        raise refusal(Reason.LOGIN_REQUIRED, "the site asks visitors to sign in before it shows the page")


def check_rendered(tree: LexborHTMLParser, head: Head, outline: Outline, content: list[Block]) -> None:
    """Raise if the page is a shell whose content only scripts would bring."""
    if _size(content) > _TEASER:
        return
    waiting = [block for block in outline.blocks if is_placeholder(block)]
    own = _size([b for b in content if not is_placeholder(b) and b.linked < 0.8 * len(b.text)])
    if head.has_scripts and own < _NOTICE and any(not root.text(strip=True) for root in tree.css(_APP_ROOT)):
        is_shell = own < _SENTENCE or (bool(waiting) and own < 3 * _SENTENCE)
    elif waiting:
        is_shell = own < _SENTENCE and (head.has_scripts or bool(tree.tags("noscript")))
    else:
        is_shell = head.has_scripts and not content
    if is_shell:
        raise refusal(Reason.NEEDS_JAVASCRIPT, "the page has no content until its scripts run in a browser")


def is_placeholder(block: Block) -> bool:
    """Whether a block only says that the page is loading, or pleads for JavaScript."""
    if len(block.text) > _NOTICE:
        return False
    text = block.text.lower()
    return bool(phrases.LOADING.fullmatch(text) or ("script" in text and phrases.SCRIPT_PLEA.search(text)))


def _size(blocks: list[Block]) -> int:
    return sum([text_size(block.text) for block in blocks])


def _is_challenge(
    source: str, tree: LexborHTMLParser, head: Head, outline: Outline, notices: list[str]
) -> bool:
    total = _size(outline.blocks)
    if total > 2 * _CHALLENGE:
        return False
    title = head.title.strip().lower()
    said = [text for text in (title, *map(str.lower, notices)) if phrases.CHALLENGE.search(text)]
    titled = bool(phrases.CHALLENGE_TITLE.fullmatch(title))
    if _CHALLENGE_MARKUP.search(source) and (said or titled or total < 2 * _SENTENCE):
        return True
    if "access denied" in title and any(re.match(r"Reference\s*#[\w.]+", text) for text in notices):
        return True
    if titled and (said or total < _SENTENCE):
        return True
    if tree.css_first(_CAPTCHA_WIDGET) and not tree.css_first("textarea, input[type=password], [type=email]"):
        return bool(said or titled or total < _SENTENCE)
    # Words alone count only when they are much of the page, so a short note about challenges is a page.
    return any(phrases.CHALLENGE.match(text) for text in said) and (
        total < _NOTICE or 3 * sum(map(text_size, said)) > total
    )


def _is_paywalled(tree: LexborHTMLParser, head: Head, notices: list[str], size: int) -> bool:
    is_flagged = head.meta.get("article:content_tier") == "locked" or any(
        str(part.get("isAccessibleForFree")).lower().endswith("false")
        for entity in head.entities
        for part in (entity, *objects(entity.get("hasPart")))
    )
    if any(phrases.PAYWALL.search(text.lower()) for text in notices):
        return is_flagged or size < _CHALLENGE
    if not is_flagged:
        return False
    return size < _TEASER and max(_paid_part_sizes(tree, head), default=0) not in range(_NOTICE, size + 1)


def _paid_part_sizes(tree: LexborHTMLParser, head: Head) -> Iterator[int]:
    """How much text stands in the elements that the page names as its paid parts."""
    parts = [part for entity in head.entities for part in objects(entity.get("hasPart"))]
    for part in parts[:5]:
        try:
            node = tree.css_first(str(part.get("cssSelector"))[:200])
        except (SelectolaxError, UnicodeError):
            continue
        yield text_size(node.text(strip=True)) if node else 0


def _is_login(tree: LexborHTMLParser, head: Head, outline: Outline, content: list[Block]) -> bool:
    prose = _size(
        [
            b
            for b in content
            if text_size(b.text) > _SENTENCE // 2 and not phrases.SIGN_IN.search(b.text.lower())
        ]
    )
    headings = [block.text for block in outline.blocks if outline.boxes[block.box].tag in HEADINGS]
    titled = any(len(t) < 80 and phrases.SIGN_IN_TITLE.search(t.lower()) for t in (head.title, *headings[:1]))
    if outline.has_password_field:
        return prose < (_FORM if titled else 1)
    if titled and prose < _FORM and tree.css_first("form input[type=email], input[autocomplete~=username]"):
        return True
    return prose < 3 * _SENTENCE and any(phrases.SIGN_IN_WALL.match(block.text.lower()) for block in content)
