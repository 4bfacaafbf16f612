"""Recognises the error pages and consent screens that sites send with status 200."""

import re

from urlctx.document import Reason
from urlctx.errors import refusal
from urlctx.extractors.html.metadata import TITLE_SEPARATOR
from urlctx.extractors.html.outline import HEADINGS
from urlctx.extractors.html.reading import Reading

# Bytes outside links. A page that explains an error, rather than reports one, has more to say.
_APOLOGY = 400
_CONSENT_FORM = 2_000
_LONGEST_NOTICE = 150
_LEAD_IN = r"\W*(?:(?:oops|whoops|uh.oh|sorry|we.re sorry|error|fehler|erreur|http)\W+)*"


def _notice(codes: str, *wordings: str) -> re.Pattern[str]:
    """Matches a whole heading. A bare number is left out, as it may be a room's, a comic's or a bus's."""
    code = rf"(?:{codes})"
    wording = "|".join((*wordings, rf"(?:error|fehler|erreur) {code}|{code} error"))
    return re.compile(rf"{_LEAD_IN}(?:{code}\W+(?:error\W+)?)?(?:{wording})(?:\W+(?:error )?{code})?\W*")


_MISSING = _notice(
    "40[34]|410|451",
    r"(?:(?:page|file|article|product|post|content) )?not found|403\W+forbidden|access denied",
    r"(?:th(?:e|is|at) )?(?:requested )?page (?:you.{1,30} )?"
    r"(?:(?:can|could)(?:not|n?.t| not) be found|(?:was|is) not found|does(?:n.t| not) exist"
    r"|(?:is not|isn.t|is no longer) available)",
    r"we (?:can|could)(?:not|n?.t| not) find (?:th(?:e|is|at)) page(?: you.{1,30})?",
    r"unavailable for legal reasons|(?:this )?(?:account|(?:web)?site) (?:has been )?suspended",
    r"seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada",
    r"pagina (?:non trovata|niet gevonden)|страница не найдена",
    r"(?:お探しの|指定された)?ページ[がは]見つかりません(?:でした)?",
    r"(?:요청하신 )?페이지를 찾을 수 없습니다",
    r"(?:您访问的)?[页頁]面(?:不存在|未找到)|找不到(?:[页頁]面|網頁|网页)",
)
_BROKEN = _notice(
    "429|50[0234]",
    r"internal server error|bad gateway|gateway time.?out|service (?:temporarily )?unavailable",
    r"too many requests|something went wrong|an (?:unexpected )?error (?:has )?occurred",
    r"application error: a \w+-side exception.*|error establishing a database connection",
    r"(?:(?:site|website|we(?:.re| are)) (?:is )?)?(?:currently )?(?:down for|under(?:going)?) maintenance",
    r"briefly unavailable for scheduled maintenance.*|we.ll be (?:right back|back (?:soon|shortly))",
    r"wartungsarbeiten|site en maintenance|(?:ただいま)?メンテナンス中(?:です)?|(?:系统|网站)维护中",
)
_CONSENT_TITLE = re.compile(
    r"before you continue(?: to \w+(?: \w+)?)?|bevor (?:sie|du) (?:zu \w+ weitergeh|fortf)\w+"
    r"|avant d.accéder à \w+|antes de ir a \w+|we (?:value|care about|respect) your privacy"
)


def check_not_an_error_page(page: Reading) -> None:
    """Raise if a page that holds little else is headed by a notice of an error, or a request for consent."""
    size = page.selection.unlinked_size
    if size > _CONSENT_FORM or page.head.declares_article:
        return
    mentions = ("cookie" in block.text.lower() for block in page.outline.blocks)
    if _CONSENT_TITLE.fullmatch(page.head.title.strip().lower()) and any(mentions):
        raise refusal(Reason.EMPTY, "the site asks for consent to cookies before it shows the page")
    if size >= _APOLOGY:
        return
    for heading in _headings(page):
        said = heading.lower()
        if (is_passing := bool(_BROKEN.fullmatch(said))) or _MISSING.fullmatch(said):
            message = f'the site sent an error page, "{heading}", as if it were the page'
            raise refusal(Reason.EMPTY, message, retryable=is_passing)


def _headings(page: Reading) -> list[str]:
    """What the page calls itself: its title, and its headline or else its first line of content."""
    boxes = page.outline.boxes
    if page.headline_text and not page.headline_text.isdigit():
        # Apps carry such notices ready to be shown, so one under a real headline proves nothing.
        names = [page.headline_text]
    else:
        names = [b.text for b in page.content[:1] if boxes[b.box].tag in HEADINGS or len(page.content) == 1]
    title = page.head.title.strip()[:_LONGEST_NOTICE]
    return [name for name in (*names, title, *TITLE_SEPARATOR.split(title)) if len(name) < _LONGEST_NOTICE]
