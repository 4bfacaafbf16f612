"""Tells a rendered page from the frame that an app leaves standing when its content does not come.

Nearly every real page has some request that fails, so a doubt refuses a page only when its text gives too
little assurance. Text gives it by being long, and by being found in the data that did load.
"""

import json
import re

from urlctx.browser import View
from urlctx.document import Failure, Reason
from urlctx.errors import ReadError, refusal
from urlctx.urls.parse import parse_url, redact
from urlctx.urls.sites import site_of

# Sizes of the main content, in UTF-8 bytes.
_SENTENCE = 60
_NOTICE = 300
_SUBSTANTIAL = 1_000
_BEYOND_DOUBT = 2_000

_SAMPLED_WORDS = 40
_WORD = re.compile(r"\w{4,20}")
_COMPLAINT = re.compile(
    r"something went wrong|(?:an?|unexpected|application|network|server) error\b|^\W*(?:error|oops|404)\b"
    r"|(?:failed|unable) to (?:load|fetch|connect|get|retrieve)|(?:could ?n[o'’]t|can ?n?[o'’]t) (?:be )?load"
    r"|page (?:was |is )?not found|try again later|(?:temporarily|currently|service) unavailable"
    r"|fehler (?:ist )?aufgetreten|erreur (?:est survenue|s'est produite)|algo salió mal|произошла ошибка"
    r"|エラーが発生|読み込みに失敗|오류가 발생|불러오지 못|加载失败|出错了",
    re.IGNORECASE | re.MULTILINE,
)


def check_complete(view: View, text: str) -> None:
    """Raise unless `text`, the main content of `view`, can be taken for the page."""
    size = len(text[:_BEYOND_DOUBT].encode())
    complains = size < (_BEYOND_DOUBT if view.failures else _NOTICE) and _COMPLAINT.search(text)
    if complains:
        raise explain(view) or refusal(Reason.EMPTY, "the page's scripts showed an error, not content")
    if not (view.failures or view.pending or view.loading):
        return
    is_from_data = size >= _SENTENCE and _is_found_in(view.data, text)
    if view.pending and not is_from_data:
        raise refusal(Reason.TIMEOUT, "the page was still loading its content", retryable=True)
    assurances = is_from_data + (size >= _SUBSTANTIAL)
    if assurances < (2 if outages(view) else 1):
        raise explain(view) or refusal(Reason.NEEDS_JAVASCRIPT, "the page never got past its loading screen")


def explain(view: View) -> ReadError | None:
    """The failed request that most likely left the page without its content."""
    if not view.failures:
        return None
    own = [failure for failure in view.failures if _is_same_site(failure.url, view.url)]
    cause = (outages(view) or own or view.failures)[0]
    message = f"the page could not load {redact(cause.url)}: {cause.message}"
    return ReadError(cause).but(url="", message=message)


def outages(view: View) -> list[Failure]:
    """The failures that a page does not meet in its ordinary course, unlike a 401 or a blocked tracker."""
    return [
        failure
        for failure in view.failures
        if failure.reason == Reason.TOO_LARGE or (failure.retryable and _is_same_site(failure.url, view.url))
    ]


def _is_same_site(url: str, other: str) -> bool:
    try:
        return site_of(parse_url(url)) == site_of(parse_url(other))
    except ReadError:
        return False


def _is_found_in(data: tuple[bytes, ...], text: str) -> bool:
    """Whether most of the text's words are in `data`, as they are or as JSON escapes them."""
    words = list(dict.fromkeys(_WORD.findall(text[: 50 * _BEYOND_DOUBT])))
    sample = words[:: len(words) // _SAMPLED_WORDS + 1]
    spellings = [{word.encode(), json.dumps(word)[1:-1].encode()} for word in sample]
    found = sum(any(spelling in body for body in data for spelling in word) for word in spellings)
    return 2 * found > len(sample)
