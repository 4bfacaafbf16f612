"""Cuts text into sentences or lines, none longer than a quote should be."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_LONGEST_SENTENCE = 700
_LONGEST_LINE = 2000
_PIECE = 320

_ABBREVIATIONS = (
    "Mr Ms Dr St Mt Jr Sr No Co Ft Lt vs ca cf al pp Nr bzw Sra Mrs Gov Sen Rep Gen Col Rev Inc Ltd Fig Vol "
    "Jan Feb Aug Sep Oct Nov Dec Sept Prof Capt approx vol fig им ул см гг"
)
_NOT_ABBREVIATION = "".join(
    rf"(?<!\b(?:{'|'.join(word for word in _ABBREVIATIONS.split() if len(word) == size)})\.)"
    for size in sorted({len(word) for word in _ABBREVIATIONS.split()})
)
# Closing quotes, emphasis and footnote marks stay with the sentence that they follow.
_CLOSERS = r"""(?:["'”’»“)」』）*_]|[ ]?\[\^?\d{1,3}(?:,[ ]?\d{1,3}){0,9}\](?!\()){0,12}+"""
_SENTENCE_END = re.compile(
    rf"""[\n.!?。！？｡।॥؟۔።។။]
    (?: (?<=\n)
      | (?<![.!?]) [！？]{{0,5}}+ {_CLOSERS} (?![とっ][^\W])
      | (?={_CLOSERS}[ ]) (?<!\b[A-ZА-Яa-zа-я]\.) {_NOT_ABBREVIATION} {_CLOSERS}
    )""",
    re.VERBOSE,
)
_ORDINAL = re.compile(r"[\s>*#-]*\d{1,3}\.")
_DAY_OF_MONTH = re.compile(r"(?<=\d\.)(?<!\d{3}\.) (?:J[aäu]n|Feb|Mär|Apr|Mai|Jul|Aug|Sep|Okt|Nov|Dez|Jahrh)")
# Thai and Lao have no full stop: a space between letters ends a sentence, or a clause or name.
_THAI = re.compile("[ก-ໟ]")
_THAI_PAUSE = re.compile(" (?<=[ก-ໟ] )(?=[ก-ໟ])")
_THAI_CLAUSE = 90
_LINK_LABEL_END = re.compile(r"[^\[\]\n]{0,200}+\]\(")
_VISIBLE = re.compile(r"\S")
_WRAPPED_WIDTH = 50
# Where to cut text that has no sentence ends, best first: between records, clauses, words.
_SEAMS = ("},", "],", "/>", "; ", "；", ", ", "，", "、", " ", ",", ">")


def sentences(text: str, start: int, end: int, shortest: int = 0) -> Iterator[Span]:
    """The sentences of `text[start:end]`. A line break ends one too, unless the line was only wrapped."""
    while visible := _VISIBLE.search(text, start, end):
        start = visible.start()
        limit = min(end, start + _LONGEST_SENTENCE + shortest)
        found = _SENTENCE_END.search(text, start + shortest, limit)
        while found and _runs_on(text, start, found.end()):
            found = _SENTENCE_END.search(text, found.end(), limit)
        stop = found.end() if found else _last_stop(text, start, limit, end)
        if stop - start > 2 * _THAI_CLAUSE and not shortest and _THAI.search(text, start, start + 20):
            pause = _THAI_PAUSE.search(text, start + _THAI_CLAUSE, stop - _THAI_CLAUSE // 2)
            stop = pause.end() if pause else stop
        yield start, start + len(text[start:stop].rstrip())
        start = stop


def lines(text: str, start: int, end: int, shortest: int = 0) -> Iterator[Span]:
    """The lines of `text[start:end]` that are not blank."""
    in_long_line = False
    while visible := _VISIBLE.search(text, start, end):
        start = visible.start()
        limit = min(end, start + (_PIECE if in_long_line else _LONGEST_LINE) + shortest)
        stop = text.find("\n", start + shortest, limit)
        in_long_line = stop < 0
        if in_long_line:
            stop = _last_stop(text, start, limit, end)
        yield start, start + len(text[start:stop].rstrip())
        start = stop


def _runs_on(text: str, start: int, stop: int) -> bool:
    mark = text[stop - 1]
    if mark == "\n":
        wrapped = (
            stop - start > _WRAPPED_WIDTH or text.find("\n", max(0, stop - _WRAPPED_WIDTH), stop - 1) < 0
        )
        return text[stop : stop + 1].islower() and wrapped
    if _LINK_LABEL_END.match(text, stop) and text.rfind("[", start, stop) > text.rfind("]", start, stop):
        return True
    after_digit = mark == "." and text[stop - 2].isdigit()
    if after_digit and (_ORDINAL.fullmatch(text, start, stop) or _DAY_OF_MONTH.match(text, stop)):
        return True
    return text[stop + 1 : stop + 2].islower() and text[stop] == " "


def _last_stop(text: str, start: int, limit: int, end: int) -> int:
    if limit == end:
        return end
    latest = max(start + _PIECE, limit - _LONGEST_LINE + _PIECE if limit - start > _LONGEST_LINE else 0)
    for seam in _SEAMS:
        if (found := text.rfind(seam, start + _PIECE // 3, latest)) >= 0:
            return found + len(seam)
    # A long URL is better kept whole.
    space = text.find(" ", latest, limit)
    return space if space >= 0 else latest
