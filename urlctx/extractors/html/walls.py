"""Recognises responses that stand in for the page: challenges, paywalls and sign-in forms.

Real pages mention captchas, carry login boxes and set paywall flags, so a sign counts only when there is
little else. Sizes are in UTF-8 bytes of visible text.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from urlctx.document import Reason
from urlctx.errors import refusal
from urlctx.extractors.html import phrases
from urlctx.extractors.html.head import Head
from urlctx.extractors.html.outline import names, text_size, total_size
from urlctx.extractors.html.reading import Reading
from urlctx.extractors.html.structured import objects

# No page with more main content than this is refused, unless the bulk of it is links.
_THIN = 2_000
_CHALLENGE = 1_200
_TEASER = 900
_FORM = 400
_NOTICE = 300
_SENTENCE = 40
_LINES_OF_A_WALL = 2

# What the challenge pages of Cloudflare, DataDome, PerimeterX, Imperva, AWS, Anubis, Akamai and others load.
_CHALLENGE_MARKUP = names(
    "_cf_chl_opt cf-browser-verification captcha-delivery.com px-captcha _Incapsula_Resource?CWUD "
    "_Incapsula_Resource?SWUD _Incapsula_Resource?SWJIYLWA=5 gokuProps anubis_challenge sec-if-cpt bm-verify "
    "ddos-guard/js sgcaptcha KPSDK. sucuri_cloudproxy /errors/validateCaptcha"
)
_ONLY_A_TEASER = "the page shows only a teaser; the rest is for subscribers"
# Elements that only a challenge page has, whereas real pages load some of the scripts above too.
_CHALLENGE_FORM = "script#anubis_challenge, form[action$='/errors/validateCaptcha']"
_CAPTCHA_WIDGET = ".g-recaptcha, .h-captcha, .cf-turnstile, #challenge-form"


def check_access(page: Reading) -> None:
    """Raise if the site withheld the page."""
    size = page.selection.kept_size
    if _runs_into_wall(page):
        raise refusal(Reason.PAYWALL, _ONLY_A_TEASER)
    if size > _THIN:
        return
    notices = [block.text.lower() for block in page.outline.blocks if len(block.text) < _NOTICE]
    if page.tree.css_first(_CHALLENGE_FORM) or (size < _CHALLENGE and _is_challenge(page, notices)):
        raise refusal(Reason.BOT_CHALLENGE, "the site answered with a check for human visitors, not the page")
    if _is_paywalled(page, notices, size):
        raise refusal(Reason.PAYWALL, _ONLY_A_TEASER)
    if size < _TEASER and _is_login(page):
        raise refusal(Reason.LOGIN_REQUIRED, "the site asks visitors to sign in before it shows the page")


def _is_challenge(page: Reading, notices: list[str]) -> bool:
    source, tree, head, outline = page.source, page.tree, page.head, page.outline
    total = total_size(outline.blocks)
    if total > 2 * _CHALLENGE:
        return False
    title = head.title.strip().lower()
    said = [text for text in (title, *notices) if phrases.CHALLENGE.search(text)]
    titled = bool(phrases.CHALLENGE_TITLE.fullmatch(title))
    if (said or titled or total < 2 * _SENTENCE) and any(sign in source for sign in _CHALLENGE_MARKUP):
        return True
    if "access denied" in title and any(re.match(r"reference\s*#[\w.]+", text) for text in notices):
        return True
    if titled and (said or total < _SENTENCE):
        return True
    if tree.css_first(_CAPTCHA_WIDGET) and not tree.css_first("textarea, input[type=password], [type=email]"):
        return bool(said or titled or total < _SENTENCE)
    if phrases.EXPLAINER_TITLE.match(title):
        return False
    # Words alone count only when they are much of the page, so a short note about challenges is a page.
    return any(phrases.CHALLENGE.match(text) for text in said) and (
        total < _NOTICE or 3 * sum(map(text_size, said)) > total
    )


def _is_paywalled(page: Reading, notices: list[str], size: int) -> bool:
    tree, head = page.tree, page.head
    is_flagged = head.meta.get("article:content_tier") == "locked" or any(
        str(part.get("isAccessibleForFree")).lower().endswith("false")
        for entity in head.entities
        for part in (entity, *objects(entity.get("hasPart")))
    )
    if not is_flagged and size >= _CHALLENGE:
        return False
    if any(map(phrases.is_paywall_notice, notices)):
        return True
    paid_text_is_shown = any(_NOTICE <= part <= size for part in _paid_part_sizes(tree, head))
    return is_flagged and size < _TEASER and not paid_text_is_shown


def _runs_into_wall(page: Reading) -> bool:
    """Whether a wall stands right after a thin article's text, however many links to other stories follow."""
    if not page.head.declares_article or page.selection.unlinked_size > _THIN:
        return False
    # A front page marks many of its stories as paid, each after its link.
    walls = [
        before
        for before, block in pairwise(page.outline.blocks)
        if not block.linked and phrases.is_paywall_notice(block.text)
    ]
    if not 0 < len(walls) <= _LINES_OF_A_WALL:
        return False
    prose = [block for block in page.content if block.linked < len(block.text) / 2]
    cut = next((number for number, block in enumerate(prose, 1) if block is walls[0]), 0)
    # A label above a text that follows in full is no wall.
    return total_size(prose[:cut]) > total_size(prose[cut:]) - _FORM and cut > 0


def _paid_part_sizes(tree: LexborHTMLParser, head: Head) -> Iterator[int]:
    """How much text stands in the elements that the page names as its paid parts."""
    parts = [part for entity in head.entities for part in objects(entity.get("hasPart"))]
    for part in parts[:5]:
        try:
            node = tree.css_first(str(part.get("cssSelector"))[:200])
        except (SelectolaxError, UnicodeError):
            continue
        yield text_size(node.text(strip=True)) if node else 0


def _is_login(page: Reading) -> bool:
    tree, head, outline, content = page.tree, page.head, page.outline, page.content
    sentences = [block for block in content if text_size(block.text) > _SENTENCE // 2]
    prose = total_size([block for block in sentences if not phrases.SIGN_IN.search(block.text.lower())])
    titles = (head.title, *page.headings[:1])
    titled = any(len(t) < 80 and phrases.SIGN_IN_TITLE.search(t.lower()) for t in titles)
    if outline.has_password_field:
        return prose < (_FORM if titled else 1)
    if titled and prose < _FORM and tree.css_first("form input[type=email], input[autocomplete~=username]"):
        return True
    return prose < 3 * _SENTENCE and any(phrases.SIGN_IN_WALL.match(block.text.lower()) for block in content)
