"""Cuts a model's answer, in Markdown, plain text or JSON, into the statements that may be cited."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from urlctx.context.layout import Format, Kind, lay_out
from urlctx.context.sentences import sentences
from urlctx.context.stopwords import URL
from urlctx.context.terms import LINK_TARGET

BULLET = re.compile(r"(?>>[ ]*|(?:[-*+•]|#{1,6}|\**\(?\d{1,3}[.)]\**)[ ]+|\d{1,2}[．）、](?!\d)[ ]*)*+")
"""List bullets and numbers, and heading and quotation marks, at the start of a line."""

# More than any model writes in one reply. It bounds the time that a runaway answer takes.
_MOST_CLAIMS = 5000

_SOURCE_WORDS = (
    "sources?(?: id)?|documents?|doc|url|link|article|recipe|quelle|fuente|fonte|источник[а-я]?|"
    "ソース|出典|情報源|来源|來源|출처|소스|المصدر|स्रोत"
)
_WORDED_REFERENCE = re.compile(
    rf"""(?<![a-z])(?:{_SOURCE_WORDS})[ ]?[#:="]{{0,2}}[ ]?
    \d{{1,2}}(?:(?:,[ ]|[ ]and[ ]|[ ]&[ ])\d{{1,2}})*(?![.,]?\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_MARKER = re.compile(r"[\[【]\^?(\d{1,3}(?:[,–-] ?\d{1,3})*)(?:†[^\]】]{0,40})?[\]】]")
_PLACE = re.compile(r"\b(?:pp?\.|pages?|step|seite|página) ?\d+(?:[–-]\d+)?", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_COMPARING = re.compile(
    r"\b(?:while|whereas|but|versus|vs|than|both|unlike|compared|respectively|während|beide|mientras|ambas|"
    r"ambos|tandis|enquanto|mentre|тогда как|чем|об[ае]|بينما|जबकि|दोनों)\b|, а |[;；|]|"
    r"一方|対し|両方|どちらも|より|が、|而|两者|兩者|相比|반면|지만|보다|모두|ในขณะที่"
)
# The group that matches gives the source's number.
_ORDINAL_REFERENCE = re.compile(
    r"""(\bthe[ ](?:first|former)\b | ^\W*one\b | 첫[ ]?번째\w* | 전자[는가의]
      | [1１一](?:つ|番)目 | 最初の | 前者)
    | (\bthe[ ](?:second|latter|other)\b | 두[ ]?번째\w* | 후자[는가의] | [2２二](?:つ|番)目 | [後后]者)
    | (\bthe[ ]third\b | 세[ ]?번째\w* | [3３三](?:つ|番)目)""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[,:][ ]|[;|、，；]|\b(?:and|while|whereas|but|vs|versus|und|y|et|и|а)\b|"
    r"(?<=[가-힣][고며])[ ]|(?<=지만)[ ]"
)
_ASIDE = re.compile(r"\[[^\[\]]*\]")
_JSON_ANSWER = re.compile(r'\s*+(?:```\w*+\s*+)?(?:\{\s*+"|\[\s*+[{"])')
_JSON_TOKEN = re.compile(r'"(?P<string>(?>[^"\\]|\\.)*+)"?(?P<colon>\s*+:)?|-?\d[\d.]*+')
_WORD_JOINS = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_SELF_EXPLAINING_LENGTH = 20


@dataclass(frozen=True)
class Claim:
    """`answer[start:end]` as `written`, and as `text`, which has no URLs or references to sources.

    `named` holds the numbers of the sources that it points to, from 1. A label is a heading, a table header
    or an aside in brackets. `compares` is set when its wording suggests that it draws on several sources.
    """

    start: int
    end: int
    written: str
    text: str
    named: frozenset[int]
    is_label: bool
    compares: bool

    @property
    def clauses(self) -> list[str]:
        """`text`, cut wherever it might pass from one source to another."""
        return _CLAUSE_END.split(self.text)


def find_claims(answer: str, urls: Sequence[str]) -> list[Claim]:
    """The claims of `answer`, in order. `urls` are those of the sources, as the model saw them numbered."""
    is_json = _JSON_ANSWER.match(answer) and answer.rstrip("` \r\n").endswith(("}", "]"))
    pieces = _json_pieces(answer) if is_json else _markdown_pieces(answer)
    return [_claim(*piece, urls) for piece in islice(pieces, _MOST_CLAIMS)]


def _claim(start: int, end: int, written: str, is_label: bool, urls: Sequence[str]) -> Claim:
    linked = {url.rstrip(".,;:)]*") for url in URL.findall(written)}
    named = {number for number, url in enumerate(urls, 1) if url in linked}
    text = URL.sub(" ", LINK_TARGET.sub("]", written))
    named.update(map(int, _DIGITS.findall(" ".join(_MARKER.findall(text)))))
    text = _PLACE.sub(" ", _MARKER.sub(" ", text))
    for reference in reversed(list(_WORDED_REFERENCE.finditer(text))):
        numbers = set(map(int, _DIGITS.findall(reference[0])))
        if max(numbers) <= len(urls):  # "Article 25" is no reference among three sources
            named |= numbers
            text = f"{text[: reference.start()]} {text[reference.end() :]}"
    ordinals = {found.lastindex or 0 for found in _ORDINAL_REFERENCE.finditer(text)}
    if len(ordinals) > 1:  # "The first takes an hour and the second two."
        named |= ordinals
        text = _ORDINAL_REFERENCE.sub(" ", text)
    compares = len(named) > 1 or bool(_COMPARING.search(text.lower()))
    return Claim(start, end, written, text, frozenset(named), is_label, compares)


def _markdown_pieces(answer: str) -> Iterator[tuple[int, int, str, bool]]:
    layout = lay_out(answer, Format.MARKDOWN)
    for start, end, kind in zip(
        layout.starts.tolist(), layout.ends.tolist(), layout.kinds.tolist(), strict=True
    ):
        if bullet := BULLET.match(answer, start, end):
            start = bullet.end()
        if start < end and kind != Kind.FENCE:
            yield (
                start,
                end,
                answer[start:end],
                kind >= Kind.HEADING or bool(_ASIDE.fullmatch(answer, start, end)),
            )


def _json_pieces(answer: str) -> Iterator[tuple[int, int, str, bool]]:
    key = ""
    for token in _JSON_TOKEN.finditer(answer):
        if token["colon"]:
            key = _WORD_JOINS.sub(" ", _unescape(token["string"]))
        elif token["string"] is None:
            yield token.start(), token.end(), f"{key} {token[0]}", False
        else:
            for start, end in sentences(answer, *token.span("string")):
                value = _unescape(answer[start:end])
                is_bare = len(value) < _SELF_EXPLAINING_LENGTH and not any(map(str.isalpha, value))
                yield start, end, f"{key} {value}" if is_bare else value, False


def _unescape(string: str) -> str:
    with suppress(ValueError):
        return str(json.loads(f'"{string}"', strict=False))
    return string
